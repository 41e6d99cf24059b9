import asyncio
import importlib.metadata
from unittest import mock

import pytest

from tonearm_segments.engine import SegmentsEngine
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import Settings


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    return SegmentsEngine.loaded(Settings(home=tmp_path_factory.mktemp("segments")))


@pytest.fixture(scope="session")
def store(engine):
    return engine.models


@pytest.fixture(scope="session")
def extractor(engine):
    return engine.extractor


@pytest.fixture(scope="session")
def cache(engine):
    return engine.settings.home / "cache" / "segments"


@pytest.fixture(scope="session")
def analyze(engine):
    def run(samples):
        with (
            Recording.from_samples(samples, RATE) as recording,
            asyncio.Runner(loop_factory=asyncio.new_event_loop) as loop,
        ):
            return loop.run(engine.segments(recording))

    return run


@pytest.fixture(scope="session")
def ode():
    """D major at 120 BPM, with a rock band from 32 s on."""
    return load_samples(SAMPLES["ode-to-joy"].path, RATE)


@pytest.fixture(scope="session")
def madmom():
    # The prebuilt madmom looks up its own version under a name that it is not installed as.
    installed = importlib.metadata.distribution(importlib.metadata.packages_distributions()["madmom"][0])
    with mock.patch("importlib.metadata.distribution", return_value=installed):
        return importlib.import_module("madmom")

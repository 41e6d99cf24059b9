import importlib.metadata
from unittest import mock

import pytest

from tonearm_segments.analysis import Analyzer
from tonearm_segments.features import FeatureExtractor
from tonearm_segments.model import SHIPPED, open_store
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.samples import SAMPLES


@pytest.fixture(scope="session")
def store():
    return open_store(SHIPPED)


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("segments")


@pytest.fixture(scope="session")
def extractor(cache):
    return FeatureExtractor(cache)


@pytest.fixture(scope="session")
def analyze(store, cache):
    analyzer = Analyzer(store, cache)

    def run(samples):
        with Recording.from_samples(samples, RATE) as recording:
            return analyzer.analyze(recording)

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

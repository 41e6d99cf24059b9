import pytest

from tests.genre.sounds import sample
from tonearm_genre.engine import GenreEngine
from tonearm_genre.patches import RATE
from tonearm_shared.audio.recording import Recording
from tonearm_shared.settings import Settings


@pytest.fixture(scope="session")
def classify(tmp_path_factory):
    engine = GenreEngine.loaded(Settings(home=tmp_path_factory.mktemp("home")))

    def run(samples):
        with Recording.from_samples(samples, RATE) as recording:
            return engine.classify(recording)

    return run


@pytest.fixture(scope="session")
def strings():
    return sample("blue-danube", 0, 15)

import pytest

from tests.genre.sounds import sample
from tonearm_genre.engine import GenreEngine
from tonearm_genre.patches import RATE
from tonearm_shared.audio.recording import Recording
from tonearm_shared.settings import Settings


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    return GenreEngine.loaded(Settings(home=tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def ask(engine):
    def run(samples, wanted=("genre", "features", "embedding"), engine=engine):
        with Recording.from_samples(samples, RATE) as recording:
            return engine.answers(recording, wanted)

    return run


@pytest.fixture(scope="session")
def classify(ask):
    return lambda samples: ask(samples, ["genre"]).genre


@pytest.fixture(scope="session")
def strings():
    return sample("blue-danube", 0, 15)

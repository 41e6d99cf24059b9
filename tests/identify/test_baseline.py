import numpy as np
import pytest

from tests.identify.sounds import RATE, cut, enrol, recording, tune, upload
from tonearm_identify.api import SERVICE
from tonearm_identify.baseline import fit as chroma_fit
from tonearm_identify.baseline.model import ChromaModel
from tonearm_identify.chroma import from_bytes
from tonearm_identify.features import fingerprint
from tonearm_identify.training.train import enrolled_vectors, train_chroma
from tonearm_shared.problems import InvalidInput
from tonearm_shared.settings import Settings

CHORDS = {"C major": (0, 4, 7), "F sharp major": (6, 10, 1), "D minor": (2, 5, 9)}


def test_a_tone_at_440_hz_is_an_a_in_each_ten_seconds():
    tone = np.sin(2 * np.pi * 440 * np.arange(32 * RATE) / RATE)
    assert from_bytes(fingerprint(recording(tone)).chroma).argmax(axis=1).tolist() == [9, 9, 9]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_every_exported_kernel_scores_as_scikit_learn_does():
    vectors, labels = np.random.default_rng(0).random((30, 12)), np.arange(30) % 3
    for name, pipeline in chroma_fit.settings(len(vectors), seed=0):
        scores = ChromaModel(chroma_fit.export(pipeline.fit(vectors, labels))).scores(vectors)
        assert scores == pytest.approx(pipeline.decision_function(vectors), abs=1e-6), name


def test_training_on_an_empty_catalog_says_what_to_do(tmp_path):
    with pytest.raises(InvalidInput, match="Enrol"):
        train_chroma([], tmp_path, seed=0)


async def test_a_model_trained_on_the_catalog_is_served_and_forgets_deleted_songs(serving, database_url, tmp_path):
    route, clip = "/v1/identify?method=chroma", cut(tune(1, 50, CHORDS["F sharp major"]), 13, 10)
    async with serving(SERVICE, database_url=database_url, home=tmp_path) as client:
        for seed, (title, chord) in enumerate(CHORDS.items()):
            await enrol(client, tune(seed, 50, chord), title)
        assert "tonearm train identify" in (await upload(client, route, clip)).json()["detail"]

        settings = Settings(database_url=database_url, home=tmp_path)
        train_chroma(await enrolled_vectors(settings), settings.models / "identify", seed=0)
        answer = (await upload(client, route, clip)).json()
        song = answer["matches"][0]["song"]
        assert (song["title"], answer["model"]["name"]) == ("F sharp major", "chroma")

        await client.delete(f"/v1/songs/{song['id']}")
        (left,) = (await upload(client, route, clip)).json()["matches"]
        assert (left["song"]["title"] != song["title"], left["confidence"] < 0.5) == (True, True)

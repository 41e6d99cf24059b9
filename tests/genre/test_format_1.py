"""`format1/` holds a model that version 0.1.0 trained, and the answers that it gave there."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.genre.sounds import house, sample
from tonearm_genre.engine import GenreEngine
from tonearm_shared.settings import Settings

STORED = Path(__file__).with_name("format1")


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    shutil.copytree(STORED, (models := tmp_path_factory.mktemp("models")) / "genre")
    return GenreEngine.loaded(Settings(model_dir=models))


@pytest.mark.parametrize("name", ["waltz", "medley"])
def test_a_users_model_answers_as_it_did_and_leaves_the_features_alone(ask, upgraded, strings, name):
    samples = strings if name == "waltz" else np.concatenate([sample("blue-danube", 0, 30), house(60)])
    then, answers = json.loads((STORED / "answers.json").read_text())[name], ask(samples, engine=upgraded)
    now = answers.genre.model_dump()
    for key in ("probabilities", "tags"):
        assert now[key] == pytest.approx(then.pop(key), abs=2e-3)
    assert now["timeline"] == [pytest.approx(span, abs=2e-3) for span in then.pop("timeline")]
    assert {key: now[key] for key in then} == then
    assert answers.features == ask(samples, ["features"]).features

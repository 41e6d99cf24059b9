import pytest

from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.models.store import ModelStore
from tonearm_shared.problems import Conflict, InvalidInput, NotFound


def train(models, name, weights, format=1):
    card = Card(name=name, method="m", data="d", licence="l", limits="", command="c", format=format)
    with write_model(models, card) as folder:
        (folder / "weights").write_text(weights)
        if weights == "crash":
            raise RuntimeError
    return card.version


@pytest.fixture
def store(tmp_path):
    train(tmp_path / "shipped", "default", "shipped")
    return ModelStore(tmp_path / "shipped", tmp_path / "own", lambda folder, _: (folder / "weights").read_text())


def test_a_users_model_hides_the_shipped_one_without_a_restart(store, tmp_path):
    assert store.get("default") == "shipped"
    version = train(tmp_path / "own", "default", "mine")
    assert store.get("default") == "mine"
    assert [card.version for card in store.cards()] == [version]


def test_training_that_fails_keeps_the_earlier_model(store, tmp_path):
    train(tmp_path / "own", "mine", "first")
    with pytest.raises(RuntimeError):
        train(tmp_path / "own", "mine", "crash")
    assert store.get("mine") == "first"


def test_a_model_from_a_later_release_is_refused(store, tmp_path):
    train(tmp_path / "own", "later", "unknown layout", format=2)
    with pytest.raises(Conflict, match="later release"):
        store.get("later")


def test_a_name_is_never_a_path(store, tmp_path):
    with pytest.raises(NotFound, match="There are: default"):
        store.get("../shipped/default")
    with pytest.raises(InvalidInput):
        train(tmp_path / "own", "../out", "x")

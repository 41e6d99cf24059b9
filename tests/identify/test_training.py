import numpy as np
import pytest

from tests.identify.sounds import RATE, cut, tune, wav
from tonearm_identify.training.evaluate import evaluate
from tonearm_identify.training.train import train
from tonearm_shared.models.cards import read_card


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("TONEARM_HOME", str(tmp_path))


def printed_rows(capsys):
    """The shares that were right, a wrong song and rightly placed, by condition."""
    lines = [line.split("|") for line in capsys.readouterr().out.splitlines() if line.startswith("|")]
    return {line[1].strip(): [cell.strip() for cell in line[2:5]] for line in lines}


def save(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wav(samples))


def test_a_listed_benchmark_counts_right_and_wrong_songs(tmp_path, capsys):
    for seed in (1, 2):
        save(tmp_path / f"{seed}.wav", tune(seed))
    save(tmp_path / "clip.wav", cut(tune(1), 4, 5))
    (tmp_path / "enrol.csv").write_text("track\n1.wav\n2.wav\n")
    (tmp_path / "queries.csv").write_text(
        "file,condition,expected,offset\nclip.wav,true,1.wav,4\nclip.wav,false,2.wav,4\n"
    )
    evaluate(tmp_path, chroma=False)
    rows = printed_rows(capsys)
    assert (rows["true"], rows["false"]) == (["1.000", "0.000", "1.000"], ["0.000", "1.000", ""])


def test_a_verifier_fitted_on_a_users_music_is_the_one_evaluated(tmp_path, capsys):
    for seed in range(6):
        save(tmp_path / f"music/{seed}.wav", tune(seed, 60))
    hiss = np.random.default_rng(0).normal(0, 0.1, RATE)
    for name, samples in (("rooms/a", hiss * np.logspace(0, -9, RATE)), ("noise/a", hiss), ("noise/speech", tune(9))):
        save(tmp_path / f"ambience/{name}.wav", samples)
    train(tmp_path / "music", tmp_path / "ambience", clips=40)
    assert read_card(tmp_path / "models/identify/landmarks").data.startswith("40 degraded clips of 6 tracks")
    evaluate(tmp_path / "music", tmp_path / "ambience", per_condition=2, chroma=False)
    assert printed_rows(capsys)["clean, 10 s"] == ["1.000", "0.000", "1.000"]

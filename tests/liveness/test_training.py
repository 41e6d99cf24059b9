import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests.liveness.sounds import audience
from tests.media import pcm_wav
from tonearm_liveness.engine import SOUND_MODEL, LivenessEngine
from tonearm_liveness.features import RATE
from tonearm_liveness.tracks import FEATURES
from tonearm_liveness.training import recordings, synthesis
from tonearm_liveness.training.evaluate import evaluate
from tonearm_liveness.training.metrics import auc_with_interval
from tonearm_liveness.training.train import train
from tonearm_liveness.verdict import LIVE_SHARE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.problems import InvalidInput
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import Settings

torch = pytest.importorskip("torch")
from tonearm_liveness.training.fit import fit_odds, fit_stage, track_weights  # noqa: E402


def made_up_data(data):
    def write(name, samples):
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_bytes(pcm_wav(samples / np.abs(samples).max() / 2, RATE))
        return name.rsplit("/")[-1]

    rng, song = np.random.default_rng(0), load_samples(SAMPLES["ode-to-joy"].path, RATE)
    music = [song[second * RATE :][: 8 * RATE] for second in range(13)]
    write("ambience/rooms/hall.wav", synthesis.plate(rng))
    write("tracks/whole.wav", np.resize(song, 80 * RATE))
    for name in ("crowd/cheer", "crowd/tuxmath_cheer", "noise/rain", "noise/speech"):
        write(f"ambience/{name}.wav", audience(2))
    files = [write(f"genre/gtzan/{n}.wav", music[n]) for n in range(7)]
    clips = pd.DataFrame({"file": files, "artist": files, "split": ["train"] * 6 + ["test"]})
    clips.to_csv(data / "genre/gtzan/clips.csv")
    files = [write(f"liveness/{n}.wav", music[7 + n] + n % 2 * audience(8, n) / 10) for n in range(6)]
    clips = pd.DataFrame({"file": files, "live": [0, 1] * 3, "source": list("aabbcc"), "artist": list("uvwxyz")})
    clips.assign(position="end", style="folk").to_csv(data / "liveness/clips.csv")
    table = pd.DataFrame(rng.random((400, len(FEATURES))), columns=FEATURES).assign(album="", split="train")
    table["name"], table["artist_key"] = np.where(table.liveness > 0.8, "Song (Live)", "Song"), np.arange(400) // 4
    table.loc[300:, "split"] = "test"
    table.to_csv(data / "liveness/tracks.csv.gz")


def clone_with(audio, clones, monkeypatch):
    """A repository that holds one concert, which is then all that is listed."""
    git = ["git", "-C", clones / "band/site"]
    git[-1].mkdir(parents=True)
    subprocess.run([*git, "init", "--quiet"], check=True)
    blob = subprocess.check_output([*git, "hash-object", "-w", "--stdin"], input=audio).decode()[:12]
    monkeypatch.setattr(recordings, "LISTING", clones / "recordings.csv")
    recordings.LISTING.write_text(f"source,blob,live,artist\nband/site,{blob},1,Band\n")
    return clones


def test_a_missing_clone_is_named(tmp_path):
    with pytest.raises(InvalidInput, match="spotifive must be a full clone"):
        recordings.whole_recordings(tmp_path, tmp_path)


@pytest.mark.filterwarnings("ignore:The least populated class")
def test_both_models_are_trained_served_and_evaluated(tmp_path, monkeypatch, capsys):
    data = tmp_path / "data"
    made_up_data(data)
    monkeypatch.setenv("TONEARM_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("tonearm_liveness.baseline.quartiles.GRID", {"max_depth": [2]})
    monkeypatch.setattr("tonearm_liveness.training.metrics.RESAMPLES", 10)
    concert = np.r_[load_samples(data / "tracks/whole.wav", RATE), audience(5) / 10]
    clones = clone_with(pcm_wav(concert, RATE), tmp_path / "clones", monkeypatch)
    train(data, tracks=data / "tracks", clones=clones, steps=3)
    engine = LivenessEngine.loaded()
    assert sorted(path.name for path in (Settings().models / "liveness").iterdir()) == ["live-features", SOUND_MODEL]
    with Recording.from_samples(load_samples(SAMPLES["canon"].path, RATE), RATE) as recording:
        assert 0 <= engine.judge_recording(recording).probability < 1
    card = engine.sound.get(SOUND_MODEL).card
    assert (card.figures["all clips"]["tracks"], card.figures["verdicts on live whole tracks"]["tracks"]) == (6, 1)

    trained, again = Settings().models / "liveness" / SOUND_MODEL, tmp_path / "again"
    train(data, tracks=data / "tracks", clones=clones, screen=trained / "crowd.onnx", part="sound", out=again, steps=3)
    assert (again / SOUND_MODEL / "calibration.json").read_text() == (trained / "calibration.json").read_text()

    evaluate(data, tracks=data / "tracks", published_cnn=True, steps=1)
    printed = capsys.readouterr().out
    assert all(title in printed for title in ("Quartile outliers", "whole studio songs", "The published CNN"))


def test_an_encoder_is_converted_from_weights_in_whispers_layout(tmp_path):
    from safetensors.torch import save_file

    shapes = {"conv1": (64, 80, 3), "conv2": (64, 64, 3), "embed_positions": (1500, 64)}
    for layer in (f"layers.{number}" for number in range(3)):
        shapes |= {f"{layer}.self_attn.{part}_proj": (64, 64) for part in ("q", "k", "v", "out")}
        shapes |= {f"{layer}.{part}_layer_norm": (64,) for part in ("self_attn", "final")}
        shapes |= {f"{layer}.fc1": (96, 64), f"{layer}.fc2": (64, 96)}
    torch.manual_seed(0)
    weights = {f"model.encoder.{name}.weight": torch.randn(shape) / 10 for name, shape in shapes.items()}
    weights |= {f"model.encoder.{name}.bias": torch.randn(shape[0]) / 10 for name, shape in shapes.items()}
    save_file(weights, tmp_path / "model.safetensors")
    train(whisper=tmp_path, out=tmp_path)
    assert np.load(tmp_path / "whisper/golden.npy").shape == (128,)
    assert "OpenAI" in (tmp_path / "whisper/LICENSE").read_text()


def tracks_with(live):
    return pd.DataFrame({"artist": range(len(live)), "live": live, "labelled": True, "whole": False})


def test_probabilities_are_for_a_library_whatever_the_share_of_live_clips():
    rng, live = np.random.default_rng(0), np.repeat([1, 0], [600, 200])
    odds = fit_odds(tracks_with(live), rng.normal(live[:, None], 1, (800, 3)))
    library = np.r_[rng.normal(1, 1, (100, 3)), rng.normal(0, 1, (1900, 3))]
    assert expit(list(map(odds, library))).mean() == pytest.approx(LIVE_SHARE, abs=0.015)


def test_length_says_nothing_however_few_whole_concerts_there_are():
    tracks = tracks_with([1] * 7 + [0] * 13).assign(whole=[True] + [False] * 9 + [True] * 10)
    shares = pd.Series(track_weights(tracks)).groupby([tracks.whole, tracks.live]).sum()
    assert shares.tolist() == pytest.approx([0.25] * 4)


def test_the_stage_does_not_go_by_a_feature_in_which_twins_differ():
    rng, live = np.random.default_rng(0), np.arange(200) % 2
    features = rng.normal(live[:, None] * [1, 1, 0], 0.3, (200, 3))
    hall, codec, _ = fit_stage(tracks_with(live), features, np.array([[0, 3.0, 0]]), textures=1).weights
    assert hall > 10 * abs(codec)


def test_more_clips_from_the_same_sources_do_not_narrow_the_interval(monkeypatch):
    monkeypatch.setattr("tonearm_liveness.training.metrics.RESAMPLES", 30)
    live = np.arange(20) % 2
    clips = pd.DataFrame({"source": range(20), "live": live, "score": live + np.random.default_rng(0).normal(size=20)})
    once, thrice = auc_with_interval(clips, 0), auc_with_interval(pd.concat([clips] * 3), 0)
    assert once["low"] < once["auc"] < once["high"]
    assert (thrice["low"], thrice["high"]) == pytest.approx((once["low"], once["high"]))

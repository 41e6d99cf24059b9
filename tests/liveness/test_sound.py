import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.liveness.sounds import audience
from tests.media import pcm_wav
from tonearm_liveness import screening
from tonearm_liveness.crowd import crowd_spans
from tonearm_liveness.encoder import choose_windows, encode
from tonearm_liveness.engine import SOUND_MODEL, LivenessEngine
from tonearm_liveness.evidence import Evidence, Linear
from tonearm_liveness.features import RATE, STEP_SECONDS, WINDOW
from tonearm_liveness.sound import ENCODER, SHIPPED
from tonearm_liveness.training import synthesis
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import Settings
from tonearm_shared.training.augment import gain, normalise

SECONDS = np.arange(30 * RATE) / RATE


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return LivenessEngine.loaded(Settings(home=tmp_path_factory.mktemp("home"))).sound.get(SOUND_MODEL)


@pytest.fixture(scope="module")
def music():
    return normalise(load_samples(SAMPLES["blue-danube"].path, RATE)[: 45 * RATE]) / 20


@pytest.fixture(scope="module")
def concert(music):
    return np.r_[music, audience(8) / 30]


def noise(slope):
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(len(SECONDS)))
    return normalise(np.fft.irfft(spectrum * np.maximum(np.arange(len(spectrum)), 600.0) ** -slope)) / 10


def hear(model, samples):
    with Recording.from_samples(samples, RATE) as recording:
        return model.judge(recording)


async def post(client, samples, **fields):
    return (await client.post("/v1/liveness", files={"audio": pcm_wav(samples, RATE)}, data=fields)).json()


async def test_applause_after_the_last_note_makes_a_track_live(client, concert):
    answer = await post(client, concert, title="Ode to Joy")
    assert (answer["live"], answer["title_live"], answer["outlier"], answer["reason"]) == (True, False, True, None)
    assert answer["crowd"] == [{"start": pytest.approx(45, abs=2), "end": 53}]


def test_applause_before_the_first_note_makes_a_long_track_live(model, music):
    answer = hear(model, np.r_[audience(5) / 30, np.tile(music, 5)])
    assert answer.live is True
    assert [(span.start, span.end) for span in answer.crowd] == [(0, pytest.approx(5, abs=2))]


@pytest.mark.parametrize("seed", range(6))
def test_noise_sweeps_around_a_song_do_not_make_it_live(model, music, seed):
    sweep = synthesis.sweep(np.random.default_rng(seed), 8 * RATE) * np.linspace(0, 0.08, 8 * RATE)
    assert hear(model, np.r_[sweep, music, sweep[::-1]]).live is not True


def test_a_fade_into_tape_hiss_is_not_live(model, music):
    faded = music * np.linspace(4, -1, len(music)).clip(0, 1) ** 2
    answer = hear(model, faded + np.resize(noise(0.5), len(music)) / 100)
    assert answer.live is not True
    assert answer.crowd == []


def test_dying_away_with_no_audience_counts_for_a_studio_and_a_cut_does_not(model, music, monkeypatch):
    faded = music * np.linspace(5, 0, len(music)).clip(0, 1) ** 3
    assert hear(model, faded).explanation == "It sounds like a studio, and ends with no audience."
    monkeypatch.setattr(model.calibration.odds, "weights", [0, 0, *model.calibration.odds.weights[2:]])
    assert hear(model, music).probability > 2 * hear(model, faded).probability


def test_an_uncertain_excerpt_says_why(model, music, monkeypatch):
    monkeypatch.setattr(model.calibration, "odds", Linear(weights=[0, 0, 0, 0], bias=-3.2))
    answer = hear(model, music)
    assert (answer.live, answer.probability, answer.reason) == (None, 0.0392, "uncertain")
    assert "stops in mid-sound" in answer.explanation


def test_a_clip_that_is_nearly_all_applause_is_live(model, music):
    assert hear(model, np.r_[music[: 2 * RATE], audience(15) / 20]).live is True


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_speech_is_not_music(model, tmp_path):
    words = "Good evening. The news tonight comes from the harbour, where the ferry has been late for a third day."
    subprocess.run(["espeak-ng", "-w", tmp_path / "speech.wav", words], check=True)
    assert hear(model, load_samples(tmp_path / "speech.wav", RATE)).reason == "not_music"


def test_every_crowd_of_a_long_concert_gets_a_span(model, concert):
    answer = hear(model, np.tile(concert, 6))
    assert [span.end for span in answer.crowd] == pytest.approx([53 * song for song in range(1, 7)], abs=2)


def test_whisper_gets_both_ends_and_the_likeliest_suspect():
    logits = np.full(600, -5, np.float32)
    logits[300:307] = 1
    windows = choose_windows(logits)
    assert windows.shape == (6, 20)
    assert {*range(40), *range(300, 307), *range(560, 600)} <= set(windows.ravel())


@pytest.mark.parametrize("steps", [5, 20, 21, 120])
def test_whisper_gets_all_of_a_short_track(steps):
    assert set(choose_windows(np.zeros(steps)).ravel()) == set(range(steps))


def test_a_model_trained_with_the_first_release_answers_as_it_did(tmp_path):
    music = load_samples(SAMPLES["ode-to-joy"].path, RATE)[: 45 * RATE]
    concert = np.r_[music, audience(8) * music.std()]
    settings = Settings(home=tmp_path)
    shutil.copytree(Path(__file__).with_name("format1"), settings.models / "liveness")
    old = LivenessEngine.loaded(settings).sound.get(SOUND_MODEL)
    studio, live = hear(old, music), hear(old, concert)
    assert (studio.model.version, studio.live, live.live) == ("d98b40fbca92", False, True)
    assert studio.probability == 0.0006
    assert [(span.start, span.end) for span in live.crowd] == [(pytest.approx(45, abs=2), 53)]


@pytest.mark.parametrize(("probability", "verdict"), [(0.03, False), (0.4, None)])
def test_a_model_of_the_first_release_keeps_its_thresholds(tmp_path, music, monkeypatch, probability, verdict):
    settings = Settings(home=tmp_path)
    shutil.copytree(Path(__file__).with_name("format1"), settings.models / "liveness")
    old = LivenessEngine.loaded(settings).sound.get(SOUND_MODEL)
    monkeypatch.setattr(old, "_weigh", lambda *_: Evidence(probability, np.full(9, -9.0)))
    assert hear(old, music).live is verdict


@pytest.mark.parametrize(("title", "title_live"), [("Ode", False), ("Ode (Live at Bonn)", True), ("", None)])
async def test_the_same_music_alone_is_studio_whatever_its_title(client, music, title, title_live):
    answer = await post(client, music, title=title)
    assert (answer["live"], answer["crowd"]) == (False, [])
    assert answer["title_live"] is answer["outlier"] is title_live


def test_the_album_tag_counts_as_a_title(model, music):
    with Recording.from_samples(music, RATE) as recording:
        recording.info.tags = recording.info.tags.model_copy(update={"title": "Ode", "album": "Live at Bonn"})
        assert model.judge(recording).title_live is True


def test_a_crowd_10_db_under_the_music_is_found_with_its_edges(model, music):
    mixed = music.copy()
    mixed[12 * RATE : 20 * RATE] += audience(8) * mixed[12 * RATE : 20 * RATE].std() * gain(-10)
    (span,) = hear(model, mixed).crowd
    assert (span.start, span.end) == pytest.approx((12, 20), abs=2)


def test_a_track_in_which_a_crowd_is_heard_is_never_called_studio(model, music, concert, monkeypatch):
    monkeypatch.setattr(model.calibration, "odds", Linear(weights=[0, 0, 0, 0], bias=-99))
    answer = hear(model, concert)
    assert (answer.live, answer.probability, answer.reason) == (None, 0, "uncertain")
    assert hear(model, music).live is False


def test_claps_on_the_beat_are_no_crowd(model, music):
    rng = np.random.default_rng(0)
    answer = hear(model, music + synthesis.on_the_beat(rng, synthesis.clap(rng), len(music)) / 40)
    assert answer.live is not True
    assert answer.crowd == []


def test_level_and_silent_padding_change_nothing(model, concert):
    plain = hear(model, concert)
    assert hear(model, concert / 64) == plain
    assert hear(model, np.pad(concert, 20 * RATE)).live is True


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        pytest.param(np.zeros(len(SECONDS)), "silent", id="silence"),
        pytest.param(np.full(len(SECONDS), 0.5), "silent", id="offset"),
        pytest.param(noise(0)[:800], "too_short", id="blip"),
        pytest.param(np.pad(noise(0)[:800], 10 * RATE), "too_short", id="blip in silence"),
        pytest.param(
            np.sin(2 * np.pi * 110 * SECONDS) + np.sin(2 * np.pi * 165 * SECONDS) / 2, "not_music", id="drone"
        ),
        pytest.param(noise(0), "not_music", id="white"),
        pytest.param(noise(0.5), "not_music", id="pink"),
        pytest.param(noise(1), "not_music", id="brown"),
        pytest.param(np.pad(noise(0.5) * np.hanning(len(SECONDS)), 5 * RATE), "not_music", id="fading pink"),
    ],
)
def test_what_is_not_music_gets_no_verdict(model, samples, reason):
    answer = hear(model, samples)
    assert (answer.live, answer.probability, answer.crowd, answer.reason) == (None, None, [], reason)


@pytest.mark.parametrize("hertz", [0.1, 0.5, 2])
def test_pulsing_noise_is_not_live(model, hertz):
    assert hear(model, noise(0.5) * (1.1 + np.sin(2 * np.pi * hertz * SECONDS))).live is not True


def test_the_quantised_encoder_answers_as_whisper_does(model):
    window = normalise(load_samples(SAMPLES["ode-to-joy"].path, RATE)[:WINDOW])
    golden = np.load(SHIPPED / "parts" / ENCODER / "golden.npy")
    assert np.corrcoef(encode(model.encoder, window).mean(axis=0), golden)[0, 1] > 0.995


def test_chunks_leave_no_seams(model, concert, monkeypatch):
    with Recording.from_samples(concert, RATE) as recording:
        whole = screening.screen(model.network, recording)
        monkeypatch.setattr(screening, "CHUNK_STEPS", 25)
        np.testing.assert_allclose(screening.screen(model.network, recording).crowd, whole.crowd, atol=1e-3)


def test_spans_bridge_a_dip_and_ignore_a_spike():
    logits = np.full(60, -3, np.float32)
    logits[5], logits[20:40], logits[30], logits[52:] = 20, 3, -20, 3
    spans = crowd_spans(logits, 60 * STEP_SECONDS)
    assert [(round(span.start / STEP_SECONDS), round(span.end / STEP_SECONDS)) for span in spans] == [
        (20, 40),
        (52, 60),
    ]

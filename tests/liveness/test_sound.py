import json

import numpy as np
import pytest

from tests.media import pcm_wav
from tonearm_liveness import listening
from tonearm_liveness.crowd import crowd_steps
from tonearm_liveness.engine import SHIPPED, SOUND_MODEL, LivenessEngine
from tonearm_liveness.evidence import Weighing
from tonearm_liveness.features import RATE
from tonearm_liveness.sound import GOLDEN
from tonearm_liveness.training import synthesis
from tonearm_liveness.training.probe import probe
from tonearm_liveness.verdict import is_live
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import Settings

SECONDS = np.arange(30 * RATE) / RATE


@pytest.fixture(scope="module")
def model():
    return LivenessEngine.loaded(Settings(model_dir=SHIPPED)).sound.get(SOUND_MODEL)


@pytest.fixture(scope="module")
def music():
    return synthesis.unit(load_samples(SAMPLES["ode-to-joy"].path, RATE)[: 45 * RATE]) / 20


@pytest.fixture(scope="module")
def concert(music):
    return np.r_[music, audience(8) / 30]


def audience(seconds):
    rng, length = np.random.default_rng(1), seconds * RATE
    clapping = sum(synthesis.applause(rng, length) for _ in range(3))
    cheering = synthesis.throng(rng, synthesis.shouts(rng, 30), length)
    return synthesis.reverberate(synthesis.unit(clapping) + cheering / 2, synthesis.plate(rng), 0)


def noise(slope):
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(len(SECONDS)))
    return synthesis.unit(np.fft.irfft(spectrum * np.maximum(np.arange(len(spectrum)), 600.0) ** -slope)) / 10


def hear(model, samples):
    with Recording.from_samples(samples, RATE) as recording:
        return model.hear(recording)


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


def test_the_sound_of_a_stage_needs_a_crowd_for_a_verdict():
    weighing = Weighing(crowd_slope=1, crowd_bias=-9, stage_weights=[0, 1], stage_bias=0)
    assert is_live(weighing.probability(np.array([-3.0, 50]))) is None
    assert is_live(weighing.probability(np.array([2.0, 50]))) is True
    assert is_live(weighing.probability(np.array([12.0, -50]))) is True


@pytest.mark.parametrize(("title", "title_live"), [("Ode", False), ("Ode (Live at Bonn)", True), ("", None)])
async def test_the_same_music_alone_is_studio_whatever_its_title(client, music, title, title_live):
    answer = await post(client, music, title=title)
    assert (answer["live"], answer["crowd"]) == (False, [])
    assert answer["title_live"] is answer["outlier"] is title_live


def test_the_album_tag_counts_as_a_title(model, music):
    with Recording.from_samples(music, RATE) as recording:
        recording.info.tags = recording.info.tags.model_copy(update={"title": "Ode", "album": "Live at Bonn"})
        assert model.hear(recording).title_live is True


def test_a_crowd_10_db_under_the_music_is_found_with_its_edges(model, music):
    mixed = music.copy()
    mixed[12 * RATE : 20 * RATE] += audience(8) * mixed[12 * RATE : 20 * RATE].std() * synthesis.gain(-10)
    (span,) = hear(model, mixed).crowd
    assert (span.start, span.end) == pytest.approx((12, 20), abs=2)


def test_a_track_in_which_a_crowd_is_heard_is_never_called_studio(model, music, concert, monkeypatch):
    monkeypatch.setattr(model, "weighing", model.weighing.model_copy(update={"crowd_bias": -99, "stage_bias": -99}))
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


def test_the_exported_network_answers_as_the_trained_one_did(model):
    golden = json.loads((SHIPPED / SOUND_MODEL / GOLDEN).read_text())
    with Recording.from_samples(probe(), RATE) as recording:
        heard = listening.listen(model.network, recording)
    np.testing.assert_allclose(heard.crowd, golden["crowd"], atol=1e-3)
    np.testing.assert_allclose(heard.textures.mean(axis=0), golden["textures"], atol=1e-3)


def test_chunks_leave_no_seams(model, concert, monkeypatch):
    with Recording.from_samples(concert, RATE) as recording:
        monkeypatch.setattr(listening, "CHUNK_STEPS", 1000)
        whole = listening.listen(model.network, recording)
        monkeypatch.setattr(listening, "CHUNK_STEPS", 25)
        np.testing.assert_allclose(listening.listen(model.network, recording).crowd, whole.crowd, atol=1e-3)


def test_spans_bridge_a_dip_and_ignore_a_spike():
    logits = np.full(60, -3, np.float32)
    logits[5], logits[20:40], logits[30], logits[52:] = 20, 3, -20, 3
    assert crowd_steps(logits) == [(20, 40), (52, 60)]

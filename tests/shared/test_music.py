import csv
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soxr

from tests.media import pcm_wav
from tonearm_shared import samples
from tonearm_shared.audio.decode import load, load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.music import is_music, music_timeline, sounding_spans

RATE = 16000
TIME = np.arange(12 * RATE) / RATE
SONGS = sorted(Path(samples.__file__).parent.glob("*.mp3"))
WORDS = {
    "en": "The committee met on Tuesday to discuss the harbour, and nobody could agree on who should pay for the wall. "
    "Several members left early, so the vote was put off until the spring.",
    "de+f3": "Am Dienstag traf sich der Ausschuss, um über den Hafen zu sprechen, und niemand wollte die Mauer zahlen. "
    "Mehrere Mitglieder gingen früher, daher wurde die Abstimmung verschoben.",
}


def noise(slope):
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(len(TIME)))
    sound = np.fft.irfft(spectrum / np.maximum(np.fft.rfftfreq(len(TIME), 1 / RATE), 20) ** slope)
    return sound / sound.std() / 10


def clicks(bpm):
    return np.sin(2 * np.pi * 1000 * TIME) * np.exp(-(TIME % (60 / bpm)) * 80)


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def verdicts(sound):
    found = []
    for rate in (8000, 16000, 22050):
        with Recording.from_samples(soxr.resample(sound, RATE, rate), rate) as recording:
            found.append(is_music(recording))
    return found


def timeline(sound, rate=RATE):
    with Recording.from_samples(soxr.resample(sound, RATE, rate), rate) as recording:
        return music_timeline(recording)


def write(path, sound):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pcm_wav(0.9 * sound / np.abs(sound).max(), RATE))
    return path


@pytest.fixture(scope="module")
def song():
    return load_samples(SONGS[0], RATE)[5 * RATE : 23 * RATE]


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    path, spoken = tmp_path_factory.mktemp("speech") / "words.wav", []
    for voice, words in WORDS.items():
        subprocess.run(["espeak-ng", "-v", voice, "-w", path, words], check=True)
        spoken.append(load_samples(path, RATE))
    return spoken


@pytest.mark.parametrize("path", SONGS, ids=lambda path: path.stem)
def test_the_samples_are_music_at_every_rate(path):
    assert verdicts(load_samples(path, RATE)) == [True] * 3


@pytest.mark.parametrize("bpm", [50, 90, 128, 200])
def test_a_click_track_is_music(bpm):
    assert verdicts(clicks(bpm)) == [True] * 3


@pytest.mark.parametrize(
    "sound",
    [noise(0), noise(0.5), noise(1), sum(np.sin(2 * np.pi * 50 * n * TIME) / n for n in (1, 2, 3, 5)), silence(5)],
    ids=["white", "pink", "brown", "hum", "silence"],
)
def test_noise_is_not_music(sound):
    assert verdicts(sound) == [False] * 3


def test_speech_is_not_music_even_after_a_jingle(speech, song):
    for sound in *speech, np.concatenate([song[: 3 * RATE], *speech, *speech]):
        assert verdicts(sound) == [False] * 3


def test_rate_level_and_silence_around_leave_the_probabilities_alone(song, speech):
    sound = np.r_[song, speech[0]]
    plain = timeline(sound)
    for other in (
        timeline(sound, 8000),
        timeline(sound / 100, 22050),
        timeline(np.r_[silence(7.33), sound, silence(90)]),
    ):
        np.testing.assert_allclose(other.music, plain.music, atol=0.1)


def test_the_timeline_finds_music_between_speech_and_under_it(song, speech):
    talk = np.resize(np.concatenate(speech), len(song))
    talk *= 2 * song.std() / talk.std()
    found = timeline(np.r_[talk, song, talk + song, talk])
    np.testing.assert_allclose(found.spans(), [(18, 54)], atol=3.1)
    assert (found.is_music(0, 18), found.is_music(18, 36), found.is_music(56)) == (False, True, False)
    assert found.speech[found.ends < 18].mean() > 0.8 > 0.2 > found.speech[7:11].mean()


@pytest.mark.parametrize("slope", [0, 0.5], ids=["white", "pink"])
def test_hiss_around_a_song_is_silence_but_a_passage_as_faint_is_not(tmp_path, song, slope):
    hiss = np.tile(noise(slope), 4) * song.std() / 10  # 40 dB below it
    with load(write(tmp_path / "tape.wav", np.r_[hiss, song, song / 100, song, hiss]), RATE) as recording:
        np.testing.assert_allclose(sounding_spans(recording), [(48, 102)], atol=0.11)
        assert is_music(recording)


def test_silence_is_cut_at_the_ends_and_in_long_gaps_alone(tmp_path):
    sound = np.r_[silence(1.234), noise(0), silence(4.9), noise(0), silence(5.1), noise(0) / 30, silence(60)]
    with load(write(tmp_path / "gaps.wav", sound), RATE) as decoded, Recording.from_samples(sound, RATE) as wrapped:
        for recording in decoded, wrapped:
            np.testing.assert_allclose(sounding_spans(recording), [(1.234, 30.134), (35.234, 47.234)], atol=0.001)


def test_training_writes_a_detector_that_tells_its_own_examples_apart(tmp_path, song, speech):
    from tonearm_shared.music.features import extract, to_window
    from tonearm_shared.music.network import Network
    from tonearm_shared.music.training.train import train

    sounds = [song[: 6 * RATE], song[6 * RATE :], *speech]
    rows = [(write(tmp_path / f"{n}.wav", sound).name, "own", n, "train", 6, n // 2) for n, sound in enumerate(sounds)]
    for name in "files.csv", "speech.csv":
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows([("file", "collection", "group", "split", "seconds", "speech"), *rows])
    train(tmp_path, tmp_path, out=tmp_path / "out", cache=tmp_path / "cache", steps=60)
    network = Network.load(tmp_path / "out/music")
    music, talk = (network(extract(to_window(sound[: 3 * RATE]))) for sound in (song, speech[0]))
    assert music[0] > 0.5 > talk[0]

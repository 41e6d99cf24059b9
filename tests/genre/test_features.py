import json
from dataclasses import astuple

import numpy as np
import onnx
import pytest
from onnx.numpy_helper import to_array

from tests.genre.sounds import house, noise, sample
from tonearm_genre.classifier import GRAPH_FILE, Calibration
from tonearm_genre.descriptors.harmony import describe_harmony
from tonearm_genre.descriptors.rhythm import HOP, describe_rhythm
from tonearm_genre.features import MEL_BANDS, NETWORK_FILE, PARTS, PATCH_FRAMES, SHIPPED, UNITS, FeatureExtractor
from tonearm_genre.heads import Heads
from tonearm_genre.patches import PATCH_SAMPLES, RATE, TARGET_RMS, Window, windows
from tonearm_genre.timeline import runs
from tonearm_shared.audio.recording import Recording
from tonearm_shared.models.onnx import open_session
from tonearm_shared.samples import SAMPLES


def test_the_pruned_graph_gives_the_tags_of_the_tensorflow_originals():
    golden = json.loads((PARTS / "musicnn/golden.json").read_text())
    patch = 3 * np.random.default_rng(golden["seed"]).random((1, PATCH_FRAMES, MEL_BANDS), np.float32)
    (tags,) = open_session(PARTS / "musicnn" / NETWORK_FILE).run(["tags"], {"patch": patch})
    assert tags[0] == pytest.approx(golden["tags"], abs=1e-5)


def test_no_shipped_model_reads_a_unit_that_never_varies():
    sounds = [noise(3), house(3), *(sample(name, 5, 8) for name in SAMPLES)]
    patches = [gain * sound for sound in sounds for gain in (0.3, 3)]
    constant = (
        FeatureExtractor().extract(Window(0, 0, sounds[0], patches, sounds[0])).units.std(axis=0, dtype=float) < 1e-6
    )
    assert constant.sum() > 50
    genres = to_array(onnx.load(SHIPPED / "default" / GRAPH_FILE).graph.initializer[0])
    for weights in (genres, *astuple(Heads.load(PARTS / "features"))):
        assert np.abs(weights[:UNITS][constant]).max() < 100  # so that rounding, near 1e-7, cannot move a logit


@pytest.mark.parametrize("bpm", [100, 126, 172])
def test_the_tempo_descriptor_peaks_at_a_loops_tempo(bpm):
    pulses = np.exp(-8 * (np.arange(510) * HOP / RATE * bpm / 60 % 1))
    found = describe_rhythm(np.tile(pulses, (4, 1)).T, np.tile(pulses, (3, 1)).T, pulses)
    assert found[-47:-31].argmax() == pytest.approx(16 * np.log2(bpm / 90) - 0.33, abs=0.7)


@pytest.mark.parametrize(("third", "major"), [(4, 1), (3, 0)])
@pytest.mark.parametrize("root", [330, 466])
def test_harmony_tells_major_from_minor_in_any_key(root, third, major):
    time = np.arange(RATE * 2, dtype=np.float32) / RATE
    assert (
        describe_harmony(sum(np.sin(2 * np.pi * root * 2 ** (step / 12) * time) for step in (0, third, 7)))[2] == major
    )


def test_a_tone_lands_in_its_mel_band():
    tone = np.sin(2 * np.pi * 1000 * np.arange(PATCH_SAMPLES, dtype=np.float32) / RATE)
    spectrogram = FeatureExtractor().spectrogram(tone)
    assert spectrogram.shape == (PATCH_FRAMES, MEL_BANDS)
    assert set(spectrogram.argmax(axis=1)) == {31}  # 15 of the 45.2 mels to 8 kHz, in 97 steps


@pytest.mark.parametrize(
    ("seconds", "patches"), [(2, [1]), (15, [5]), (31, [8]), (90, [2, 3, 3]), (240, [1] * 8), (600, [1] * 20)]
)
def test_patches_are_shared_among_the_windows(seconds, patches):
    with Recording.from_samples(np.resize(noise(2, 0), seconds * RATE), RATE) as recording:
        found = list(windows(recording))
    assert [len(window.patches) for window in found] == patches
    assert (found[0].start, found[-1].end) == (0, seconds)
    assert found[-1].patches[0].std() == pytest.approx(TARGET_RMS, rel=0.02)


def test_one_doubtful_window_joins_its_neighbours_and_a_lasting_change_does_not():
    rock, leaning, jazz = np.array([[0.9, 0.1], [0.3, 0.7], [0.05, 0.95]])
    assert runs([rock, rock, leaning, rock, rock, jazz, jazz]) == [[0, 1, 2, 3, 4], [5, 6]]


def test_more_excerpts_that_agree_give_more_confidence():
    calibration, log_probabilities = Calibration(sharpness=1, half_excerpts=1), np.log([[0.9, 0.1]])
    assert calibration.probabilities(log_probabilities) == pytest.approx([0.75, 0.25])
    assert 0.85 < calibration.probabilities(log_probabilities.repeat(8, axis=0))[0] < 0.9

"""Each fast or chunked path beside the plain way of doing the same thing."""

import numpy as np
import pytest

from tests.segments.songs import song
from tonearm_segments.key import activations as key
from tonearm_segments.model import RHYTHM, SHIPPED
from tonearm_segments.network import Network, probe
from tonearm_segments.rhythm import activations, beats
from tonearm_segments.rhythm.periodicity import PERIODS, TempoPrior
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_segments.structure.foote import KERNEL_BEATS, foote_novelty
from tonearm_segments.structure.similarity import by_lag, in_context
from tonearm_shared.audio.recording import Recording

PRIOR = TempoPrior(np.float32([abs(PERIODS - 60) < 9]), np.array([True]))


def wobbly_pulse(frames, seed):
    random = np.random.default_rng(seed)
    activation = 0.15 * random.random(frames) ** 4
    times = np.cumsum(random.integers(35, 70) + np.cumsum(random.normal(0, 0.3, frames // 20))).astype(int)
    times = times[times < frames - 2]
    for offset in range(3):
        activation[times + offset] = random.uniform(0.1, 0.9, len(times))
    return activation.astype(np.float32)


def plain_viterbi(gains):
    changes = -beats.TEMPO_CHANGE_COST * np.abs(np.log(PERIODS[:, None] / PERIODS))
    scores, came_from = gains.astype(float), np.zeros(gains.shape, int)
    for frame in range(len(gains)):
        for index, period in enumerate(PERIODS[frame >= PERIODS]):
            options = scores[frame - period] + changes[index]
            scores[frame, index] += options.max()
            came_from[frame, index] = options.argmax()
    final = np.where(np.arange(len(gains))[:, None] + PERIODS >= len(gains), scores, -np.inf)
    frame, index = np.unravel_index(final.argmax(), final.shape)
    path = []
    while frame >= 0:
        path.append(frame)
        frame, index = frame - PERIODS[index], came_from[frame, index]
    return path[::-1]


@pytest.mark.parametrize("seed", range(3))
def test_running_maximum_decoder_equals_plain_viterbi(seed):
    gains = beats.beat_gains(wobbly_pulse(600, seed), PERIODS)
    assert beats.best_path(gains, PERIODS).tolist() == plain_viterbi(gains)


def test_decoding_in_windows_equals_decoding_at_once(monkeypatch):
    activation = wobbly_pulse(12_000, 0)
    whole = beats.decode(activation, PRIOR)
    monkeypatch.setattr(beats, "WINDOW_FRAMES", 3000)
    monkeypatch.setattr(beats, "LOOKAHEAD_FRAMES", 1000)
    np.testing.assert_allclose(beats.decode(activation, PRIOR), whole, atol=1)


def test_chunked_networks_leave_no_seams(extractor, store, ode, monkeypatch):
    with Recording.from_samples(ode, RATE) as recording:
        whole = extractor.extract(recording, extractor.activations(recording, store.get(RHYTHM)), store.get(RHYTHM))
        keys = extractor.key_activations(recording)
        monkeypatch.setattr(activations, "CHUNK_STEPS", 400)
        monkeypatch.setattr(key, "CHUNK_STEPS", 6)
        chunked = extractor.extract(recording, extractor.activations(recording, store.get(RHYTHM)), store.get(RHYTHM))
        np.testing.assert_allclose(extractor.key_activations(recording), keys, atol=1e-3)
    # The score has 32 bars; after them the last chord only fades.
    np.testing.assert_allclose(chunked.beats[:128], whole.beats[:128], atol=0.005)
    np.testing.assert_allclose(chunked.downbeats[:32], whole.downbeats[:32], atol=0.005)


def test_a_mix_longer_than_every_chunk_keeps_each_beat_bar_and_section(analyze):
    repeats = 15  # 480 s, or 960 beats
    result = analyze(song("verse chorus " * repeats))
    np.testing.assert_allclose(np.diff(result.beats), 0.5, atol=0.02)
    np.testing.assert_allclose(np.diff(result.downbeats), 2, atol=0.02)
    np.testing.assert_allclose([s.start for s in result.sections], np.arange(2 * repeats) * 16, atol=0.05)
    assert "".join(section.label for section in result.sections) == "AB" * repeats


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*/*.onnx")), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_exported_network_equals_its_keras_original(path):
    network, golden = Network(path), np.load(path.with_suffix(".golden.npy"))
    assert golden.std() > 0.01
    np.testing.assert_allclose(network(probe(network.features)), golden, atol=1e-4)


def test_strided_lag_matrix_equals_a_rolled_one():
    view = np.random.default_rng(0).random((9, 3))
    np.testing.assert_allclose(by_lag(view), [np.roll(view @ row, -step) for step, row in enumerate(view)])


def test_doubled_diagonal_sums_equal_plain_ones():
    view = np.random.default_rng(0).random((20, 3))
    contexts = np.array([np.pad(view, ((4, 4), (0, 0)))[step : step + 8].ravel() for step in range(20)])
    np.testing.assert_allclose(in_context(view, 4), contexts @ contexts.T / 8)


def test_novelty_equals_a_checkerboard_slid_along_the_matrix():
    features, reach = np.random.default_rng(0).random((50, 3)), KERNEL_BEATS
    rows, columns = np.mgrid[-reach:reach, -reach:reach] + 0.5
    kernel = np.sign(rows * columns) * np.exp(-2 * (rows**2 + columns**2) / reach**2)
    windows = (features[step - reach : step + reach] for step in range(reach, 50 - reach))
    plain = [(kernel * (window @ window.T)).sum() for window in windows]
    np.testing.assert_allclose(foote_novelty(features)[reach:-reach], plain)

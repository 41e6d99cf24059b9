"""Each fast path beside madmom itself."""

import mir_eval
import numpy as np
import pytest
import soxr

from tonearm_segments.madmom.activations import NETWORK
from tonearm_segments.madmom.graphs import beat_graph, key_graph
from tonearm_segments.network import Network
from tonearm_segments.spectra.spectrogram import MADMOM_RATE, RATE, REFERENCE_RMS
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.filterbanks import Filterbank, logarithmic_filters


@pytest.fixture(scope="module")
def band(ode):
    excerpt = ode[32 * RATE : 42 * RATE]
    return excerpt * REFERENCE_RMS / excerpt.std()


@pytest.fixture(scope="module")
def stock(madmom):
    return madmom.features.downbeats.RNNDownBeatProcessor()


@pytest.fixture(scope="module")
def stock_features(madmom, stock, band):
    signal = madmom.audio.signal.Signal(soxr.resample(band, RATE, MADMOM_RATE), sample_rate=MADMOM_RATE)
    return stock.processors[0](signal)


@pytest.mark.parametrize(
    "bank", [(1024, 3, 30, 17000), (2048, 6, 30, 17000), (4096, 12, 30, 17000), (8192, 24, 65, 2100)]
)
def test_block_filters_equal_madmoms_dense_ones(madmom, bank):
    size, *shape = bank
    dense = madmom.audio.filters.LogarithmicFilterbank(np.arange(size // 2) * MADMOM_RATE / size, *shape)
    magnitudes = np.random.default_rng(0).random((5, size // 2), np.float32)
    np.testing.assert_allclose(
        Filterbank(logarithmic_filters(MADMOM_RATE, *bank))(magnitudes), magnitudes @ np.array(dense), 1e-5
    )


def test_features_at_half_the_rate_follow_madmoms(extractor, band, stock_features):
    with Recording.from_samples(band, RATE) as recording:
        errors = np.abs(extractor.madmom.features(recording, slice(0, 1000)) - stock_features)
    assert errors[::2].max() < 0.05
    assert errors[1::2].mean() < 0.015  # the longest frames are interpolated here


def test_onnx_beat_network_equals_madmoms(madmom, stock_features):
    original = madmom.ml.nn.NeuralNetwork.load(madmom.models.DOWNBEATS_BLSTM[NETWORK - 1])
    exported = Network(beat_graph(NETWORK)).batch(stock_features[:300, None])[:, 0]
    np.testing.assert_allclose(exported, original(stock_features[:300]), atol=1e-4)


def test_onnx_key_network_equals_madmoms(madmom):
    spectrogram = np.random.default_rng(0).random((8, 32), np.float32)  # small, as madmom takes seconds
    original = madmom.ml.nn.NeuralNetwork.load(madmom.models.KEY_CNN[0])
    np.testing.assert_allclose(Network(key_graph())(spectrogram[None]).mean(axis=1), original(spectrogram), atol=1e-3)


def test_beats_agree_with_madmoms_eight_networks_and_full_decoder(madmom, stock, stock_features, band, analyze):
    decoder = madmom.features.downbeats.DBNDownBeatTrackingProcessor(
        beats_per_bar=[4], min_bpm=80, max_bpm=170, fps=100
    )
    times, positions = decoder(stock.processors[1](stock_features)[:, 1:]).T
    ours = analyze(band)
    assert mir_eval.beat.f_measure(times, np.array(ours.beats), 0.025) > 0.95
    assert mir_eval.beat.f_measure(times[positions == 1], np.array(ours.downbeats), 0.025) > 0.85

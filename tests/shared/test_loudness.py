import av.filter
import numpy as np
import pytest
import scipy.signal

from tests.media import RATE, encode, frame_of, music
from tonearm_shared.audio.decode import load
from tonearm_shared.audio.loudness import k_weighting
from tonearm_shared.audio.meter import PowerMeter


def sine(decibels, seconds):
    return 10 ** (decibels / 20) * np.sin(2 * np.pi * 1000 * np.arange(seconds * RATE) / RATE)[None]


@pytest.fixture
def recording(tmp_path):
    def make(samples, **arguments):
        (tmp_path / "audio").write_bytes(encode(samples, codec="pcm_f32le", **arguments))
        return load(tmp_path / "audio", 8000)

    return make


def ebur128(samples, layout):
    frame, graph = frame_of(samples, layout=layout), av.filter.Graph()
    source = graph.add_abuffer(format="flt", sample_rate=RATE, layout=layout)
    graph.link_nodes(source, graph.add("ebur128", "metadata=1"), graph.add("abuffersink")).configure()
    graph.push(frame)
    for _ in range(samples.shape[1] * 10 // RATE):
        last = graph.pull()
    return float(last.metadata["lavfi.r128.I"])


@pytest.mark.parametrize("rate", [22050, 44100, 48000, 96000])
def test_the_ebu_reference_tone_reads_minus_23(recording, rate):
    with recording(np.repeat(sine(-23, 3), 2, axis=0), rate=rate) as tone:
        assert tone.loudness() == pytest.approx(-23, abs=0.1)


def test_quiet_stretches_are_gated_out_and_each_span_has_its_own_loudness(recording):
    with recording(np.repeat(np.hstack([sine(-43, 4), sine(-23, 20), sine(-200, 2)]), 2, axis=0)) as tone:
        assert tone.loudness() == pytest.approx(-23, abs=0.1)
        assert tone.loudness(0, 4) == pytest.approx(-43, abs=0.1)
        assert tone.loudness(24.5, 26) is None


@pytest.mark.parametrize(("layout", "gains"), [("mono", [1]), ("stereo", [1, -0.5]), ("5.1", [1, 1, 0.5, 2, 0.7, 0.7])])
def test_music_is_within_a_tenth_of_ffmpegs_meter(recording, layout, gains):
    samples = np.array(gains)[:, None] * music()
    with recording(samples, layout=layout) as piece:
        assert piece.loudness() == pytest.approx(ebur128(samples, layout), abs=0.1)


@pytest.mark.parametrize("rate", [8000, 44100, 192000])
def test_the_meter_equals_a_plain_filter_however_the_blocks_are_cut(rate):
    samples = np.random.default_rng(0).normal(0.2, 0.01, (2, 3 * rate + 17)).astype(np.float32)
    meter = PowerMeter(rate, ["FL", "FR"])
    for block in np.split(samples, [5, 20001, 20003], axis=1):
        meter.add(block)
    stages = np.array(k_weighting(rate))
    weighted = scipy.signal.sosfilt(stages / stages[:, 3:4], samples)[:, : 3 * rate].reshape(2, 30, -1)
    assert meter.power() == pytest.approx((weighted**2).mean(2).sum(0), rel=0.002)

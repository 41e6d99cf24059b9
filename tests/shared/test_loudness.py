import av.filter
import numpy as np
import pytest

from tests.media import RATE, encode, frame_of, music
from tonearm_shared.audio.decode import load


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

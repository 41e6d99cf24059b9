"""Codec round trips, augmentation and export."""

import numpy as np
import pytest
import scipy.signal

from tonearm_shared.problems import InvalidInput
from tonearm_shared.training import augment, codecs, export

RATE = 16_000


def tone(hz, rate=RATE):
    return np.sin(2 * np.pi * hz * np.arange(rate, dtype=np.float32) / rate)


def peak_hz(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


@pytest.mark.parametrize("rate", [8000, 11_025, 16_000, 44_100])
@pytest.mark.parametrize("codec", codecs.ENCODERS)
def test_a_round_trip_keeps_length_level_and_timing(codec, rate):
    chirp = 3 * scipy.signal.chirp(np.arange(rate) / rate, 100, 1, 2000).astype(np.float32)
    back = codecs.round_trip(chirp, rate, codec, 48_000)
    assert back.shape == chirp.shape and back.dtype == np.float32
    assert 0 < np.std(back - chirp) < 0.3 * chirp.std()


def test_a_mix_has_the_ratio_asked_for():
    added = augment.mix(tone(440), 7 * tone(1000), 20) - tone(440)
    assert added.std() == pytest.approx(tone(440).std() / 10, rel=1e-3)


def test_speed_raises_the_pitch_and_shortens_the_sound():
    faster = augment.at_speed(tone(400), 1.25)
    assert (len(faster), peak_hz(faster)) == (12_800, 500)


def test_a_band_pass_removes_what_is_outside_and_tilts_the_rest():
    passed = augment.band_pass(tone(100) + tone(2000), RATE, 300, 4000, db_per_octave=-6)
    np.testing.assert_allclose(passed, tone(2000) * augment.gain(-6), atol=0.01)


def test_a_room_that_is_one_echo_delays_the_sound():
    noise = augment.coloured_noise(RATE, RATE, np.random.default_rng(0))
    echo = augment.reverberate(noise, np.eye(1, 101, 100, np.float32)[0])
    assert np.corrcoef(echo[100:], noise[:-100])[0, 1] > 0.999


def test_an_empty_folder_of_ambience_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="rooms/"):
        augment.Ambience.load(tmp_path, RATE)


def test_a_quantised_export_is_smaller_and_close_to_its_original_but_not_equal():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    module, rows = torch.nn.Linear(128, 128), {"rows": torch.randn(2, 5, 128).numpy()}
    exported = export.to_onnx(module, rows, ["outputs"])
    small, expected = export.quantise(exported), [module(torch.from_numpy(rows["rows"])).detach()]
    assert len(small) < len(exported) / 3
    export.check_export(small, rows, expected, tolerance=0.03)
    with pytest.raises(AssertionError, match="differs from its original"):
        export.check_export(small, rows, expected)

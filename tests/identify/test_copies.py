import numpy as np
import pytest

from tests.identify.sounds import RATE, cut, recording, sample, tune
from tonearm_identify.features import fingerprint
from tonearm_identify.matching.copies import is_same_recording, songs_with_copy
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.training.dataset import index_of
from tonearm_shared.training.augment import band_pass, mix
from tonearm_shared.training.codecs import round_trip

SONG = cut(sample("mountain-king"), 0, 40)
HISS = np.random.default_rng(0).standard_normal(40_128).astype(np.float32) * SONG.std() / 1000
VERSIONS = {
    "mp3": (lambda: round_trip(SONG, RATE, "mp3", 24_000), True),
    "quiet": (lambda: SONG / 50, True),
    "dull": (lambda: band_pass(SONG, RATE, 20, 3000, 2), True),
    "padded with silence": (lambda: np.r_[HISS * 0, SONG, np.zeros(90 * RATE)], True),
    "padded with hiss": (lambda: np.r_[HISS, SONG, HISS], True),
    "excerpt": (lambda: cut(SONG, 0, 30), False),
    "other ending": (lambda: np.r_[cut(SONG, 0, 32), cut(sample("canon"), 5, 8)], False),
    "new voice over it": (lambda: mix(SONG, tune(3, 40), 0), False),
    "unrelated": (lambda: cut(sample("canon"), 0, 40), False),
}


@pytest.mark.parametrize("version", VERSIONS)
def test_only_a_recording_that_agrees_from_end_to_end_is_the_same(version):
    make, is_same = VERSIONS[version]
    other, enrolled, new = (fingerprint(recording(each)) for each in (tune(1), SONG, make()))
    old_peaks, new_peaks = Peaks.from_bytes(enrolled.peaks), Peaks.from_bytes(new.peaks)
    assert is_same_recording(old_peaks, new_peaks) == is_same_recording(new_peaks, old_peaks) == is_same
    assert songs_with_copy(index_of([other, enrolled]), new_peaks) == [2] * is_same

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.media import music
from tonearm_shared.audio.block_float import pack, rounded, unpack


@given(arrays(np.float32, st.integers(0, 600), elements=st.floats(-(2.0**24), 2.0**24, width=32)))
def test_rounded_samples_are_packed_without_loss(samples):
    samples = rounded(samples)
    assert np.array_equal(unpack(pack(samples))[: len(samples)], samples)


def test_the_noise_is_far_below_loud_and_faint_music_alike():
    for gain in (0.9, 1e-4):
        samples = music()[0] * np.float32(gain)
        assert 20 * np.log10(samples.std() / (rounded(samples) - samples).std()) > 68

import numpy as np
import pytest
from scipy.ndimage import median_filter
from scipy.signal import istft, stft

from tests.genre.sounds import house
from tonearm_genre.baseline.chroma import chroma
from tonearm_genre.baseline.comparison import Rows
from tonearm_genre.baseline.descriptors import COLUMNS, FFT_SIZE, HOP, TABLE_RATE, describe
from tonearm_genre.baseline.separation import harmonic_part
from tonearm_genre.training.methods import fit_published
from tonearm_shared.dsp.stft import hann, magnitudes
from tonearm_shared.models.onnx import open_session

TIME = np.arange(4 * TABLE_RATE) / TABLE_RATE


def described(samples):
    return dict(zip(COLUMNS, describe(samples.astype(np.float32), TABLE_RATE), strict=True))


def test_a_tone_has_its_own_pitch_and_level_and_is_harmonic():
    tone = 0.5 * np.cos(2 * np.pi * 880 * TIME)
    found = described(tone)
    assert found["rms_mean"] == pytest.approx(0.5 / np.sqrt(2), rel=0.01)
    assert found["spectral_centroid_mean"] == pytest.approx(880, rel=0.01)
    assert found["rolloff_mean"] == pytest.approx(880, rel=0.02)
    assert found["zero_crossing_rate_mean"] == pytest.approx(2 * 880 / TABLE_RATE, rel=0.02)
    assert found["harmony_var"] == pytest.approx(0.125, rel=0.01)
    power = magnitudes(tone.astype(np.float32), hann(FFT_SIZE), HOP) ** 2
    assert set(chroma(power, TABLE_RATE / FFT_SIZE).argmax(axis=1)) == {9}  # A


def test_clicks_have_their_tempo_and_are_percussive():
    clicks = np.zeros(len(TIME))
    clicks[HOP :: 25 * HOP] = 1
    found = described(clicks)
    assert found["tempo"] == pytest.approx(60 * TABLE_RATE / (25 * HOP))
    assert found["perceptr_var"] == pytest.approx(clicks.var(), rel=0.01)


@pytest.mark.parametrize("hops", [40, 41])
def test_the_fast_separation_equals_plain_median_filters(hops):
    samples = house(2)[: hops * HOP]
    shape = {"nperseg": FFT_SIZE, "noverlap": FFT_SIZE - HOP}
    spectrum = stft(samples, boundary="even", **shape)[2]
    harmonic, percussive = (median_filter(abs(spectrum), size) ** 2 for size in ((1, 31), (31, 1)))
    plain = istft(spectrum * harmonic / (harmonic + percussive), **shape)[1]
    fast = harmonic_part(spectrum.T * hann(FFT_SIZE).sum(), hann(FFT_SIZE), HOP, len(samples))
    np.testing.assert_allclose(fast, plain, atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("method", ["logistic", "knn", "svm"])
def test_an_exported_model_gives_the_probabilities_of_its_original(method, classes):
    labels = np.arange(30) % classes
    rows = (np.random.default_rng(0).normal(size=(30, 4)) + 3 * labels[:, None]).astype(np.float32)
    model = fit_published(method, rows, labels)
    (exported,) = open_session(model.export()).run(["probabilities"], {"features": rows})
    np.testing.assert_allclose(exported, model.predict_proba(rows), atol=1e-4)
    assert (exported.argmax(axis=1) == labels).all()


@pytest.mark.parametrize("split", ["random", "artist"])
def test_no_split_fits_on_a_test_clip(split):
    splits = np.array(["train", "valid", "test", "train", "test"] * 8)
    fit, held = Rows(np.zeros((40, 1)), np.array(["blues", "pop"] * 20), splits).divide(split)
    assert "test" not in splits[fit]
    assert not set(fit) & set(held)
    assert (set(splits[held]) == {"test"}) == (split == "artist")

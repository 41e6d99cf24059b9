import subprocess
import sys

import numpy as np

from tonearm_segments.madmom.networks import key_network

SPECTROGRAM = np.random.default_rng(0).random((1, 8, 105))


def test_a_warm_start_never_imports_onnx(extractor, cache):
    start = f"import sys, pathlib, tonearm_segments.features as f; f.FeatureExtractor(pathlib.Path({str(cache)!r}))"
    subprocess.run([sys.executable, "-c", f"{start}; assert 'onnx' not in sys.modules"], check=True)


def test_a_damaged_or_unwritable_cache_gives_the_same_network(tmp_path):
    expected = key_network(tmp_path)(SPECTROGRAM)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-100] + bytes(100))
    np.testing.assert_array_equal(key_network(tmp_path)(SPECTROGRAM), expected)
    np.testing.assert_array_equal(key_network(file / "no folder")(SPECTROGRAM), expected)

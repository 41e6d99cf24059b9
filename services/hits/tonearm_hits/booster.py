"""LightGBM's predictions through its C API.

Importing the `lightgbm` package also imports SciPy, and scikit-learn and pandas where they are
installed: seconds and some 100 MB that serving has no use for.
"""

import ctypes
import threading
import weakref
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from tonearm_hits.features import Floats

# From LightGBM's c_api.h.
FLOAT64 = 1
ROW_MAJOR = 1
RAW_SCORE = 1
CONTRIBUTIONS = 3
ALL_TREES = (0, -1)


class Booster:
    """A model in LightGBM's text format."""

    def __init__(self, text: str) -> None:
        self.text = text
        folder = Path(str(distribution("lightgbm").locate_file("lightgbm/lib")))
        self._library = ctypes.CDLL(str(next(folder.glob("lib_lightgbm.*"))))
        self._library.LGBM_GetLastError.restype = ctypes.c_char_p
        self._handle = ctypes.c_void_p()
        # Each prediction writes its settings into the booster before it reads the trees.
        self._lock = threading.Lock()
        rounds = ctypes.c_int()
        self._call("LGBM_BoosterLoadModelFromString", text.encode(), ctypes.byref(rounds), ctypes.byref(self._handle))
        weakref.finalize(self, self._library.LGBM_BoosterFree, self._handle)

    def scores(self, matrix: Floats) -> Floats:
        """The raw score of each row of (rows, features)."""
        return self._predict(matrix, RAW_SCORE, 1)[:, 0]

    def contributions(self, matrix: Floats) -> Floats:
        """SHAP values (rows, features + 1), the last being the expected score. A row sums to its score."""
        return self._predict(matrix, CONTRIBUTIONS, matrix.shape[1] + 1)

    def _predict(self, matrix: Floats, kind: int, width: int) -> Floats:
        matrix = np.ascontiguousarray(matrix, np.float64)
        result, written = np.empty((len(matrix), width)), ctypes.c_int64()
        inputs = (matrix.ctypes.data_as(ctypes.c_void_p), FLOAT64, *matrix.shape, ROW_MAJOR)
        outputs = (ctypes.byref(written), result.ctypes.data_as(ctypes.c_void_p))
        with self._lock:
            self._call("LGBM_BoosterPredictForMat", self._handle, *inputs, kind, *ALL_TREES, b"num_threads=1", *outputs)
        return result

    def _call(self, function: str, *arguments: object) -> None:
        if getattr(self._library, function)(*arguments):
            raise RuntimeError(f"{function}: {self._library.LGBM_GetLastError().decode()}")

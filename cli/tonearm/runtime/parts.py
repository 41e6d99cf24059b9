"""Importing the parts of Tonearm only when they are needed, since each install may hold just some."""

import importlib
from types import ModuleType

from tonearm.errors import CommandError

TRAINING_ONLY = ("torch", "tensorflow", "keras", "librosa", "imblearn", "mido", "safetensors", "skl2onnx", "soundfile")
FITTING_ONLY = ("sklearn", "pandas", "matplotlib", "mir_eval", "onnx", "onnxmltools", "xgboost")


def missing(error: ModuleNotFoundError, extra: str) -> CommandError:
    package = (error.name or "").partition(".")[0]
    extra = "train" if package in TRAINING_ONLY else "fit" if package in FITTING_ONLY else extra
    return CommandError(
        f"This needs {package}. Install Tonearm with its `{extra}` extra, as in `pip install '.[{extra}]'`."
    )


def part(name: str, module: str) -> ModuleType:
    """`part("genre", "api")` is `tonearm_genre.api`."""
    try:
        return importlib.import_module(f"tonearm_{name}.{module}")
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("tonearm"):
            raise
        raise missing(error, name) from error
    except OSError as error:
        if "omp" not in str(error):
            raise
        raise CommandError("OpenMP is missing. Run `apt-get install libgomp1`, or `brew install libomp`.") from error

"""Where madmom's trained weights lie in the installed package, which is never imported."""

import importlib.util
from pathlib import Path

BEAT_WEIGHTS = "downbeats/2016/downbeats_blstm_{}"
KEY_WEIGHTS = "key/2018/key_cnn"


def weights_file(stem: str) -> Path:
    package = importlib.util.find_spec("madmom")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("madmom is missing. Install Tonearm with its `segments` extra.", name="madmom")
    return next(Path(package.origin).parent.glob(f"models/{stem}.*"))

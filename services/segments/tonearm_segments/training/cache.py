"""The names under which arrays are cached."""

import zlib
from pathlib import Path


def fingerprint(path: Path) -> str:
    """Names a file by its content too, so that a changed or namesake file is not taken for one already seen."""
    return f"{path.stem}.{zlib.crc32(path.read_bytes()):08x}"

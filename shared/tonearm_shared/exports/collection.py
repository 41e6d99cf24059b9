"""What the XML collections of DJ programs share: markup and paths."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath, PureWindowsPath
from xml.sax.saxutils import quoteattr

from tonearm_shared.contract.analysis import Analysis

Tracks = Iterable[tuple[str, Analysis]]  # each with its absolute path. They are read one at a time.

PLAYLIST = "Tonearm"
COMMON_TIME = 4  # a grid must have a metre, even where no bars were found
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def tag(depth: int, name: str, end: str = "/>", **attributes: object) -> str:
    """One indented line, without the attributes that are None."""
    texts = {key: NOT_XML.sub("\ufffd", str(value)) for key, value in attributes.items() if value is not None}
    return f"{'  ' * depth}<{name}{''.join(f' {key}={quoteattr(text)}' for key, text in texts.items())}{end}\n"


def as_posix(location: str) -> PurePosixPath:
    """The DJ's computer may run Windows, whatever the server runs."""
    return PurePosixPath(PureWindowsPath(location).as_posix() if WINDOWS_PATH.match(location) else location)


def genre_of(analysis: Analysis) -> str | None:
    return analysis.audio.tags.genre or (analysis.genre.genre if analysis.genre else None)

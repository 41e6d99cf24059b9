"""Failures that the command reports in one line."""

import errno
import os

ADVICE = {
    errno.ENOSPC: "Make room on its disk",
    errno.EDQUOT: "Make room on its disk",
    errno.EROFS: "Choose a place that can be written",
}


class CommandError(Exception):
    """Its message names the cause and says what to do."""


def describe(error: OSError) -> str:
    """The file and the cause, without the error's number."""
    if not error.strerror:
        return str(error)
    advice = f" {ADVICE[error.errno]}." if error.errno in ADVICE else ""
    if isinstance(error.filename, str | bytes | os.PathLike):
        return f"{os.fsencode(error.filename).decode(errors='backslashreplace')}: {error.strerror}.{advice}"
    return f"{'A file in TONEARM_HOME or the temporary folder: ' if advice else ''}{error.strerror}.{advice}"

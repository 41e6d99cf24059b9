"""Writing a file so that it is always whole, whenever the program or the machine stops."""

import fcntl
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

DRAFT_PREFIX = "._tonearm-"  # which a search for audio passes over
DRAFT_NAME = re.compile(re.escape(DRAFT_PREFIX) + r"[0-9a-f]{12}(\.[^.]*)?")


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """Yield an empty draft that takes the place of `path` if the block succeeds.

    It keeps the old file's owner and mode. A new file gets `mode`, less the umask.
    """
    target = Path(os.path.realpath(path))  # a link stays a link
    draft = target.with_name(DRAFT_PREFIX + secrets.token_hex(6))
    try:
        with open(draft, "x+b", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with suppress(OSError):  # some shares have no locks
                fcntl.flock(file, fcntl.LOCK_EX)  # tells other runs that it is not left over
            if target.exists():
                _copy_permissions(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, draft, str(draft)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(source: Path, draft: Path) -> None:
    status = source.stat()
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(PermissionError):  # only root may give a file away
            os.chown(draft, owner, group)
    with suppress(PermissionError):  # FAT and some shares have no modes
        shutil.copystat(source, draft)


def clear_drafts(*files: Path) -> None:
    """Delete the drafts that a killed run left beside these files. The system has released their locks."""
    for folder in {Path(os.path.realpath(file)).parent for file in files}:
        for draft in folder.glob(f"{DRAFT_PREFIX}*"):
            if DRAFT_NAME.fullmatch(draft.name) and draft.is_file():
                with suppress(OSError), draft.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    draft.unlink()

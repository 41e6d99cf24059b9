"""Writing a file so that it is always whole, whenever the program or the machine stops."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT_PREFIX = "._tonearm-"  # which a search for audio passes over, should a crash leave one behind


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty draft that takes the place of `path`, and its owner and mode, if the block succeeds."""
    target = path.resolve()  # a link stays a link
    draft = target.with_name(f"{DRAFT_PREFIX}{secrets.token_hex(6)}{target.suffix}")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            status = target.stat()
            for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
                with suppress(PermissionError):  # only root may give a file away
                    os.chown(draft, owner, group)
            with suppress(PermissionError):  # FAT and some shares have no modes
                shutil.copystat(target, draft)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

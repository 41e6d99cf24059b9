"""Blocks on disk. Any file may be missing, damaged or unwritable at the cost of time alone."""

import errno
import os
import shutil
import struct
import tempfile
import time
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import numpy as np
import structlog

from tonearm_identify.index.block import ARRAY_TYPES, IndexBlock

HEADER = struct.Struct(f"<{len(ARRAY_TYPES) + 1}Q")  # the checksum of the rest, then each array's length
SUFFIX, PARTIAL_SUFFIX = ".segment", ".partial"  # the first release's files have this suffix, and are still read
ABANDONED_SECONDS = 600
RESERVE_BYTES = 256_000_000  # a cache must not take the last of the disk from the database


class BlockFiles:
    """Files appear whole and never change, so processes need no lock.

    They are read, not mapped: a mapped file that something cuts short kills the process at the next query.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sizes: dict[str, int] = {}  # of the files that were sound when last read or written

    def load(self, name: str) -> IndexBlock | None:
        """The block, if its file is there and sound."""
        try:
            data = np.fromfile(self._folder / f"{name}{SUFFIX}", np.uint8)
        except OSError:
            return None
        checksum, *lengths = HEADER.unpack(data[: HEADER.size].tobytes().ljust(HEADER.size, b"\0"))
        sizes = [length * kind.itemsize for length, kind in zip(lengths, ARRAY_TYPES, strict=True)]
        if HEADER.size + sum(sizes) != len(data) or zlib.crc32(data[HEADER.size :].data) != checksum:
            structlog.get_logger().warning("index file damaged, building it again", file=f"{name}{SUFFIX}")
            return None
        self._sizes[name] = len(data)
        parts = np.split(data[HEADER.size :], np.cumsum(sizes)[:-1])
        return IndexBlock.from_arrays([part.view(kind) for part, kind in zip(parts, ARRAY_TYPES, strict=True)])

    def keep(self, name: str, block: IndexBlock) -> None:
        """Write the block's file, unless it has one."""
        if name not in self._sizes:
            try:
                self._sizes[name] = self._write(name, block)
            except OSError as error:
                structlog.get_logger().warning("index block kept in memory only", cause=str(error))

    def forget_damaged(self) -> bool:
        """Whether any file has been cut short since it was read or written. `keep` then writes it again."""
        count = len(self._sizes)
        for name, size in list(self._sizes.items()):
            with suppress(OSError):
                if (self._folder / f"{name}{SUFFIX}").stat().st_size != size:
                    structlog.get_logger().warning("index file damaged, writing it again", file=f"{name}{SUFFIX}")
                    del self._sizes[name]
        return len(self._sizes) < count

    def prune(self, wanted: Collection[str]) -> None:
        """Delete other blocks, which may hold deleted fingerprints, and what a killed writer left."""
        self._sizes = {name: size for name, size in self._sizes.items() if name in wanted}
        for file in self._folder.glob("*"):
            with suppress(OSError):
                abandoned = file.suffix == PARTIAL_SUFFIX and time.time() - file.stat().st_mtime > ABANDONED_SECONDS
                if abandoned or (file.suffix == SUFFIX and file.stem not in wanted):
                    file.unlink()

    def _write(self, name: str, block: IndexBlock) -> int:
        arrays = block.arrays()
        self._folder.mkdir(parents=True, exist_ok=True)
        size = HEADER.size + sum(array.nbytes for array in arrays)
        if shutil.disk_usage(self._folder).free < size + RESERVE_BYTES:
            raise OSError(errno.ENOSPC, "The disk is nearly full")
        checksum = 0
        for array in arrays:
            checksum = zlib.crc32(array.data, checksum)
        descriptor, partial = tempfile.mkstemp(PARTIAL_SUFFIX, dir=self._folder)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(HEADER.pack(checksum, *map(len, arrays)))
                file.writelines(array.data for array in arrays)
            Path(partial).replace(self._folder / f"{name}{SUFFIX}")
        finally:
            Path(partial).unlink(missing_ok=True)
        return size

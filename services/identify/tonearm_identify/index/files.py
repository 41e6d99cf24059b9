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
SUFFIX, PARTIAL_SUFFIX = ".segment", ".partial"
ABANDONED_SECONDS = 600
RESERVE_BYTES = 256_000_000  # a cache must not take the last of the disk from the database


class BlockFiles:
    """Files appear whole and never change, and a mapped file outlives its name, so processes need no lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, name: str) -> IndexBlock | None:
        """Map a block into memory, if its file is there and sound."""
        try:
            data = np.asarray(np.memmap(self._folder / f"{name}{SUFFIX}", mode="r"))
            checksum, *lengths = HEADER.unpack_from(data.data)
        except (OSError, ValueError, struct.error):
            return None
        sizes = [length * kind.itemsize for length, kind in zip(lengths, ARRAY_TYPES, strict=True)]
        if HEADER.size + sum(sizes) != len(data) or zlib.crc32(data[HEADER.size :].data) != checksum:
            return None
        parts = np.split(data[HEADER.size :], np.cumsum(sizes)[:-1])
        return IndexBlock.from_arrays([part.view(kind) for part, kind in zip(parts, ARRAY_TYPES, strict=True)])

    def keep(self, name: str, block: IndexBlock) -> IndexBlock:
        """The block mapped from its new file, or as it is if that cannot be written."""
        try:
            self._write(name, block)
        except OSError as error:
            structlog.get_logger().warning("index block kept in memory", cause=str(error))
            return block
        return self.load(name) or block

    def prune(self, wanted: Collection[str]) -> None:
        """Delete other blocks, which may hold deleted fingerprints, and what a killed writer left."""
        for file in self._folder.glob("*"):
            with suppress(OSError):
                abandoned = file.suffix == PARTIAL_SUFFIX and time.time() - file.stat().st_mtime > ABANDONED_SECONDS
                if abandoned or (file.suffix == SUFFIX and file.stem not in wanted):
                    file.unlink()

    def _write(self, name: str, block: IndexBlock) -> None:
        arrays = block.arrays()
        self._folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self._folder).free < sum(array.nbytes for array in arrays) + RESERVE_BYTES:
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

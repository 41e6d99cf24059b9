"""Decoded audio on its way from the gateway to a service: one line of JSON, then packed samples."""

import os
import tempfile
from collections.abc import AsyncIterator
from typing import IO

from pydantic import ValidationError

from tonearm_shared.audio import block_float
from tonearm_shared.audio.recording import SAMPLE_BYTES, Measured, Recording
from tonearm_shared.problems import BadRequest

CHUNK_BYTES = 1 << 20
CHUNK_SAMPLES = 512 * block_float.BLOCK
MAX_HEAD_BYTES = 8 << 20  # four hours of loudness steps take 3 MB


class Head(Measured):
    rate: int
    length: int


async def file_chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    """Several of these may read one file at once."""
    offset = 0
    while chunk := os.pread(file.fileno(), CHUNK_BYTES, offset):
        offset += len(chunk)
        yield chunk


async def pack(recording: Recording) -> AsyncIterator[bytes]:
    power, length = recording.power.tolist(), recording.length
    head = Head(info=recording.info, levels=recording.levels, power=power, rate=recording.rate, length=length)
    yield head.model_dump_json().encode() + b"\n"
    for start in range(0, length, CHUNK_SAMPLES):
        yield block_float.pack(recording.read(start, min(length, start + CHUNK_SAMPLES)))


async def unpack(chunks: AsyncIterator[bytes]) -> Recording:
    start = bytearray()
    async for chunk in chunks:
        start += chunk
        if b"\n" in chunk or len(start) > MAX_HEAD_BYTES:
            break
    line, _, packed = start.partition(b"\n")
    try:
        head = Head.model_validate_json(line)
    except ValidationError as error:
        raise BadRequest("The body is not decoded audio from the gateway.") from error
    file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        async for chunk in chunks:
            packed += chunk
            _write_records(packed, file)
        _write_records(packed, file)
        if file.tell() < head.length * SAMPLE_BYTES:
            raise BadRequest("The decoded audio from the gateway is cut short.")
        file.truncate(head.length * SAMPLE_BYTES)
    except BaseException:
        file.close()
        raise
    return head.recording(head.rate, file)


def _write_records(packed: bytearray, file: IO[bytes]) -> None:
    """Move the whole records at the start of `packed` to the file, as samples."""
    size = len(packed) - len(packed) % block_float.RECORD.itemsize
    file.write(block_float.unpack(bytes(packed[:size])).data)
    del packed[:size]

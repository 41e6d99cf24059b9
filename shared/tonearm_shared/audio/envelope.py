"""Decoded audio on its way from the gateway to a service: one line of JSON, then little-endian float32 samples."""

import os
import tempfile
from collections.abc import AsyncIterator
from typing import IO

from pydantic import ValidationError

from tonearm_shared.audio.recording import Measured, Recording
from tonearm_shared.problems import BadRequest

CHUNK_BYTES = 1 << 20
MAX_HEAD_BYTES = 8 << 20  # four hours of loudness steps take 3 MB


class Head(Measured):
    rate: int


async def file_chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    """Several of these may read one file at once."""
    offset = 0
    while chunk := os.pread(file.fileno(), CHUNK_BYTES, offset):
        offset += len(chunk)
        yield chunk


async def pack(recording: Recording) -> AsyncIterator[bytes]:
    head = Head(info=recording.info, levels=recording.levels, power=recording.power.tolist(), rate=recording.rate)
    yield head.model_dump_json().encode() + b"\n"
    async for chunk in file_chunks(recording.file):
        yield chunk


async def unpack(chunks: AsyncIterator[bytes]) -> Recording:
    start = bytearray()
    async for chunk in chunks:
        start += chunk
        if b"\n" in chunk or len(start) > MAX_HEAD_BYTES:
            break
    line, _, samples = start.partition(b"\n")
    try:
        head = Head.model_validate_json(line)
    except ValidationError as error:
        raise BadRequest("The body is not decoded audio from the gateway.") from error
    file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        file.write(samples)
        async for chunk in chunks:
            file.write(chunk)
        file.flush()
    except BaseException:
        file.close()
        raise
    return head.recording(head.rate, file)

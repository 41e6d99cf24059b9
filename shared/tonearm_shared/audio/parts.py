"""Files that FFmpeg would misread: recordings joined end to end, WAVs with a wrong length, and misleading starts."""

import hashlib
import os
import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import IO

HASH_BYTES = 1 << 20
MAX_PARTS = 1000
MAX_CHUNKS_BEFORE_DATA = 100
CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
TRAILER = re.compile(rb"ID3|TAG|APETAGEX")
MIN_HIDDEN_BYTES = 4096  # fewer after the samples are padding, not a wrong length
UNKNOWN_LENGTH = 0x7FFF0000  # and above: written by an encoder that could not go back
MAX_LEADING_ZEROS = 16 << 20
BEHIND_ID3 = {b"fLaC": "flac", b"\xff\xf1": "aac", b"\xff\xf9": "aac", b"TTA1": "tta", b"MAC ": "ape"}
ID3V1_BYTES = 128
OGG_PAGE = struct.Struct("<4sBB20xB")
OGG_FIRST_PAGE = 2


@dataclass
class Part:
    """A range of a file, read as a file of its own."""

    file: IO[bytes]
    start: int
    stop: int
    options: dict[str, str] = field(default_factory=dict)  # for the demuxer
    format: str | None = None  # where FFmpeg would guess wrong
    cut_short: bool = False
    position: int = 0

    @classmethod
    def whole(cls, file: IO[bytes]) -> "Part":
        return cls(file, 0, os.fstat(file.fileno()).st_size)

    def rewound(self) -> "Part":
        """A second reader of the same range, which leaves this one where it is."""
        return replace(self, position=0)

    def peek(self, offset: int, size: int) -> bytes:
        at = self.start + offset
        return os.pread(self.file.fileno(), min(size, self.stop - at), at) if at < self.stop else b""

    def read(self, size: int = -1) -> bytes:
        data = self.peek(self.position, self.stop if size < 0 else size)
        self.position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        target = offset + (0, self.position, self.stop - self.start)[whence]
        if target < 0:
            return -1
        self.position = target
        return target

    def tell(self) -> int:
        return self.position

    def sha256(self, on_chunk: Callable[[], None] = lambda: None) -> str:
        digest, reader = hashlib.sha256(), self.rewound()
        while chunk := reader.read(HASH_BYTES):
            digest.update(chunk)
            on_chunk()
        return digest.hexdigest()


def split(file: IO[bytes]) -> list[Part]:
    whole = Part.whole(file)
    start = id3_length(whole.peek(0, 10))
    head = whole.peek(start, 12)
    if is_wave(head):
        return list(waves(file, start, whole.stop))
    if head.startswith(b"OggS"):
        starts = [start, *ogg_links(whole, start)]
        links = [Part(file, first, last) for first, last in zip(starts, [*starts[1:], whole.stop], strict=True)]
        links[-1].cut_short = whole.cut_short
        return links
    if head.startswith(b"wvpk") and id3v1_bytes(whole):  # which FFmpeg takes for a damaged block
        whole.stop -= ID3V1_BYTES
    if start:  # behind a tag with large cover art, FFmpeg takes anything for MP3
        whole.format = next((name for magic, name in BEHIND_ID3.items() if head.startswith(magic)), None)
    elif not any(head):  # a download that was never filled in from the start
        zeros = whole.peek(0, MAX_LEADING_ZEROS)
        whole.start = len(zeros) - len(zeros.lstrip(b"\0")) if zeros.strip(b"\0") else 0
    return [whole]


def id3_length(header: bytes) -> int:
    if len(header) < 10 or not header.startswith(b"ID3"):
        return 0
    return 10 + sum(byte << shift for byte, shift in zip(header[6:], (21, 14, 7, 0), strict=True))


def id3v1_bytes(file: Part) -> bytes:
    tail = file.peek(max(0, file.stop - ID3V1_BYTES), ID3V1_BYTES)
    return tail if tail.startswith(b"TAG") else b""


def is_wave(head: bytes) -> bool:
    return head[:4] == b"RIFF" and head[8:12] == b"WAVE"


def waves(file: IO[bytes], start: int, stop: int) -> Iterator[Part]:
    for _ in range(MAX_PARTS):
        part = Part(file, start, stop)
        end = 8 + int.from_bytes(part.peek(4, 4), "little")
        joined = next((at for at in (end, end + 1) if is_wave(part.peek(at, 12))), None)
        if joined:
            part.stop = start = start + joined
        check_wave_length(part)
        yield part
        if not joined:
            return


def check_wave_length(wave: Part) -> None:
    """A recorder that crashed leaves a length that is too small, and a broken download one that is too large."""
    offset, size = 12, wave.stop - wave.start
    for _ in range(MAX_CHUNKS_BEFORE_DATA):
        header = wave.peek(offset, 8)
        length = int.from_bytes(header[4:], "little")
        offset += 8 + length
        if header[:4] == b"data":
            wave.cut_short = offset > size + MIN_HIDDEN_BYTES and length < UNKNOWN_LENGTH
            if size - offset > MIN_HIDDEN_BYTES and not any(starts_tags(wave, offset + pad) for pad in (0, 1)):
                wave.options["ignore_length"] = "1"
            return
        offset += length % 2


def starts_tags(wave: Part, offset: int) -> bool:
    header = wave.peek(offset, 8)
    fits = offset + int.from_bytes(header[4:], "little") <= wave.stop - wave.start
    return bool(TRAILER.match(header) or (CHUNK_NAME.match(header) and fits))


def ogg_links(whole: Part, offset: int) -> Iterator[int]:
    """Where each later link of a chained Ogg begins. FFmpeg cannot follow a link that changes rate or channels."""
    in_headers, links = True, 0
    while len(page := whole.peek(offset, OGG_PAGE.size + 255)) >= OGG_PAGE.size and links < MAX_PARTS:
        magic, _, flags, segments = OGG_PAGE.unpack_from(page)
        if magic != b"OggS":  # damage, or a link that was cut off
            found = whole.peek(offset + 1, 1 << 20).find(b"OggS\0")
            if found < 0:
                return
            offset += 1 + found
            continue
        if flags & OGG_FIRST_PAGE and not in_headers:
            links += 1
            yield offset
        in_headers = bool(flags & OGG_FIRST_PAGE)
        offset += OGG_PAGE.size + segments + sum(page[OGG_PAGE.size : OGG_PAGE.size + segments])
        whole.cut_short = offset > whole.stop

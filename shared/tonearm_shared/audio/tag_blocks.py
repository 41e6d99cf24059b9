"""Each kind of tag in a file as plain fields. FFmpeg alone would keep one value of a field, and miss an MP3's APEv2."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import mutagen
from mutagen import aiff, apev2, asf, dsf, flac, id3, mp4, oggflac, oggopus, oggspeex, oggvorbis, wave

from tonearm_shared.audio.parts import Part, id3v1_bytes

Block = dict[str, list[str]]
"""Every value of each field that holds text."""

OWN, CONTAINER = "own", "container"
# By FFmpeg's name for the container. The others have ID3v2 before their audio, or APEv2 or ID3v1 after it.
FILE_TYPES: dict[str, list[Any]] = {
    "aiff": [aiff.AIFF],
    "asf": [asf.ASF],
    "dsf": [dsf.DSF],
    "flac": [flac.FLAC],
    "mov,mp4,m4a,3gp,3g2,mj2": [mp4.MP4],
    "ogg": [oggvorbis.OggVorbis, oggopus.OggOpus, oggflac.OggFLAC, oggspeex.OggSpeex],
    "wav": [wave.WAVE],
}
ID3_FRAMES = {
    **{"title": "TIT2", "artist": "TPE1", "album": "TALB", "albumartist": "TPE2", "composer": "TCOM"},
    **{"genre": "TCON", "date": "TDRC", "track": "TRCK", "disc": "TPOS", "publisher": "TPUB", "isrc": "TSRC"},
    **{"bpm": "TBPM", "key": "TKEY", "mood": "TMOO", "copyright": "TCOP", "language": "TLAN", "encoder": "TSSE"},
    **{"encodedby": "TENC", "comment": "COMM", "lyricist": "TEXT", "media": "TMED", "remixer": "TPE4"},
}
SYNONYMS = {
    **{frame.lower(): name for name, frame in ID3_FRAMES.items()},
    **{"©nam": "title", "©art": "artist", "©alb": "album", "aart": "albumartist", "©wrt": "composer"},
    **{"©gen": "genre", "©day": "date", "©pub": "publisher", "tmpo": "bpm"},
    **{"author": "artist", "albumtitle": "album", "year": "date", "tracknumber": "track", "discnumber": "disc"},
    **{"beatsperminute": "bpm", "initialkey": "key", "energylevel": "energy"},
    **{"musicbrainzalbumtype": "releasetype", "mixartist": "remixer"},
    # A WAV's INFO chunks that FFmpeg has no names for.
    **{"imus": "composer", "iwri": "lyricist", "ibpm": "bpm", "ipub": "publisher", "imed": "media", "iedt": "remixer"},
    **{"ieng": "arranger", "istr": "performer", "icnt": "releasecountry", "prt1": "discsubtitle"},
}


def field_name(key: str) -> str:
    """One name for `INITIAL KEY`, `TKEY`, `WM/InitialKey` and `----:com.apple.iTunes:initialkey`."""
    name = re.sub(r"^(wm/|txxx:|----:[^:]*:)|[ _/-]|(?<=^comm):.*", "", key.lower())
    return SYNONYMS.get(name, name)


def open_tagged(file: object, container_name: str) -> Any:
    """mutagen guesses a type from the first bytes, which in a FLAC from a CD ripper may be an ID3 tag."""
    file_types = FILE_TYPES[container_name]
    return mutagen.File(file, file_types) if file_types[1:] else file_types[0](file)


def tag_blocks(part: Part, container_name: str, seen_by_ffmpeg: Block) -> dict[str, Block]:
    """By kind, in the order that readers prefer. One that is damaged is left out, and the audio is still read."""
    whole = Part.whole(part.file)
    readers: dict[str, Callable[[], Any]] = {
        OWN: lambda: container_name in FILE_TYPES and open_tagged(part.rewound(), container_name).tags,
        "ID3v2": lambda: id3.ID3(whole.rewound(), load_v1=False),
        "APEv2": lambda: apev2.APEv2(whole.rewound()),
        "ID3v1": lambda: id3.ParseID3v1(id3v1_bytes(whole)),
    }
    blocks = {}
    for kind, read in readers.items():
        with suppress(Exception):
            blocks[kind] = {key: texts for key, value in (read() or {}).items() if (texts := texts_of(value))}
    if container_name in ("wav", "aiff"):  # whose text chunks only FFmpeg reads
        return {OWN: blocks.get(OWN, {}), CONTAINER: seen_by_ffmpeg} | blocks
    return blocks | {CONTAINER: seen_by_ffmpeg}


def fields_of(*blocks: Block) -> Block:
    """By `field_name`, each from the first block that has it."""
    fields: Block = {}
    for block in reversed(blocks):
        named: Block = {}
        for key, texts in block.items():
            named.setdefault(field_name(key), []).extend(texts)
        fields |= named
    return fields


def texts_of(value: Any) -> list[str]:
    return [text for text in _texts(value) if text.strip("\0 ")]


def _texts(value: Any) -> Iterable[str]:
    """Pictures and other data have none."""
    if isinstance(value, id3.TCON):
        return list(value.genres)  # which spells out numbers such as (17)
    if isinstance(value, id3.Frame):
        return _texts(getattr(value, "text", None) or getattr(value, "url", None))
    if isinstance(value, list | apev2.APETextValue):
        return [text for each in value for text in _texts(each)]
    if isinstance(value, mp4.MP4FreeForm):
        return [text_of(bytes(value))]
    if hasattr(value, "value"):  # an ASF attribute
        return _texts(value.value)
    return [str(value)] if isinstance(value, str | int | id3.ID3TimeStamp) else []


def text_of(data: bytes) -> str:
    """RIFF and AIFF define their text as Latin-1, and today's programs write UTF-8 there. Neither loses a byte."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")

"""Rekordbox XML: a collection with beat grids, keys and a cue at each section, and one playlist that holds it."""

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import quote
from xml.sax.saxutils import quoteattr

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.segments import SegmentsResult
from tonearm_shared.exports.grid import beat_grid
from tonearm_shared.exports.notation import Key, bar_positions, section_name

PLAYLIST = "Tonearm"
TONICS = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")  # as Rekordbox spells them
COMMON_TIME = 4  # a grid must have a metre, even where no bars were found
HOT_CUES = 8
MEMORY_CUE = -1
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def tag(depth: int, name: str, end: str = "/>", **attributes: object) -> str:
    texts = {key: NOT_XML.sub("\ufffd", str(value)) for key, value in attributes.items() if value is not None}
    return f"{'  ' * depth}<{name}{''.join(f' {key}={quoteattr(text)}' for key, text in texts.items())}{end}\n"


def as_posix(location: str) -> PurePosixPath:
    """The DJ's computer may run Windows, whatever the server runs."""
    return PurePosixPath(PureWindowsPath(location).as_posix() if WINDOWS_PATH.match(location) else location)


def file_url(path: PurePosixPath) -> str:
    return "file://localhost/" + quote(str(path).removeprefix("/"), safe="/:", errors="surrogateescape")


def tonality(name: str) -> str:
    key = Key.parse(name)
    return TONICS[key.pitch_class] + ("m" if key.mode == "minor" else "")


def grid_and_cues(segments: SegmentsResult) -> Iterator[str]:
    beats, per_bar = segments.beats, segments.beats_per_bar or COMMON_TIME
    positions = bar_positions(segments) or [index % per_bar + 1 for index in range(len(beats))]
    for time, bpm, position in beat_grid(beats, positions, per_bar):
        yield tag(3, "TEMPO", Inizio=f"{time:.3f}", Bpm=f"{bpm:.2f}", Metro=f"{per_bar}/4", Battito=position)
    for index, section in enumerate(segments.sections):
        name, start = section_name(section), f"{section.start:.3f}"
        for number in (MEMORY_CUE, index) if index < HOT_CUES else (MEMORY_CUE,):
            yield tag(3, "POSITION_MARK", Name=name, Type=0, Start=start, Num=number)


def track(number: int, location: str, analysis: Analysis) -> Iterator[str]:
    audio, segments, path = analysis.audio, analysis.segments, as_posix(location)
    yield tag(
        2,
        "TRACK",
        ">",
        TrackID=number,
        Name=audio.tags.title or path.stem,
        Artist=audio.tags.artist,
        Composer=audio.tags.composer,
        Album=audio.tags.album,
        Genre=audio.tags.genre or (analysis.genre.genre if analysis.genre else None),
        TotalTime=int(audio.duration),
        SampleRate=audio.sample_rate,
        AverageBpm=f"{segments.tempo:.2f}" if segments and segments.tempo else None,
        Tonality=tonality(segments.key) if segments and segments.key else None,
        Location=file_url(path),
    )
    if segments:
        yield from grid_and_cues(segments)
    yield "    </TRACK>\n"


def rekordbox_collection(tracks: Iterable[tuple[str, Analysis]]) -> str:
    """One document for (absolute path, analysis) pairs. They are read one at a time, so pass a generator."""
    entries = ["".join(track(number, *pair)) for number, pair in enumerate(tracks, 1)]
    return "".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>\n',
            tag(0, "DJ_PLAYLISTS", ">", Version="1.0.0"),
            tag(1, "PRODUCT", Name="Tonearm", Version=version("tonearm"), Company=""),
            tag(1, "COLLECTION", ">", Entries=len(entries)),
            *entries,
            "  </COLLECTION>\n  <PLAYLISTS>\n",
            tag(2, "NODE", ">", Type=0, Name="ROOT", Count=1),
            tag(3, "NODE", ">", Type=1, Name=PLAYLIST, KeyType=0, Entries=len(entries)),
            *(tag(4, "TRACK", Key=number) for number in range(1, len(entries) + 1)),
            "      </NODE>\n    </NODE>\n  </PLAYLISTS>\n</DJ_PLAYLISTS>\n",
        ]
    )

"""Rekordbox XML: a collection with beat grids, keys and cues, and one playlist that holds it."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import PurePosixPath
from urllib.parse import quote

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.segments import SegmentsResult
from tonearm_shared.exports.collection import COMMON_TIME, PLAYLIST, Tracks, as_posix, genre_of, tag
from tonearm_shared.exports.cues import cues
from tonearm_shared.keys import Key

MEMORY_CUE = -1


def file_url(path: PurePosixPath) -> str:
    return "file://localhost/" + quote(str(path).removeprefix("/"), safe="/:", errors="surrogateescape")


def grid_and_cues(segments: SegmentsResult) -> Iterator[str]:
    metre = f"{segments.beats_per_bar or COMMON_TIME}/4"
    for entry in segments.grid:
        yield tag(3, "TEMPO", Inizio=f"{entry.start:.3f}", Bpm=f"{entry.bpm:.2f}", Metro=metre, Battito=entry.beat)
    for start, name, pad in cues(segments):
        for number in (MEMORY_CUE,) if pad is None else (MEMORY_CUE, pad):
            yield tag(3, "POSITION_MARK", Name=name, Type=0, Start=f"{start:.3f}", Num=number)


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
        Genre=genre_of(analysis),
        TotalTime=int(audio.duration),
        SampleRate=audio.sample_rate,
        AverageBpm=f"{segments.tempo:.2f}" if segments and segments.tempo else None,
        Tonality=Key.parse(segments.key).short if segments and segments.key else None,
        Location=file_url(path),
    )
    if segments:
        yield from grid_and_cues(segments)
    yield "    </TRACK>\n"


def rekordbox_collection(tracks: Tracks, playlist: str = PLAYLIST) -> str:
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
            tag(3, "NODE", ">", Type=1, Name=playlist, KeyType=0, Entries=len(entries)),
            *(tag(4, "TRACK", Key=number) for number in range(1, len(entries) + 1)),
            "      </NODE>\n    </NODE>\n  </PLAYLISTS>\n</DJ_PLAYLISTS>\n",
        ]
    )

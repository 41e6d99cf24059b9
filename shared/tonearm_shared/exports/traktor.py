"""Traktor's NML: a collection with beat grids, keys and cues, and one playlist that holds it."""

import math
import uuid
from collections.abc import Iterator

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.segments import SegmentsResult
from tonearm_shared.exports.collection import COMMON_TIME, PLAYLIST, Tracks, as_posix, genre_of, tag
from tonearm_shared.exports.cues import cues
from tonearm_shared.keys import KEYS, Key

NML_VERSION = 20  # from which each grid marker has a tempo of its own
CUE, GRID_MARKER = 0, 4
NO_PAD = -1
STARTUP_VOLUME = "Macintosh HD"  # for a path that names no volume


def place(location: str) -> tuple[str, str, str]:
    """The volume, the folders as in `/:Users/:me/:`, and the file's name."""
    match as_posix(location).parts:
        case ("/", "Volumes", volume, *folders, name):
            pass
        case ("//", host, share, *folders, name):
            volume = f"\\\\{host}\\{share}"
        case ("/", *folders, name):
            volume = STARTUP_VOLUME
        case (volume, *folders, name) if volume.endswith(":"):
            pass
        case _:
            volume, folders, name = "", [], as_posix(location).name
    return volume, "".join(f"/:{folder}" for folder in folders) + "/:", name


def cue(name: str, kind: int, seconds: float, pad: int | None, end: str = "/>") -> str:
    fixed = {"DISPL_ORDER": 0, "LEN": "0.000000", "REPEATS": -1, "HOTCUE": NO_PAD if pad is None else pad}
    return tag(3, "CUE_V2", end, NAME=name, TYPE=kind, START=f"{1000 * seconds:.6f}", **fixed)


def grid_and_cues(segments: SegmentsResult) -> Iterator[str]:
    per_bar, grid = segments.beats_per_bar or COMMON_TIME, segments.grid
    for index, entry in enumerate(grid):
        # Traktor counts bars from each marker, so each waits for a downbeat, if its tempo lasts until one.
        downbeat = entry.start + (1 - entry.beat) % per_bar * 60 / entry.bpm
        if index + 1 == len(grid) or downbeat + 30 / entry.bpm < grid[index + 1].start:
            yield cue("Beat Marker", GRID_MARKER, downbeat, None, ">")
            yield tag(4, "GRID", BPM=f"{entry.bpm:.6f}") + "      </CUE_V2>\n"
    for start, name, pad in cues(segments):
        yield cue(name, CUE, start, pad)


def track(location: str, analysis: Analysis) -> Iterator[str]:
    audio, segments, (volume, folders, name) = analysis.audio, analysis.segments, place(location)
    key = Key.parse(segments.key) if segments and segments.key else None
    yield tag(2, "ENTRY", ">", TITLE=audio.tags.title or as_posix(location).stem, ARTIST=audio.tags.artist)
    yield tag(3, "LOCATION", DIR=folders, FILE=name, VOLUME=volume, VOLUMEID=volume)
    if audio.tags.album:
        yield tag(3, "ALBUM", TITLE=audio.tags.album)
    length = {"PLAYTIME": math.ceil(audio.duration), "PLAYTIME_FLOAT": f"{audio.duration:.6f}"}
    yield tag(3, "INFO", "/>", GENRE=genre_of(analysis), KEY=key.short if key else None, **length)
    if segments and segments.tempo:
        yield tag(3, "TEMPO", BPM=f"{segments.tempo:.6f}", BPM_QUALITY="100.000000")
    if key:
        yield tag(3, "MUSICAL_KEY", VALUE=KEYS.index(key))
    if segments:
        yield from grid_and_cues(segments)
    yield "    </ENTRY>\n"


def traktor_collection(tracks: Tracks, playlist: str = PLAYLIST) -> str:
    entries = [("".join(place(location)), "".join(track(location, analysis))) for location, analysis in tracks]
    return "".join(
        [
            '<?xml version="1.0" encoding="UTF-8" standalone="no" ?>\n<!-- Written by Tonearm -->\n',
            tag(0, "NML", ">", VERSION=NML_VERSION),
            tag(1, "HEAD", COMPANY="www.native-instruments.com", PROGRAM="Traktor"),
            tag(1, "COLLECTION", ">", ENTRIES=len(entries)),
            *(text for _, text in entries),
            "  </COLLECTION>\n  <PLAYLISTS>\n",
            tag(2, "NODE", ">", TYPE="FOLDER", NAME="$ROOT"),
            tag(3, "SUBNODES", ">", COUNT=1),
            tag(4, "NODE", ">", TYPE="PLAYLIST", NAME=playlist),
            tag(
                5, "PLAYLIST", ">", ENTRIES=len(entries), TYPE="LIST", UUID=uuid.uuid5(uuid.NAMESPACE_OID, playlist).hex
            ),
            *(
                tag(6, "ENTRY", ">") + tag(7, "PRIMARYKEY", TYPE="TRACK", KEY=key) + "            </ENTRY>\n"
                for key, _ in entries
            ),
            "          </PLAYLIST>\n        </NODE>\n      </SUBNODES>\n    </NODE>\n  </PLAYLISTS>\n</NML>\n",
        ]
    )

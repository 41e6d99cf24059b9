"""The tracks of an album that is one file, from the cue sheet beside it or in its tags."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

import webencodings

from tonearm.errors import CommandError
from tonearm.library.files import COMPANIONS, ESCAPED_BYTE, is_the_systems

FRAMES_PER_SECOND = 75
MAX_SHEET_BYTES = 1 << 20
EMBEDDING_SUFFIXES = (".flac", ".ape", ".wv", ".tak")
LINE = re.compile(r"\s*(?:REM\s+)?(\w+)\s+(.*?)\s*", re.IGNORECASE)
START = re.compile(r"0*1\s+(\d+):(\d+):(\d+)")
TRACK_TAGS = {"TITLE": "title", "PERFORMER": "artist", "SONGWRITER": "composer", "COMPOSER": "composer", "ISRC": "isrc"}
ALBUM_TAGS = TRACK_TAGS | {"TITLE": "album", "GENRE": "genre", "DATE": "date"}


@dataclass
class Track:
    number: int
    start: float = 0  # seconds into the file
    end: float | None = None  # the last track runs to the file's end
    tags: dict[str, str] = field(default_factory=dict)
    has_unread_text: bool = False  # not in the encoding that the sheet was read in


def parse_sheet(text: str) -> dict[str, list[Track]]:
    """The audio tracks of each file that it names. A track runs from its INDEX 01 to the next track's."""
    files: dict[str, list[Track]] = {}
    album = track = Track(0)
    name, is_audio = "", False
    for found in filter(None, map(LINE.fullmatch, re.split(r"[\r\n]+", text))):
        command, value = found[1].upper(), found[2]
        if command == "FILE":
            name = value.rpartition('"')[0][1:] if value.startswith('"') else value.rsplit(maxsplit=1)[0]
        elif command == "TRACK" and (number := re.match(r"\d+", value)):
            track = Track(int(number[0]), tags=dict(album.tags), has_unread_text=album.has_unread_text)
            is_audio = value.upper().endswith("AUDIO")
        elif command == "INDEX" and is_audio and (start := START.fullmatch(value)):
            minutes, seconds, frames = map(int, start.groups())
            track.start = 60 * minutes + seconds + frames / FRAMES_PER_SECOND
            files.setdefault(name, []).append(track)
        elif tag := (ALBUM_TAGS if track is album else TRACK_TAGS).get(command):
            if ESCAPED_BYTE.search(value):
                track.has_unread_text = True
                track.tags.pop(tag, None)
            elif value := value.removeprefix('"').removesuffix('"'):
                track.tags[tag] = value
    for tracks in files.values():
        for earlier, later in pairwise(tracks):
            earlier.end = later.start
    return files


class CueSheets:
    """Reads each folder's sheets once."""

    def __init__(self, encoding: str = "utf-8") -> None:
        if not webencodings.lookup(encoding):
            raise CommandError(f"There is no encoding {encoding!r}. Give a name such as windows-1251 or shift_jis.")
        self._encoding = encoding
        self._folders: dict[Path, dict[str, list[Track]]] = {}

    def tracks(self, path: Path) -> list[Track]:
        """Empty, unless the file holds several."""
        if path.parent not in self._folders:
            self._folders[path.parent] = self._albums(path.parent)
        tracks = self._folders[path.parent].get(_stem(path)) or _embedded(path)
        return tracks if len(tracks) > 1 else []

    def named_by(self, path: Path) -> list[Path]:
        """The files that a cue sheet describes. Any other path stands for itself."""
        stems = self._files(path) if path.suffix.lower() == ".cue" else {}
        files = [file for file in _beside(path) if _stem(file) in stems] if stems else []
        return files or [path]

    def _files(self, sheet: Path) -> dict[str, list[Track]]:
        """By the file's name without its suffix, as a sheet often still names the WAV that the album was made from."""
        if not sheet.is_file() or sheet.stat().st_size > MAX_SHEET_BYTES:
            return {}
        files = parse_sheet(webencodings.decode(sheet.read_bytes(), self._encoding, "surrogateescape")[0])
        stems = {_stem(PureWindowsPath(name)): tracks for name, tracks in files.items()}
        present = {_stem(path): path for path in _beside(sheet)}
        if len(stems) != 1 or not present.keys().isdisjoint(stems):
            return stems
        (tracks,) = stems.values()
        for own in (_stem(sheet), _stem(Path(sheet.stem))):  # renamed together: album.flac, and album.cue or .flac.cue
            if own in present:
                return {own: tracks}
        return {stem: tracks for stem, path in present.items() if len(present) == 1 and _fits(tracks, _opened(path))}

    def _albums(self, folder: Path) -> dict[str, list[Track]]:
        albums: dict[str, list[Track]] = {}
        for sheet in sorted(folder.glob("*.[cC][uU][eE]")):
            with suppress(OSError, UnicodeError):
                for stem, tracks in self._files(sheet).items():
                    if stem not in albums or any(track.has_unread_text for track in albums[stem]):
                        albums[stem] = tracks
        return albums


def _stem(path: PurePath) -> str:
    """Composed, as a Mac's disk takes accents apart and a sheet does not."""
    return unicodedata.normalize("NFC", path.stem.casefold())


def _beside(sheet: Path) -> list[Path]:
    return sorted(
        path
        for path in sheet.parent.iterdir()
        if path.is_file() and not (COMPANIONS.fullmatch(path.suffix) or is_the_systems(path))
    )


def _opened(path: Path) -> Any:
    import mutagen

    with suppress(Exception):  # a damaged file gets its error from the decoder
        return mutagen.File(path)
    return None


def _fits(tracks: list[Track], media: Any) -> bool:
    """Some programs leave the sheet in or beside the tracks that they cut out."""
    return media is not None and bool(tracks[-1].start < media.info.length)


def _embedded(path: Path) -> list[Track]:
    if path.suffix.lower() not in EMBEDDING_SUFFIXES or not path.is_file():
        return []
    with suppress(Exception):
        media = _opened(path)
        (tracks,) = parse_sheet(media["cuesheet"][0] if "cuesheet" in media else _block_as_sheet(media)).values()
        if _fits(tracks, media):
            return tracks
    return []


def _block_as_sheet(flac: Any) -> str:
    """FLAC's own block for a sheet has times, and no names."""
    lines = []
    for track in flac.cuesheet.tracks:
        lines.append(f"TRACK {track.track_number} {'DATA' if track.type else 'AUDIO'}")
        for number, offset in track.indexes:
            frame = round((track.start_offset + offset) * FRAMES_PER_SECOND / flac.info.sample_rate)
            lines.append(f"INDEX {number} 0:0:{frame}")
    return "\n".join(lines)

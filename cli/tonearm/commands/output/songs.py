"""Songs and their films in words, and a film's cues as rows or subtitles."""

import html
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tonearm.commands.output.terminal import chance, clock, printable
from tonearm_shared.contract.catalog import Appearance, Movie, SongRef
from tonearm_shared.contract.identify import Cue, Found

CUE_COLUMNS = {
    "start": float,
    "end": float,
    "start_time": str,
    "end_time": str,
    "song": str,
    "artist": str,
    "song_id": int,
    "offset": float,
    "speed": float,
    "confidence": float,
}
SUBTITLE_KINDS = {".srt": "srt", ".vtt": "vtt"}
# SubRip has no escapes, and players obey <i> and {\an8} in it, so it gets these characters' look-alikes.
SUBRIP_SAFE = str.maketrans("<>{}\\", "‹›()⧵")


def song_name(song: SongRef) -> str:
    return f"{song.title} – {song.artist}" if song.artist else song.title


def match_line(match: Found) -> str:
    speed = f", at {match.speed:.0%} speed" if match.speed and round(match.speed, 2) != 1 else ""
    offset = match.offset or 0
    place = f"starts {clock(-offset)} into the clip" if offset <= -1 else f"from {clock(max(offset, 0))}"
    return f"{song_name(match.song)} ({chance(match.confidence)} sure, {place}{speed})"


def film_name(film: Movie) -> str:
    return f"{film.title} ({film.year})" if film.year else film.title


def film_names(films: Iterable[Movie]) -> str:
    return "; ".join(map(film_name, films))


def film_line(film: Appearance) -> str:
    director = f", directed by {film.director}" if film.director else ""
    return film_name(film) + director + (" [from the model-labelled starter list]" if film.model_labelled else "")


def timecode(seconds: float, mark: str = ".") -> str:
    whole, milliseconds = divmod(round(max(seconds, 0) * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{milliseconds:03}"


def cue_row(cue: Cue) -> dict[str, Any]:
    return cue.model_dump(include=set(CUE_COLUMNS)) | {
        "start_time": timecode(cue.start),
        "end_time": timecode(cue.end),
        "song": cue.song.title,
        "artist": cue.song.artist,
        "song_id": cue.song.id,
    }


def subtitles(cues: Sequence[Cue], kind: str) -> Iterator[str]:
    """SubRip (`srt`) or WebVTT (`vtt`)."""
    mark = "," if kind == "srt" else "."
    if kind == "vtt":
        yield "WEBVTT\n\n"
    for number, cue in enumerate(cues, 1):
        name = " ".join(song_name(cue.song).split())
        text = printable(name).translate(SUBRIP_SAFE) if kind == "srt" else html.escape(printable(name), quote=False)
        yield f"{number}\n{timecode(cue.start, mark)} --> {timecode(cue.end, mark)}\n♪ {text}\n\n"

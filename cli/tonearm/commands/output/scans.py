"""A scan as a cue sheet, a mix's tracks, subtitles or rows."""

import html
import os
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tonearm.commands.output.destination import destination, fits_its_name, is_screen, write_text
from tonearm.commands.output.songs import song_name
from tonearm.commands.output.tables import KINDS, kind_of, show_or_write_rows, write_json
from tonearm.commands.output.terminal import printable
from tonearm.errors import CommandError
from tonearm.library.files import path_text
from tonearm_shared.contract.identify import Cue, CueSheet
from tonearm_shared.exports.cue_sheet import SHEET_NAME
from tonearm_shared.exports.scans import SCAN_FORMATS
from tonearm_shared.exports.timecode import clock_time

ROWS = "rows"  # what standard output gets unless told otherwise
SHOWN = ["start_time", "end_time", "song", "artist", "confidence"]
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
    "pitch": float,
    "partial": bool,
    "confidence": float,
}
SUBTITLE_KINDS = {".srt": "srt", ".vtt": "vtt"}
# SubRip has no escapes, and players obey <i> and {\an8} in it, so it gets these characters' look-alikes.
SUBRIP_SAFE = str.maketrans("<>{}\\", "‹›()⧵")


def scan_kind(output: Path | None, form: str | None, as_json: bool) -> str:
    kinds = KINDS | SUBTITLE_KINDS | {each.suffix: name for name, each in SCAN_FORMATS.items()}
    kind = kind_of(output, as_json, kinds) if output or as_json else form or ROWS
    if form and form != kind:
        raise CommandError(f"--format {form} goes without --json, and with an --output in {SCAN_FORMATS[form].suffix}.")
    if kind == "xlsx" and is_screen(output):
        raise CommandError("A workbook cannot be shown. Add --output cues.xlsx.")
    return kind


def is_scan_output(path: Path) -> bool:
    """Of workbooks, only an earlier cue sheet may be replaced."""
    if path.suffix.lower() != ".xlsx":
        return fits_its_name(path)
    try:
        with zipfile.ZipFile(path) as workbook:
            contents = workbook.read("xl/workbook.xml")
    except (zipfile.BadZipFile, KeyError):
        return False
    return contents.count(b"<sheet ") == 1 and f'name="{SHEET_NAME}'.encode() in contents


def write_scan(sheet: CueSheet, scanned: Path, output: Path | None, kind: str) -> None:
    if kind in SCAN_FORMATS:
        # A player looks for the mix from the folder of its .cue file.
        name = os.path.relpath(scanned, output.parent) if output and kind == "cue" else scanned.name
        content = SCAN_FORMATS[kind].write(sheet, path_text(Path(name)))
        if output is None and kind != "xlsx":
            write_text(None, [content.decode("utf-8-sig")])
        else:
            with destination(output) as file:
                file.write(content)
    elif kind == "json":
        write_json(output, sheet.model_dump(mode="json"))
    elif kind in SUBTITLE_KINDS.values():
        write_text(output, subtitles(sheet.cues, kind))
    else:
        show_or_write_rows(output, "csv" if kind == ROWS else kind, CUE_COLUMNS, map(cue_row, sheet.cues), SHOWN)


def cue_row(cue: Cue) -> dict[str, Any]:
    return cue.model_dump(include=set(CUE_COLUMNS)) | {
        "start_time": clock_time(cue.start),
        "end_time": clock_time(cue.end),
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
        yield f"{number}\n{clock_time(cue.start, mark)} --> {clock_time(cue.end, mark)}\n♪ {text}\n\n"

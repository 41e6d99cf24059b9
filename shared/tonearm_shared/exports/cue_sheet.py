"""A scan as a music cue sheet, in CSV and as a workbook."""

import io
from collections.abc import Iterator
from typing import Any

from tonearm_shared.contract.identify import Cue, CueSheet, Stretch
from tonearm_shared.exports.timecode import Timebase, clock_time
from tonearm_shared.tables import csv_lines

# Each with its width in a workbook, in characters.
COLUMNS = {"number": 8, "title": 38, "artist": 26, "composer": 26, "publisher": 26, "isrc": 15}
COLUMNS |= {"in": 13, "out": 13, "duration": 13, "use": 24, "status": 13}
# What a program wants besides. A workbook is for people, and leaves these out.
MEASURES = ("timebase", "start", "end", "start_time", "end_time", "song_id", "offset", "speed", "pitch", "confidence")
USES = [f"{place} {kind}" for place in ("Background", "Visual") for kind in ("instrumental", "vocal")]
USES += ["Opening theme", "Closing theme", "Logo"]
SHEET_NAME = "Cues at "  # and the timebase
UNIDENTIFIED = "Unidentified music"


def in_order(sheet: CueSheet) -> list[Cue | Stretch]:
    """All the music, whether it was identified or not."""
    music: list[Cue | Stretch] = [*sheet.cues, *sheet.unidentified]
    return sorted(music, key=lambda each: each.start)


def cue_rows(sheet: CueSheet) -> Iterator[dict[str, Any]]:
    timebase = Timebase.of(sheet.timecode, sheet.frame_rate)
    for number, music in enumerate(in_order(sheet), 1):
        first, last = timebase.frame_at(music.start), timebase.frame_at(music.end)
        row = music.model_dump(include=set(MEASURES)) | {"number": number, "timebase": timebase.name}
        row |= {"in": timebase.label(first), "out": timebase.label(last), "duration": timebase.label(last - first)}
        row |= {"start_time": clock_time(music.start), "end_time": clock_time(music.end)}
        if isinstance(music, Cue):
            status = "partial" if music.partial else "identified"
            yield row | music.song.model_dump(include=set(COLUMNS)) | {"song_id": music.song.id, "status": status}
        else:
            yield row | {"title": UNIDENTIFIED, "status": "unidentified"}


def cue_sheet_csv(sheet: CueSheet) -> bytes:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    return "".join(csv_lines([*COLUMNS, *MEASURES], cue_rows(sheet))).encode("utf-8-sig")


def cue_sheet_xlsx(sheet: CueSheet, name: str) -> bytes:
    """`name` is the production's, for the top of the printed page."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        timebase = Timebase.of(sheet.timecode, sheet.frame_rate).name
        page = workbook.add_worksheet(SHEET_NAME + timebase)
        # As text, a timecode or a title such as 1/2 stays what it is even when the cell is edited.
        text = {"num_format": "@", "text_wrap": True, "valign": "top"}
        plain, to_clear = workbook.add_format(text), workbook.add_format(text | {"bg_color": "#FFF2CC"})
        heading = workbook.add_format({"bold": True, "bottom": 1})
        for place, (column, width) in enumerate(COLUMNS.items()):
            page.set_column(place, place, width)
            page.write_string(0, place, column.upper() if column == "isrc" else column.title(), heading)
        rows = list(cue_rows(sheet))
        for row in rows:
            style = plain if row["status"] == "identified" else to_clear
            page.write_number(row["number"], 0, row["number"], style)
            for place, column in enumerate(list(COLUMNS)[1:], 1):
                write = page.write_string if row.get(column) else page.write_blank
                write(row["number"], place, row.get(column), style)
        use = list(COLUMNS).index("use")
        page.data_validation(1, use, len(rows) or 1, use, {"validate": "list", "source": USES, "show_error": False})
        page.freeze_panes(1, 0)
        page.repeat_rows(0)
        page.set_landscape()
        page.fit_to_pages(1, 0)
        page.set_header(f"&L{name[:100].replace('&', '&&')}&R{timebase}")
    return file.getvalue()

"""A scan's formats, by name. Each is a pure function of the answer of /v1/identify/scan."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from tonearm_shared.contract.identify import CueSheet
from tonearm_shared.exports.cue_sheet import cue_sheet_csv, cue_sheet_xlsx
from tonearm_shared.exports.tracklists import cue_file, tracklist
from tonearm_shared.tables.workbook import XLSX

ScanFormatName = Literal["csv", "xlsx", "cue", "tracklist"]
UNNAMED = "audio"


@dataclass(frozen=True)
class ScanFormat:
    suffix: str
    media_type: str
    write: Callable[[CueSheet, str], bytes]  # of a scan and its file's name


SCAN_FORMATS: dict[str, ScanFormat] = {
    "csv": ScanFormat(".csv", "text/csv", lambda sheet, _: cue_sheet_csv(sheet)),
    "xlsx": ScanFormat(".xlsx", XLSX, cue_sheet_xlsx),
    "cue": ScanFormat(".cue", "application/x-cue", lambda sheet, name: cue_file(sheet, name or UNNAMED)),
    "tracklist": ScanFormat(".txt", "text/plain", lambda sheet, _: tracklist(sheet)),
}


def with_clock(sheet: CueSheet, timecode: str | None, frame_rate: float | None) -> CueSheet:
    """Those that are given take the place of the scanned file's own."""
    given = {"timecode": timecode or sheet.timecode, "frame_rate": frame_rate or sheet.frame_rate}
    return sheet.model_copy(update=given)

"""What `hits` and `outliers` write: an answer for each row, followed by the user's other columns."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from tonearm.commands.output.destination import check_output, is_screen
from tonearm.commands.output.tables import Columns, kind_of, show_or_write_rows, write_json, write_rows
from tonearm.commands.output.terminal import counted, note
from tonearm.commands.session import check_input
from tonearm_shared.contract.hits import ranked_cells
from tonearm_shared.tables.answers import AnswerRows, Row
from tonearm_shared.tables.writing import OTHER_COLUMNS, flatten

RANK_COLUMNS = {
    **dict.fromkeys(("id", "title", "artist_name"), str),
    **dict.fromkeys(("rank", "low", "high", "probability"), float),
    **{"chart": str, "known_artist": bool, "reasons": str, "reason": str, "matched_artists": str},
}
RANK_ANSWERS = ("rank", "low", "high", "probability", "chart", "matched_artists", "reason")
OUTLIER_COLUMNS = {
    **{"id": str, "name": str, "title_live": bool, "live_probability": float, "outlier": bool},
    **{"quartile_outlier": bool, "quartile_outlier_probability": float, "reason": str, "basis": str},
}


def check_paths(table: Path, output: Path | None, as_json: bool) -> str:
    """The format to write, once nothing is wrong with either name."""
    check_input(table)
    check_output(output, [table])
    return kind_of(output, as_json)


def write_ranking(answer: AnswerRows, output: Path | None, kind: str, *, sort: bool) -> None:
    reasons: Counter[str | None] = Counter()
    tracks = _counting(sorted(answer.rows, key=_best_first) if sort else answer.rows, "reason", reasons)
    if kind != "json" and is_screen(output):
        rows = list(map(ranked_cells, tracks))
        shown = [name for name in RANK_ANSWERS if any(row[name] not in (None, "") for row in rows)]
        show_or_write_rows(output, kind, RANK_COLUMNS, rows, ["title", "artist_name", *shown])
    else:
        _write(output, kind, RANK_COLUMNS, AnswerRows(answer.model, tracks), ranked_cells)
    if count := reasons["out_of_market"]:
        note(
            f"No chart knows the artists of {counted(count, 'row')} (out_of_market). "
            "To rank them as new artists, add --model hot100 or --model zalo."
        )


def write_outliers(answer: AnswerRows, output: Path | None, kind: str) -> None:
    verdicts: Counter[bool | None] = Counter()
    tracks = _counting(answer.rows, "outlier", verdicts)
    if kind == "json" or not is_screen(output):
        _write(output, kind, OUTLIER_COLUMNS, AnswerRows(answer.model, tracks), dict)
    elif flagged := [track for track in tracks if track["outlier"]]:
        show_or_write_rows(output, kind, OUTLIER_COLUMNS, flagged, ["name", "title_live", "live_probability", "id"])
    rest = f" {verdicts[None]:,} could not be judged, for want of a title or features." if verdicts[None] else ""
    note(f"{counted(verdicts[True], 'outlier')} in {counted(verdicts.total(), 'track')}.{rest}")


def _write(output: Path | None, kind: str, columns: Columns, answer: AnswerRows, cells: Callable[[Row], Row]) -> None:
    if kind == "json":
        write_json(output, {"tracks": list(answer.rows), "model": answer.model.model_dump()})
        return
    first = next(answer.rows, None)
    others = dict.fromkeys((first and first.get(OTHER_COLUMNS)) or (), str)
    rows = map(cells, chain([first] if first else [], answer.rows))
    write_rows(output, kind, {**columns, **others}, map(flatten, rows))


def _counting(rows: Iterable[Row], name: str, counts: Counter[Any]) -> Iterator[Row]:
    for row in rows:
        counts[row[name]] += 1
        yield row


def _best_first(track: Row) -> float:
    if track["probability"] is not None:
        return -float(track["probability"])
    return math.inf if track["rank"] is None else float(track["rank"])

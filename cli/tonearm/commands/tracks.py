"""`tonearm hits` and `tonearm outliers`, which read a table of tracks."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tonearm.commands.options import Json, TableOutput, Url

PANEL = "Analysis"
RANK_COLUMNS = {
    **dict.fromkeys(("id", "title", "artist_name"), str),
    **dict.fromkeys(("rank", "low", "high", "probability"), float),
    **{"chart": str, "known_artist": bool, "reasons": str, "reason": str},
}
OUTLIER_COLUMNS = {
    **{"id": str, "name": str, "title_live": bool, "live_probability": float, "outlier": bool},
    **{"quartile_outlier": bool, "quartile_outlier_probability": float, "reason": str},
}

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def hits(
    table: Annotated[Path, typer.Argument(help="CSV or JSON of releases, with at least title and artist_name.")],
    output: TableOutput = None,
    as_json: Json = False,
    model: Annotated[str | None, typer.Option(help="One chart for every row: zalo, hot100 or your own.")] = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read 01/02/2024.")] = None,
    url: Url = None,
) -> None:
    """Predict each release's chart rank, with an 80% interval and the main reasons."""
    from tonearm.commands.output.destination import check_output
    from tonearm.commands.output.tables import kind_of, show_or_write_rows, write_json
    from tonearm.commands.session import check_input, connected

    check_input(table)
    check_output(output, [table])
    kind = kind_of(output, as_json)
    with connected(url, ["hits"]) as client:
        ranking = client.rank(table, model=model, date_order=date_order)
    if kind == "json":
        write_json(output, ranking.model_dump(mode="json"))
        return
    rows = [
        track.model_dump() | {"reasons": "; ".join(f"{each.feature} {each.effect:+.2f}" for each in track.reasons)}
        for track in ranking.tracks
    ]
    answers = ("rank", "low", "high", "probability", "chart", "reason")
    shown = ["title", "artist_name", *(name for name in answers if any(row[name] is not None for row in rows))]
    show_or_write_rows(output, kind, RANK_COLUMNS, rows, shown)


@app.command(rich_help_panel=PANEL)
def outliers(
    table: Annotated[Path, typer.Argument(help="CSV or JSON of Spotify's audio features, as Exportify saves them.")],
    output: TableOutput = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """Find unmarked live tracks, and wrongly marked ones. A terminal shows just those, and a file gets every row."""
    from tonearm.commands.output.destination import check_output, is_screen
    from tonearm.commands.output.tables import kind_of, show_or_write_rows, write_json
    from tonearm.commands.output.terminal import counted, note
    from tonearm.commands.session import check_input, connected

    check_input(table)
    check_output(output, [table])
    kind = kind_of(output, as_json)
    with connected(url, ["liveness"]) as client:
        answer = client.outliers(table)
    flagged = [track for track in answer.tracks if track.outlier]
    if kind == "json":
        write_json(output, answer.model_dump(mode="json"))
    elif flagged or not is_screen(output):
        rows = (track.model_dump() for track in (flagged if is_screen(output) else answer.tracks))
        show_or_write_rows(output, kind, OUTLIER_COLUMNS, rows, ["name", "title_live", "live_probability", "id"])
    unjudged = sum(track.outlier is None for track in answer.tracks)
    rest = f" {unjudged:,} could not be judged, for want of a title or features." if unjudged else ""
    note(f"{counted(len(flagged), 'outlier')} in {counted(len(answer.tracks), 'track')}.{rest}")

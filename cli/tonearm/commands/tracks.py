"""`tonearm hits` and `tonearm outliers`, which read a table of tracks."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tonearm.commands.options import Encoding, Json, TableOutput, Url

PANEL = "Analysis"

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def hits(
    table: Annotated[Path, typer.Argument(help="CSV, .xlsx or .json of releases, with title and artist_name.")],
    output: TableOutput = None,
    as_json: Json = False,
    model: Annotated[str | None, typer.Option(help="One chart for every row: zalo, hot100 or your own.")] = None,
    sort: Annotated[bool, typer.Option("--sort", help="The best rank first, in place of the table's order.")] = False,
    date_order: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read 01/02/2024.")] = None,
    encoding: Encoding = None,
    url: Url = None,
) -> None:
    """Predict each release's chart rank, with an 80% interval and the main reasons."""
    from tonearm.commands.output.tracks import check_paths, write_ranking
    from tonearm.commands.session import connected
    from tonearm_shared.settings import Settings

    kind = check_paths(table, output, as_json)
    if url or "hits" in (settings := Settings()).service_urls:
        with connected(url, ["hits"]) as client:
            answer = client.answer_rows("/v1/hits/rank", table, encoding=encoding, model=model, date_order=date_order)
    else:
        from tonearm.runtime.ranking import rank_file

        answer = rank_file(table, settings, encoding=encoding, model=model, date_order=date_order)
    write_ranking(answer, output, kind, sort=sort)


@app.command(rich_help_panel=PANEL)
def outliers(
    table: Annotated[Path, typer.Argument(help="Audio features from Spotify, Exportify or `tonearm analyze`.")],
    output: TableOutput = None,
    as_json: Json = False,
    encoding: Encoding = None,
    url: Url = None,
) -> None:
    """Find unmarked live tracks, and wrongly marked ones. A terminal shows just those, and a file gets every row."""
    from tonearm.commands.output.tracks import check_paths, write_outliers
    from tonearm.commands.session import connected

    kind = check_paths(table, output, as_json)
    with connected(url, ["liveness"]) as client:
        answer = client.answer_rows("/v1/liveness/outliers", table, encoding=encoding)
    write_outliers(answer, output, kind)

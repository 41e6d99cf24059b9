"""`beet tonearm`: Tonearm's answers as fields to query, such as `beet ls tonearm_tempo:90..110`."""

import os
from collections.abc import Sequence
from optparse import Values
from pathlib import Path
from typing import Any, ClassVar

from beets import ui
from beets.dbcore import types
from beets.library import Item, Library
from beets.plugins import BeetsPlugin

from tonearm_shared.contract.genre import FEATURES

PREFIX = "tonearm_"
ANSWERS = ("genre", "features", "segments", "liveness")
# Each field, and its column in the table of `tonearm analyze`.
COLUMNS = {
    **{name: name for name in ("genre", "subgenre", "style", "mood", "key", "camelot", "tempo", "loudness", *FEATURES)},
    "live": "likely_live",
}


class TonearmPlugin(BeetsPlugin):
    item_types: ClassVar[dict[str, types.Type[Any, Any]]] = {
        **{PREFIX + name: types.Float(2) for name in ("tempo", "loudness", *FEATURES)},
        f"{PREFIX}live": types.BOOLEAN,
    }

    def __init__(self) -> None:
        super().__init__()
        self.config.add({"url": os.environ.get("TONEARM_URL", ""), "api_key": os.environ.get("TONEARM_API_KEY", "")})
        self.config["api_key"].redact = True

    def commands(self) -> list[ui.Subcommand]:
        command = ui.Subcommand("tonearm", help="store genre, mood, tempo, key and more from Tonearm as fields")
        command.func = self._run
        return [command]

    def _run(self, library: Library, _: Values, query: list[str]) -> None:
        from tonearm import ApiError
        from tonearm.errors import CommandError

        try:
            self._analyse(list(library.items(query)))
        except (ApiError, CommandError) as error:
            raise ui.UserError(str(error)) from error  # type: ignore[attr-defined]

    def _analyse(self, items: Sequence[Item]) -> None:
        """The command's ledger remembers what is done, so a second run analyses only what is new."""
        from tonearm import Client
        from tonearm.commands.output.rows import flat_row
        from tonearm.commands.session import default_jobs
        from tonearm.library.analysing import Analyser, services_for
        from tonearm.library.batch import side_by_side
        from tonearm.library.ledger import open_ledger
        from tonearm_shared.logs import configure_logs
        from tonearm_shared.settings import Settings

        url, key = self.config["url"].as_str(), str(self.config["api_key"].get())
        paths = [Path(os.fsdecode(item.path)) for item in items]
        configure_logs("error")
        with (
            open_ledger(Settings().home) as ledger,
            Client(url, key) if url else Client.local(services_for(ledger, paths, ANSWERS)) as client,
            side_by_side(
                Analyser(client, ledger, ANSWERS).analyse, paths, default_jobs(url), lambda _: None
            ) as outcomes,
        ):
            for item, outcome in zip(items, outcomes, strict=True):
                if outcome.error:
                    self._log.error("{}: {}", item, outcome.error)
                else:
                    self._store(item, flat_row(None, outcome))

    def _store(self, item: Item, row: dict[str, Any]) -> None:
        """A value that is not known is left out, as beets would take it for 0."""
        for name, column in COLUMNS.items():
            if row.get(column) is not None:
                item[PREFIX + name] = row[column]
            elif PREFIX + name in item:
                del item[PREFIX + name]
        item.store()
        self._log.info("{}", item)

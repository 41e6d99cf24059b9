"""What a command line says of tracks: filters, and single tracks."""

import re
from collections.abc import Iterable
from pathlib import Path

from tonearm.client import Client
from tonearm.errors import CommandError
from tonearm.library.collecting import location
from tonearm.library.files import path_text
from tonearm.library.ledger import open_ledger
from tonearm_shared.contract.tracks import NUMBERS, Track
from tonearm_shared.settings import Settings

TERM = re.compile(r"([a-z_0-9]+)=(.*)", re.DOTALL)
OPTIONS = ("format", "name", "sort", "limit", "order", "mix", "like")


def filters_of(terms: Iterable[str] | None) -> dict[str, str]:
    """`genre=rock` stays as it is, `tempo=90..110` gives two bounds, and other words are searched for."""
    filters: dict[str, str] = {}
    for term in terms or ():
        name, value = found.groups() if (found := TERM.fullmatch(term)) else ("q", term)
        if name in OPTIONS:
            raise CommandError(f"{name} is not a filter. Write --{name}.")
        if name in NUMBERS:
            filters |= zip((f"min_{name}", f"max_{name}"), _range(name, value), strict=True)
        elif name == "folder":
            filters[name] = location(Path(value).expanduser())
        else:
            filters[name] = f"{filters[name]}{' ' if name == 'q' else ','}{value}" if name in filters else value
    return filters


def _range(name: str, text: str) -> tuple[str, str]:
    low, dots, high = text.partition("..")
    if not dots and name not in ("year", "beats_per_bar"):  # any other would hardly ever be equal
        raise CommandError(f"Give {name} a range, as in {name}=LOW..HIGH, {name}=LOW.. or {name}=..HIGH.")
    return (low, high) if dots else (text, text)


def named_track(client: Client, name: Path) -> Track | None:
    """By its id, its file's content, or the path that its file had."""
    if name.is_file():
        with open_ledger(Settings().home) as ledger:
            return client.library.find(ledger.digest(name))
    if re.fullmatch("[0-9]{1,18}", str(name)):
        return client.library.track(int(str(name)))
    for track in client.library.tracks(folder=location(name), limit=1):
        if location(name) in track.paths:
            return track
    raise CommandError(f"{path_text(name)} is neither a file nor a track's id.")


def stored_track(client: Client, name: Path) -> Track:
    if track := named_track(client, name):
        return track
    raise CommandError(f"{path_text(name)} is not in the library. `tonearm library add` puts it there.")

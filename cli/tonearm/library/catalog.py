"""Filling and searching the catalog through a client."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tonearm.client import ApiError, Client
from tonearm.errors import CommandError
from tonearm.library.batch import Outcome
from tonearm.library.files import path_text
from tonearm.library.ledger import Ledger
from tonearm_identify.catalog.wikidata import ENDPOINT, WikidataError, wikidata_rows
from tonearm_shared.contract.catalog import Imported, Song
from tonearm_shared.problems import InvalidInput
from tonearm_shared.samples import SAMPLES, catalog_csv

WIKIDATA_BATCH_ROWS = 500
NAMELESS = re.compile(r"(?:track|audio|untitled|unknown|[\W\d_])*", re.IGNORECASE)


def file_titles(files: Sequence[Path]) -> dict[Path, str]:
    """Each file's name. Songs of one title become one, so a name such as `01 Track 01` gets its folders too."""
    uses = Counter(path.stem.casefold() for path in files)

    def title(path: Path) -> str:
        vague = uses[path.stem.casefold()] > 1 or NAMELESS.fullmatch(path.stem)
        return f"{path.stem} (from {'/'.join(path.absolute().parts[-3:-1])})" if vague else path.stem

    return {path: path_text(title(path)) for path in files}


@dataclass(frozen=True)
class Enroller:
    """The catalog itself is the record of what is done, so a song that was deleted from it is enrolled again."""

    client: Client
    ledger: Ledger
    file_titles: Mapping[Path, str]
    title: str | None = None
    artist: str | None = None

    def enrol(self, path: Path) -> Outcome[Song]:
        """With no title given or tagged, the file's name is the title."""
        if known := next(self.client.songs(sha256=self.ledger.digest(path)), None):
            return Outcome(path, known, skipped=True)
        try:
            song, is_new = self.client.enrol(path, title=self.title, artist=self.artist)
        except ApiError as error:
            if self.title or error.code != InvalidInput.code:
                raise
            song, is_new = self.client.enrol(path, title=self.file_titles[path], artist=self.artist)
        return Outcome(path, song, skipped=not is_new)


def import_samples(client: Client) -> list[Path]:
    """Add the samples' films, and return their files."""
    client.import_catalog(catalog_csv().encode())
    return [sample.path for sample in SAMPLES.values()]


def import_wikidata(client: Client, contact: str, endpoint: str | None) -> Imported:
    """In batches, so that a failure late in a long run keeps what came before."""
    rows = wikidata_rows(contact, endpoint=endpoint or ENDPOINT)
    totals = Counter({name: 0 for name, field in Imported.model_fields.items() if field.annotation is int})
    try:
        while batch := list(islice(rows, WIKIDATA_BATCH_ROWS)):
            totals.update(client.import_catalog(batch).model_dump(include=set(totals)))
    except WikidataError as error:
        raise CommandError(f"{error} {totals['rows']:,} rows were imported before that.") from error
    return Imported.model_validate(totals)


def matching_songs(client: Client, words: str, enrolled_only: bool) -> Iterator[Song]:
    """Those that match by title or artist, then those of the films that match."""
    seen = set()
    for song in client.songs(words, enrolled=enrolled_only or None):
        seen.add(song.id)
        yield song
    for film in client.movies(words) if words else []:
        for song in (client.song(each.id) for each in film.songs if each.id not in seen):
            seen.add(song.id)
            if song.recordings or not enrolled_only:
                yield song

"""Filling the catalog through a client."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tonearm.client import ApiError, Client
from tonearm.errors import CommandError
from tonearm.library.batch import Outcome
from tonearm.library.files import path_text
from tonearm.library.ledger import Ledger
from tonearm.library.replacing import replacing
from tonearm.library.wikidata import Wikidata, WikidataError
from tonearm_shared.contract.catalog import Imported, Song
from tonearm_shared.problems import InvalidInput
from tonearm_shared.samples import SAMPLES, catalog_csv

NAMELESS = re.compile(r"(?:track|audio|untitled|unknown|[\W\d_])*", re.IGNORECASE)


def file_titles(files: Sequence[Path]) -> dict[Path, str]:
    """Each file's name. One that tells no song from another, such as `01 Track 01`, gets its folders too."""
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
    refresh: bool = False  # send known files too, so that their songs gain the details in their tags

    def enrol(self, path: Path) -> Outcome[Song]:
        """With no title given or tagged, the file's name is the title."""
        known = next(self.client.songs(sha256=self.ledger.digest(path)), None)
        if known and not (self.title or self.artist or self.refresh):
            return Outcome(path, known, skipped=True)
        try:
            song, is_new = self.client.enrol(path, title=self.title, artist=self.artist)
        except ApiError as error:
            if self.title or error.code != InvalidInput.code:
                raise
            title = known.title if known else self.file_titles[path]
            song, is_new = self.client.enrol(path, title=title, artist=self.artist)
        return Outcome(path, song, skipped=not is_new)


def import_samples(client: Client) -> list[Path]:
    """Add the samples' films, and return their files."""
    client.import_catalog(catalog_csv().encode())
    return [sample.path for sample in SAMPLES.values()]


def bookmark_path(home: Path, endpoint: str, url: str | None) -> Path:
    """The file that says how many of an endpoint's films a catalog has, while their import is unfinished."""
    return home / f"wikidata-{hashlib.sha256(repr((endpoint, url)).encode()).hexdigest()[:12]}.offset"


def import_wikidata(
    client: Client, contact: str, endpoint: str, bookmark: Path, tell: Callable[[str], None]
) -> Imported:
    """Each page is stored as it comes, and the next run goes on after the last."""
    report, offset = Imported(), int(bookmark.read_text()) if bookmark.exists() else 0
    if offset:
        tell(f"Going on after the first {offset:,} films. Pass --restart to begin again.")
    bookmark.parent.mkdir(parents=True, exist_ok=True)
    try:
        for rows, films in Wikidata(contact, endpoint).pages(offset):
            if rows:
                report += client.import_catalog(rows)
            with replacing(bookmark) as draft:
                draft.write(b"%d" % films)
    except WikidataError as error:
        kept = f" The {report.rows:,} rows before that are kept. Run the same command to go on."
        raise CommandError(f"{error}{kept if bookmark.exists() else ''}") from error
    bookmark.unlink()
    return report

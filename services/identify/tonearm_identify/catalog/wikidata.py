"""Films' soundtracks and theme songs from the Wikidata Query Service, as catalog rows.

The service allows each client 60 s of query time a minute, ends a query after 60 s, asks for one
request at a time and a User-Agent with a contact, and bans clients that ignore `Retry-After`.
"""

import re
import time
from collections.abc import Callable, Iterator
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from itertools import count

import httpx

from tonearm_shared.contract.catalog import FIRST_YEAR, LAST_YEAR, MAX_NAME_CHARACTERS

ENDPOINT = "https://query.wikidata.org/sparql"
PAGE_FILMS = 200
TIMEOUT_SECONDS = 70
PAUSE_SECONDS = 1.0
RETRY_SECONDS = 60.0  # what the service's operators ask for when there is no Retry-After
ATTEMPTS = 5
ITEM = re.compile(r"Q\d+")

# P406 soundtrack release, P942 theme music, P31/P279* a kind of Q11424 film.
FILMS = """SELECT DISTINCT ?film WHERE {{
  ?film wdt:P406|wdt:P942 [] .
  FILTER EXISTS {{ ?film wdt:P31/wdt:P279* wd:Q11424 }}
}} ORDER BY ?film LIMIT {limit} OFFSET {offset}"""
# P658 tracklist, P175 performer, P577 publication date, P57 director.
SONGS = """SELECT ?film ?filmLabel ?song ?songLabel ?artistLabel ?directorLabel ?year WHERE {{
  VALUES ?film {{ {films} }}
  ?film (wdt:P406/wdt:P658)|wdt:P942 ?song .
  OPTIONAL {{ ?song wdt:P175 ?artist }}
  OPTIONAL {{ ?film wdt:P57 ?director }}
  OPTIONAL {{ ?film wdt:P577 ?date . BIND(YEAR(?date) AS ?year) }}
  SERVICE wikibase:label {{ bd:serviceParam wikibase:language "en,mul" }}
}}"""

Answer = dict[str, str]
Row = dict[str, str | int | None]


class WikidataError(Exception):
    """The service refused, or did not answer after several tries."""


def wikidata_rows(
    contact: str,
    *,
    endpoint: str = ENDPOINT,
    page_films: int = PAGE_FILMS,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[Row]:
    """Yield `song, artist, film, year, director` rows. `contact` is the user's e-mail or URL."""
    if not (contact.strip() and contact.isascii() and contact.isprintable()):
        raise WikidataError("Wikidata asks for a contact: give an e-mail address or URL in ASCII.")
    headers = {
        "User-Agent": f"Tonearm/{version('tonearm')} ({contact}) httpx/{httpx.__version__}",
        "Accept": "application/sparql-results+json",
    }
    with httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS) as client:
        for offset in count(0, page_films):
            page = _ask(client, endpoint, FILMS.format(limit=page_films, offset=offset), sleep)
            items = (answer["film"].rpartition("/")[2] for answer in page)
            if films := " ".join(f"wd:{item}" for item in items if ITEM.fullmatch(item)):
                yield from _rows(_ask(client, endpoint, SONGS.format(films=films), sleep))
            if len(page) < page_films:
                return


def _ask(client: httpx.Client, endpoint: str, query: str, sleep: Callable[[float], None]) -> list[Answer]:
    for attempt in range(1, ATTEMPTS + 1):
        wait = RETRY_SECONDS
        try:
            reply = client.post(endpoint, data={"query": query})
            if reply.is_success:
                found = reply.json()["results"]["bindings"]
                sleep(PAUSE_SECONDS)
                return [{name: cell["value"] for name, cell in row.items()} for row in found]
            cause = f"status {reply.status_code}"
            if not reply.is_server_error and reply.status_code != httpx.codes.TOO_MANY_REQUESTS:
                raise WikidataError(f"Wikidata refused the query with {cause}.")
            wait = _retry_seconds(reply.headers.get("Retry-After"))
        except (httpx.TransportError, ValueError, KeyError) as error:
            # A query that runs out of time while it streams ends as a 200 with broken JSON.
            cause = f"{type(error).__name__}: {error}"
        if attempt < ATTEMPTS:
            sleep(wait)
    raise WikidataError(f"Wikidata gave no answer in {ATTEMPTS} tries ({cause}). Try again later.")


def _retry_seconds(header: str | None) -> float:
    if header is None:
        return RETRY_SECONDS
    if header.isdigit():
        return float(header)
    return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())


def _rows(answers: list[Answer]) -> Iterator[Row]:
    """One row for each song and film, where the query gives one for each date and person."""
    groups: dict[tuple[str, str], list[Answer]] = {}
    for answer in answers:
        groups.setdefault((answer["film"], answer["song"]), []).append(answer)
    for group in groups.values():
        song, film = _labels(group, "songLabel"), _labels(group, "filmLabel")
        years = [int(answer["year"]) for answer in group if "year" in answer]
        if song and film:
            yield {
                "song": song,
                "artist": _labels(group, "artistLabel"),
                "film": film,
                "year": min((y for y in years if FIRST_YEAR <= y <= LAST_YEAR), default=None),
                "director": _labels(group, "directorLabel"),
            }


def _labels(group: list[Answer], name: str) -> str:
    """An item with no label is answered by its id, and an unknown value by a URL."""
    found = {answer[name] for answer in group if name in answer}
    real = (text for text in found if not ITEM.fullmatch(text) and not text.startswith("http://"))
    return ", ".join(sorted(real))[:MAX_NAME_CHARACTERS]

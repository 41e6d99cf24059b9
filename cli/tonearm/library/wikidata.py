"""Films' soundtracks and theme songs from the Wikidata Query Service, as catalog rows.

The service allows each client 60 s of query time a minute, ends a query after 60 s, asks for one
request at a time and a User-Agent with a contact, and bans clients that ignore `Retry-After`.
"""

import re
import time
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version

import httpx
import stamina

from tonearm_shared.contract.catalog import FIRST_YEAR, LAST_YEAR, MAX_NAME_CHARACTERS

ENDPOINT = "https://query.wikidata.org/sparql"
PAGE_FILMS = 200
ATTEMPTS = 8  # enough to halve a page down to one film
GROW_AFTER_PAGES = 5
MAX_REDIRECTS = 5
TIMEOUT_SECONDS = 70
PAUSE_SECONDS = 1.0
THROTTLED_SECONDS = 60.0  # what the service's operators ask for when there is no Retry-After
TIMED_OUT = (httpx.codes.REQUEST_TIMEOUT, httpx.codes.INTERNAL_SERVER_ERROR, httpx.codes.GATEWAY_TIMEOUT)
ITEM = re.compile(r"Q\d+")

# Plain SPARQL 1.1, with no prefix or label service that only today's query service has.
PREFIXES = """PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
"""
# P406 soundtrack release, P942 theme music, P31/P279* a kind of Q11424 film.
FILMS = """SELECT DISTINCT ?film WHERE {{
  ?film wdt:P406|wdt:P942 [] .
  FILTER EXISTS {{ ?film wdt:P31/wdt:P279* wd:Q11424 }}
}} ORDER BY ?film LIMIT {limit} OFFSET {offset}"""
LABEL = """OPTIONAL {{ ?{0} rdfs:label ?{0}En FILTER(LANG(?{0}En) = "en") }}
  OPTIONAL {{ ?{0} rdfs:label ?{0}Mul FILTER(LANG(?{0}Mul) = "mul") }}
  BIND(COALESCE(?{0}En, ?{0}Mul) AS ?{0}Label)"""
LABELS = {name: LABEL.format(name) for name in ("film", "song", "artist", "director")}
# P658 tracklist, P175 performer, P577 publication date, P57 director.
SONGS = """SELECT ?film ?filmLabel ?song ?songLabel ?artistLabel ?directorLabel ?year WHERE {{
  VALUES ?film {{ {films} }}
  ?film (wdt:P406/wdt:P658)|wdt:P942 ?song .
  {film}
  {song}
  OPTIONAL {{ ?song wdt:P175 ?artist . {artist} }}
  OPTIONAL {{ ?film wdt:P57 ?director . {director} }}
  OPTIONAL {{ ?film wdt:P577 ?date . BIND(YEAR(?date) AS ?year) }}
}}"""

Answer = dict[str, str]
Row = dict[str, str | int | None]


class WikidataError(Exception):
    """The service refused, or did not answer after several tries."""


class NoAnswer(Exception):
    """Worth another try, after `wait` seconds if the service has said how long."""

    def __init__(self, cause: str, *, timed_out: bool = False, wait: float | None = None) -> None:
        super().__init__(cause)
        self.timed_out, self.wait = timed_out, wait


class Wikidata:
    """`contact` is the user's e-mail address or URL."""

    def __init__(self, contact: str, endpoint: str = ENDPOINT, page_films: int = PAGE_FILMS) -> None:
        if not (contact.strip() and contact.isascii() and contact.isprintable()):
            raise WikidataError("Wikidata asks for a contact: give an e-mail address or URL in ASCII.")
        self._headers = {
            "User-Agent": f"Tonearm/{version('tonearm')} ({contact}) httpx/{httpx.__version__}",
            "Accept": "application/sparql-results+json",
        }
        self._endpoint, self._full_page = endpoint, page_films
        self._page_films, self._good_pages = page_films, 0

    def pages(self, offset: int = 0) -> Iterator[tuple[list[Row], int]]:
        """Each page's rows of `song, artist, film, year, director`, and the offset from which to go on after it."""
        with httpx.Client(headers=self._headers, timeout=TIMEOUT_SECONDS) as client:
            while True:
                rows, films = self._retried_page(client, offset)
                yield rows, (offset := offset + films)
                if films < self._page_films:
                    return
                self._good_pages += 1
                if self._good_pages % GROW_AFTER_PAGES == 0:
                    self._page_films = min(self._full_page, 2 * self._page_films)

    def _retried_page(self, client: httpx.Client, offset: int) -> tuple[list[Row], int]:
        retrying = stamina.RetryingCaller(ATTEMPTS, timeout=None, wait_initial=2.0, wait_max=THROTTLED_SECONDS)
        try:
            return retrying(self._back_off, self._page, client, offset)
        except NoAnswer as error:
            raise WikidataError(f"Wikidata gave no answer in {ATTEMPTS} tries ({error}).") from error

    def _back_off(self, error: BaseException) -> bool | float:
        if not isinstance(error, NoAnswer):
            return False
        if error.timed_out:
            self._page_films, self._good_pages = max(1, self._page_films // 2), 0
        return error.wait or True

    def _page(self, client: httpx.Client, offset: int) -> tuple[list[Row], int]:
        page = self._ask(client, FILMS.format(limit=self._page_films, offset=offset))
        items = (answer["film"].rpartition("/")[2] for answer in page)
        films = " ".join(f"wd:{item}" for item in items if ITEM.fullmatch(item))
        return list(_rows(self._ask(client, SONGS.format(films=films, **LABELS)) if films else [])), len(page)

    def _ask(self, client: httpx.Client, query: str) -> list[Answer]:
        try:
            reply = self._post(client, PREFIXES + query)
            status, wait = reply.status_code, _retry_seconds(reply)
            if reply.is_server_error or status in (*TIMED_OUT, httpx.codes.TOO_MANY_REQUESTS):
                raise NoAnswer(f"status {status}", timed_out=status in TIMED_OUT, wait=wait)
            if not reply.is_success:
                raise WikidataError(f"Wikidata refused the query with status {status}.")
            found = [{name: cell["value"] for name, cell in row.items()} for row in reply.json()["results"]["bindings"]]
        except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
            raise WikidataError(f"The endpoint is not an address like {ENDPOINT}.") from error
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise NoAnswer(f"it cannot be reached: {error}") from error
        except (httpx.RequestError, ValueError, KeyError, TypeError) as error:
            # A query that runs out of time while it streams ends as a 200 with broken JSON.
            raise NoAnswer(f"{type(error).__name__}: {error}", timed_out=True) from error
        time.sleep(PAUSE_SECONDS)
        return found

    def _post(self, client: httpx.Client, query: str) -> httpx.Response:
        """Left to follow a 301 or 302, httpx would send a GET without the query."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = client.post(self._endpoint, data={"query": query})
            if reply.next_request is None:
                return reply
            self._endpoint = str(reply.next_request.url)
        raise WikidataError(f"The endpoint redirects more than {MAX_REDIRECTS} times.")


def _retry_seconds(reply: httpx.Response) -> float | None:
    header = reply.headers.get("Retry-After", "")
    if header.isdecimal():
        return float(header)
    if date := parsedate_tz(header):
        return max(0.0, mktime_tz(date) - time.time())
    return THROTTLED_SECONDS if reply.status_code == httpx.codes.TOO_MANY_REQUESTS else None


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
    """As many whole names as the catalog takes."""
    text = ", ".join(sorted({answer[name] for answer in group if name in answer}))
    return text if len(text) <= MAX_NAME_CHARACTERS else text[:MAX_NAME_CHARACTERS].rsplit(", ", 1)[0]

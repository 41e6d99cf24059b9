"""The client."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

import httpx
from pydantic_core import from_json

from tonearm.client.calls import Audio, Calls, given
from tonearm.client.connection import ApiError, Connection
from tonearm.client.tables import Table
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.catalog import CatalogSummary, Enrolment, Imported, MovieWithSongs, Page, Song
from tonearm_shared.contract.common import ModelRef
from tonearm_shared.contract.genre import FeaturesResult
from tonearm_shared.contract.hits import Ranking
from tonearm_shared.contract.identify import CueSheet, Identification
from tonearm_shared.contract.liveness import LivenessOutliers
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.models.cards import Card, ModelList
from tonearm_shared.settings import HOUR_SECONDS, Settings
from tonearm_shared.tables import DateOrder
from tonearm_shared.tables.answers import AnswerRows

if TYPE_CHECKING:
    from tonearm.client.library import Library

DEFAULT_URL = "http://127.0.0.1:8000"
PATIENCE_SECONDS = 300


class Client(Calls):
    """Safe to share between threads. Every failure but a file that cannot be opened is an `ApiError`.

    `timeout` is the longest wait for one answer, and `patience` how long a busy server is asked again, in seconds.
    """

    def __init__(
        self,
        url: str = DEFAULT_URL,
        api_key: str | None = None,
        *,
        timeout: float = HOUR_SECONDS,
        patience: float = PATIENCE_SECONDS,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        super().__init__(Connection(url, api_key, timeout, patience, transport))

    @classmethod
    @contextmanager
    def local(cls, services: Iterable[str] = SERVICES, settings: Settings | None = None) -> Iterator[Self]:
        """A client that needs no server: `services` run in this process while the block does."""
        from tonearm.runtime.local import local_transport

        with (
            local_transport(settings or Settings(), services) as transport,
            cls("http://localhost", transport=transport) as client,
        ):
            yield client

    @property
    def library(self) -> "Library":
        """The tracks that the server keeps."""
        from tonearm.client.library import Library

        return Library(self._connection)

    def analyze(
        self, audio: Audio, *, include: Iterable[str] = (), title: str | None = None, artist: str | None = None
    ) -> Analysis:
        """Ask the services in `include`, or all. `title` and `artist` take the place of the file's tags."""
        params = {"include": include if isinstance(include, str) else ",".join(include)}
        return self._parse(Analysis, self._upload("/v1/analyze", audio, params, title=title, artist=artist))

    def features(self, audio: Audio) -> FeaturesResult:
        """Danceability, energy, valence and the rest on Spotify's scales, and moods."""
        return self._parse(FeaturesResult, self._upload("/v1/features", audio))

    def identify(self, audio: Audio) -> Identification:
        """The enrolled song that a clip comes from, with its films."""
        return self._parse(Identification, self._upload("/v1/identify", audio))

    def scan(self, audio: Audio) -> CueSheet:
        """Every enrolled song in a long recording."""
        return self._parse(CueSheet, self._upload("/v1/identify/scan", audio))

    def enrol(self, audio: Audio, *, title: str | None = None, artist: str | None = None) -> tuple[Enrolment, bool]:
        """The recording's song, and whether the recording is new to the catalog."""
        response = self._upload("/v1/songs", audio, title=title, artist=artist)
        return self._parse(Enrolment, response), response.status_code == httpx.codes.CREATED

    def song(self, song_id: int) -> Song:
        return self._get(Song, f"/v1/songs/{song_id:d}")

    def change_song(self, song_id: int, **fields: str | None) -> Song:
        """Set any of `title`, `artist`, `composer`, `publisher`, `album` and `isrc`."""
        return self._parse(Song, self._connection.send("PATCH", f"/v1/songs/{song_id:d}", json=given(**fields)))

    def split_song(
        self,
        song_id: int,
        *,
        recordings: Iterable[int] = (),
        movies: Iterable[int] = (),
        title: str | None = None,
        artist: str | None = None,
    ) -> list[Song]:
        """The old song, then the new. With no ids of recordings or films, each different sound becomes a song."""
        body = given(recordings=list(recordings), movies=list(movies), title=title, artist=artist)
        return self._parse(Page[Song], self._connection.send("POST", f"/v1/songs/{song_id:d}/split", json=body)).items

    def merge_songs(self, song_id: int, others: Iterable[int]) -> Song:
        """Make other songs part of this one."""
        body = {"songs": list(others)}
        return self._parse(Song, self._connection.send("POST", f"/v1/songs/{song_id:d}/merge", json=body))

    def songs(self, words: str = "", *, enrolled: bool | None = None, sha256: str | None = None) -> Iterator[Song]:
        """Search by title, artist or film, or by an enrolled file's digest. Pages are fetched as they are reached."""
        return self._pages(Page[Song], "/v1/songs", given(q=words, enrolled=enrolled, sha256=sha256))

    def movies(self, words: str = "") -> Iterator[MovieWithSongs]:
        return self._pages(Page[MovieWithSongs], "/v1/movies", given(q=words))

    def catalog(self) -> CatalogSummary:
        """The catalog's size and revision."""
        return self._get(CatalogSummary, "/v1/catalog")

    def import_catalog(self, table: Table, *, encoding: str | None = None) -> Imported:
        """Add rows of `song, artist, film, year, director, poster_url`: all of them, or none if one is bad."""
        return self._post_table(Imported, "/v1/catalog/import", table, encoding)

    def export_catalog(self) -> str:
        """The CSV that `import_catalog` reads."""
        return "".join(self.stream_catalog())

    def stream_catalog(self) -> Iterator[str]:
        """The same text, in pieces as they arrive."""
        pieces = self._connection.stream_text("/v1/catalog/export")
        yield next(pieces, "").removeprefix("\N{BYTE ORDER MARK}")
        yield from pieces

    def rank(
        self,
        table: Table,
        *,
        model: str | None = None,
        date_order: DateOrder | None = None,
        encoding: str | None = None,
    ) -> Ranking:
        """Predict the chart rank of releases, each with at least a `title` and an `artist_name`."""
        return self._post_table(Ranking, "/v1/hits/rank", table, encoding, model=model, date_order=date_order)

    def outliers(self, table: Table, *, encoding: str | None = None) -> LivenessOutliers:
        """Find the tracks whose Spotify audio features disagree with their title about being live."""
        return self._post_table(LivenessOutliers, "/v1/liveness/outliers", table, encoding)

    def answer_rows(self, route: str, table: Table, *, encoding: str | None = None, **params: str | None) -> AnswerRows:
        """The answer of `rank`'s or `outliers`' route for a large table: plain rows, each with its `other_columns`."""
        response = self._send_table(route, table, encoding, "application/x-ndjson", keep_columns="true", **params)
        if "x-model" not in response.headers:
            raise ApiError("not_tonearm", "The server does not answer as this release of Tonearm does. Upgrade it.")
        model = ModelRef.model_validate_json(response.headers["x-model"])
        return AnswerRows(model, map(from_json, io.BytesIO(response.content)))

    def models(self) -> dict[str, list[Card]]:
        """The card of each model, by service."""
        return self._get(ModelList, "/v1/models").models

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

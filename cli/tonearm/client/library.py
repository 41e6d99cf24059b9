"""The client's `library`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import httpx

from tonearm.client.calls import Audio, Calls, given
from tonearm.client.tables import Table
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.catalog import Page
from tonearm_shared.contract.tracks import Copies, Count, Linked, PlaylistFormat, Similar, Track, WholeTrack

TRACKS = "/v1/tracks"
PAGE_ITEMS = 1000
MAX_FIELD_BYTES = 1_000_000


class Library(Calls):
    """`filters` are the query parameters of `GET /v1/tracks`, such as `genre="rock"` and `min_tempo=90`."""

    def add(
        self, audio: Audio, *, path: str | None = None, analysis: Analysis | None = None, **names: str | None
    ) -> tuple[WholeTrack, bool]:
        """The file's track, and whether it is new. `names` are as for `change`. An earlier `analysis` saves work."""
        earlier = analysis.model_dump_json() if analysis else None
        if earlier and len(earlier.encode()) > MAX_FIELD_BYTES:
            earlier = None
        response = self._upload(TRACKS, audio, None, path=path, analysis=earlier, **names)
        return self._parse(WholeTrack, response), response.status_code == httpx.codes.CREATED

    def track(self, track_id: int, *, events: bool = False) -> WholeTrack:
        return self._get(WholeTrack, f"{TRACKS}/{track_id:d}", {"events": events})

    def find(self, sha256: str) -> Track | None:
        """The track of the file with this digest."""
        return next(self.tracks(sha256=sha256), None)

    def tracks(self, *, limit: int | None = None, **filters: Any) -> Iterator[Track]:
        """All that pass, or the first `limit`. Pages are fetched as they are reached."""
        params = given(limit=min(limit or PAGE_ITEMS, PAGE_ITEMS), **filters)
        return islice(self._pages(Page[Track], TRACKS, params), limit)

    def count(self, **filters: Any) -> int:
        return self._get(Count, f"{TRACKS}/count", given(**filters)).tracks

    def similar(self, seed: int | Audio, **filters: Any) -> Similar:
        """The tracks that sound most like a track, or like a file that need not be in the library."""
        return self._parse(Similar, self._seeded(seed, given(**filters)))

    def export(self, format: PlaylistFormat, *, like: int | Audio | None = None, **filters: Any) -> Iterator[str]:
        """The text of a playlist or a table, in pieces: of what `tracks` gives or, with `like`, what `similar` does."""
        params = given(format=format, **filters)
        if like is None:
            return self._connection.stream_text(str(httpx.URL(f"{TRACKS}/export", params=params)))
        return iter([self._seeded(like, params).text])

    def duplicates(self) -> Iterator[Copies]:
        return self._pages(Page[Copies], f"{TRACKS}/duplicates", {})

    def change(self, track_id: int, **names: str | None) -> WholeTrack:
        """Set any of `title`, `artist`, `album`, `isrc` and `spotify_id`."""
        return self._parse(WholeTrack, self._connection.send("PATCH", f"{TRACKS}/{track_id:d}", json=given(**names)))

    def delete(self, track_id: int) -> None:
        self._connection.send("DELETE", f"{TRACKS}/{track_id:d}")

    def add_path(self, track_id: int, path: str) -> None:
        self._connection.send("POST", f"{TRACKS}/{track_id:d}/paths", json={"path": path})

    def remove_path(self, track_id: int, path: str) -> None:
        self._connection.send("DELETE", f"{TRACKS}/{track_id:d}/paths", params={"path": path})

    def link(self, table: Table, *, encoding: str | None = None) -> Linked:
        """Give tracks the Spotify ids of an Exportify file."""
        return self._post_table(Linked, f"{TRACKS}/link", table, encoding)

    def _seeded(self, seed: int | Audio, params: dict[str, Any]) -> httpx.Response:
        if isinstance(seed, int):
            return self._connection.send("GET", f"{TRACKS}/{seed:d}/similar", params=params)
        return self._upload("/v1/similar", seed, params)

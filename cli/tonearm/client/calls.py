"""The kinds of call that the client's methods are made of."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, TypeVar

import httpx
from pydantic import BaseModel

from tonearm.client.connection import Connection
from tonearm.client.tables import Table, table_request
from tonearm_shared.contract.catalog import Page

M = TypeVar("M", bound=BaseModel)
Audio = str | os.PathLike[str] | bytes | IO[bytes]
"""A path, a file's bytes, or a file that is open for binary reading and can seek."""


class Calls:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def _parse(self, schema: type[M], response: httpx.Response) -> M:
        return self._connection.parse(schema, response)

    def _get(self, schema: type[M], path: str, params: Mapping[str, Any] | None = None) -> M:
        return self._parse(schema, self._connection.send("GET", path, params=params))

    def _pages(self, schema: type[Page[M]], path: str, params: Mapping[str, Any]) -> Iterator[M]:
        page = self._get(schema, path, params)
        yield from page.items
        while page.next:
            page = self._get(schema, path, httpx.URL(page.next).params)
            yield from page.items

    def _upload(
        self, path: str, audio: Audio, params: Mapping[str, Any] | None = None, /, **fields: str | None
    ) -> httpx.Response:
        with ExitStack() as stack:
            content = stack.enter_context(Path(audio).open("rb")) if isinstance(audio, str | os.PathLike) else audio
            files = {"audio": ("audio", content)}  # the real name decides nothing, and may not be valid UTF-8
            return self._connection.send("POST", path, params=params, files=files, data=given(**fields))

    def _post_table(self, schema: type[M], path: str, table: Table, encoding: str | None, **params: str | None) -> M:
        return self._parse(schema, self._send_table(path, table, encoding, "application/json", **params))

    def _send_table(
        self, path: str, table: Table, encoding: str | None, accept: str, **params: str | None
    ) -> httpx.Response:
        content, content_type = table_request(table, encoding)
        headers = {"content-type": content_type, "accept": accept}
        return self._connection.send("POST", path, content=content, headers=headers, params=given(**params))


def given(**values: Any) -> dict[str, Any]:
    """Those that are set. Text from a file's name or a shell may hold bytes that are not UTF-8."""
    return {
        name: value.encode(errors="replace").decode() if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None
    }

"""Lists that come a page at a time."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import Query, Request

PAGE_ITEMS, MAX_PAGE_ITEMS = 50, 500

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE_ITEMS)]


def next_page(request: Request, cursor: str | None) -> str | None:
    """With no host, so that it holds behind the gateway."""
    others = [(name, value) for name, value in request.query_params.multi_items() if name != "cursor"]
    return cursor and f"{request.url.path}?{urlencode([*others, ('cursor', cursor)])}"

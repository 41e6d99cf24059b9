"""Each service's own routes, passed through."""

import tempfile
from urllib.parse import quote

from fastapi import FastAPI, Request, Response

from tonearm_gateway.upstream import Upstream, Upstreams
from tonearm_shared.audio import envelope
from tonearm_shared.contract.registry import CATALOG_PREFIXES, SERVICES
from tonearm_shared.problems import NotFound, NotMedia
from tonearm_shared.uploads import media_type

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY"]
REQUEST_HEADERS = ("accept", "content-type")
HOP_HEADERS = ("connection", "content-encoding", "content-length", "date", "server", "transfer-encoding")


async def forward(request: Request, upstream: Upstream) -> Response:
    if media_type(request) == envelope.MEDIA_TYPE:
        raise NotMedia("Send the file in the multipart field `audio`.")
    path = request.scope["path"]
    if {".", ".."} & set(path.split("/")):  # or a read key could step from its routes into the catalog's
        raise NotFound("There is no such route.")
    query = quote(request.scope["query_string"], safe="&=%+")
    # Kept whole, so that it can be sent again to another replica.
    with tempfile.TemporaryFile() as spool:
        async for chunk in request.stream():
            spool.write(chunk)
        spool.flush()
        headers = {name: request.headers[name] for name in REQUEST_HEADERS if name in request.headers}
        answer = await upstream.request(
            request.method,
            quote(path) + (f"?{query}" if query else ""),
            headers | {"content-length": str(spool.tell())},
            lambda: envelope.file_chunks(spool),
            repeatable=request.method == "GET" or not path.startswith(CATALOG_PREFIXES),
        )
    kept = {name: value for name, value in answer.headers.items() if name not in HOP_HEADERS}
    return Response(answer.content, answer.status_code, kept)


def add_proxies(app: FastAPI, upstreams: Upstreams) -> None:
    def add(upstream: Upstream, path: str) -> None:
        async def endpoint(request: Request) -> Response:
            return await forward(request, upstream)

        app.add_api_route(path, endpoint, methods=METHODS, include_in_schema=False)

    for name, contract in SERVICES.items():
        for prefix in contract.prefixes:
            add(upstreams[name], prefix)
            if not prefix.endswith("/"):
                add(upstreams[name], prefix + "/{rest:path}")

"""One OpenAPI document: the gateway's own routes, and each service's as that service describes them."""

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.routing import Route

from tonearm_gateway.operations import probe
from tonearm_gateway.upstream import Document
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.problems import Problem

DESCRIPTION = """Genre, mood, sections, beats, key, liveness, song and film identification, and chart rank.

Start with `POST /v1/analyze` and any audio or video file. Where there is no answer, the value is `null` and
`reason` says why. Errors are RFC 9457 problems with a stable `code`."""


def joined(own: Document, services: dict[str, Document]) -> Document:
    paths, schemas = dict(own["paths"]), dict(own["components"]["schemas"])
    for name, document in services.items():
        schemas |= document["components"]["schemas"]
        for path, operations in document["paths"].items():
            if path.startswith(SERVICES[name].prefixes):
                paths[path] = paths.get(path, {}) | operations
    tags = {tag: None for item in paths.values() for operation in item.values() for tag in operation.get("tags", [])}
    ordered = [{"name": tag} for tag in sorted(tags, key=lambda tag: (tag == "operations", tag == "jobs"))]
    return own | {"paths": paths, "components": own["components"] | {"schemas": schemas}, "tags": ordered}


def add_joined_document(app: FastAPI) -> None:
    app.description = DESCRIPTION
    known: dict[str, Document] = {}  # a service that is down keeps its place

    async def document(request: Request) -> JSONResponse:
        outcomes = await probe({name: upstream.openapi for name, upstream in app.state.upstreams.items()})
        known.update({name: outcome for name, outcome in outcomes.items() if not isinstance(outcome, Problem)})
        return JSONResponse(joined(app.openapi(), known))

    app.router.routes.insert(0, Route("/openapi.json", document))

"""One OpenAPI document for the gateway and all its services."""

import copy
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.routing import Route

from tonearm_gateway.operations import probe_all
from tonearm_shared.contract.registry import SERVICES

Document = dict[str, Any]

DESCRIPTION = """Genre, sections, beats, key, liveness, song and film identification, and chart rank.

Start with `POST /v1/analyze` and any audio or video file. Where there is no answer, the value is `null` and
`reason` says why. Errors are RFC 9457 problems with a stable `code`."""


def merge(own: Document, services: dict[str, Document]) -> Document:
    merged = copy.deepcopy(own)
    merged["info"]["description"] = DESCRIPTION
    schemas = merged["components"]["schemas"]
    for name, document in services.items():
        contract = SERVICES[name]
        for path, operations in document["paths"].items():
            if path.startswith(contract.prefixes):
                merged["paths"][path] = operations
        schemas |= document["components"]["schemas"]
        answer = document["paths"][contract.route]["post"]["responses"]["200"]["content"]["application/json"]
        schemas["Analysis"]["properties"][name] = {"anyOf": [answer["schema"], {"type": "null"}]}
    for path, operations in own["paths"].items():  # the gateway adds parameters to some of the services' routes
        for method, operation in operations.items():
            if (theirs := merged["paths"][path][method]) != operation:
                merged["paths"][path] = {method: with_additions(theirs, operation)}
    tags = {tag: None for item in merged["paths"].values() for op in item.values() for tag in op.get("tags", [])}
    merged["tags"] = [{"name": tag} for tag in sorted(tags, key=lambda tag: (tag == "operations", tag == "jobs"))]
    return merged


def with_additions(theirs: Document, ours: Document) -> Document:
    both = copy.deepcopy(theirs)
    both["parameters"] = theirs.get("parameters", []) + ours.get("parameters", [])
    both["responses"]["200"]["content"] = ours["responses"]["200"]["content"] | theirs["responses"]["200"]["content"]
    return both


def add_merged_document(app: FastAPI) -> None:
    known: dict[str, Document] = {}  # a service that is down keeps its place

    async def document(request: Request) -> JSONResponse:
        answers = await probe_all(request.app.state.upstreams, "/openapi.json")
        known.update({name: answer for name, answer in answers.items() if isinstance(answer, dict)})
        return JSONResponse(merge(app.openapi(), known))

    app.router.routes.insert(0, Route("/openapi.json", document))

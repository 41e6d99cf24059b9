"""Adds to an OpenAPI document what the middleware does on every route."""

from typing import Any

from tonearm_shared import problems
from tonearm_shared.http.access import needs_key

ANY_ROUTE = (problems.Forbidden, problems.Unavailable, problems.Overloaded, problems.DeadlineExceeded)
WITH_KEY = (problems.Unauthorized, problems.RateLimited)
WITH_BODY = (problems.BadRequest, problems.UploadStalled, problems.TooLarge, problems.InvalidInput, problems.DiskFull)


def complete(document: dict[str, Any]) -> dict[str, Any]:
    components = document.setdefault("components", {})
    components["securitySchemes"] = {
        "key": {"type": "http", "scheme": "bearer", "description": "Needed once the server is given API keys."}
    }
    schemas = components.setdefault("schemas", {})
    schemas["ProblemBody"] = problems.ProblemBody.model_json_schema()
    for unused in ("HTTPValidationError", "ValidationError"):
        schemas.pop(unused, None)
    for path, operations in document["paths"].items():
        for operation in operations.values():
            responses = operation["responses"]
            possible: list[type[problems.Problem]] = [*ANY_ROUTE]
            if "application/json" in responses.get("422", {}).get("content", {}):  # FastAPI's own, never sent
                del responses["422"]
                possible.append(problems.InvalidInput)
            if "requestBody" in operation:
                possible += WITH_BODY
            if "{" in path:
                possible.append(problems.NotFound)
            if needs_key(path):
                possible += WITH_KEY
                operation["security"] = [{"key": []}, {}]
            common = {str(status): reply for status, reply in problems.documented(*dict.fromkeys(possible)).items()}
            operation["responses"] = dict(sorted((common | responses).items()))
    return document

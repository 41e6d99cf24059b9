"""Every failure leaves as a problem body."""

from collections.abc import Sequence
from http import HTTPMethod, HTTPStatus

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tonearm_shared.problems import PROBLEM_JSON, DiskFull, InvalidInput, Problem, ProblemBody, is_disk_full

MAX_LISTED_FAULTS = 5
CLIENT_HUNG_UP = 499


def problem_response(body: ProblemBody, headers: dict[str, str] | None = None) -> Response:
    return Response(body.model_dump_json(), body.status, headers, PROBLEM_JSON)


def as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if is_disk_full(error):
        return DiskFull("The server's disk is full. Nothing was stored.")
    structlog.get_logger().error("unexpected error", exc_info=error)
    return Problem("The server failed. Its log has the cause under this request's X-Request-ID.")


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]
        detail = "; ".join(faults[:MAX_LISTED_FAULTS])
        return problem_response(InvalidInput(detail.encode(errors="replace").decode()).body())

    @app.exception_handler(HTTPException)
    async def from_framework(request: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, Problem):  # FastAPI wraps whatever is raised while it reads a body
            raise error.__cause__
        status = HTTPStatus(error.status_code)
        body = ProblemBody(title=status.phrase, status=status, code=status.name.lower(), detail=str(error.detail))
        headers = dict(error.headers or {})
        if status == HTTPStatus.METHOD_NOT_ALLOWED:
            headers["Allow"] = ", ".join(allowed_methods(app.routes, request.scope)) or headers.get("Allow", "")
        return problem_response(body, headers)


def allowed_methods(routes: Sequence[BaseRoute], scope: Scope) -> list[str]:
    """Of all the routes on this path. Starlette names only the first one's."""
    return [
        method
        for method in sorted(HTTPMethod)
        if any(route.matches({**scope, "method": method})[0] is Match.FULL for route in routes)
    ]


class Errors:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def watched_send(message: Message) -> None:
            nonlocal started
            started = True
            await send(message)

        try:
            await self.app(scope, receive, watched_send)
        except ClientDisconnect:
            if not started:  # nobody reads this, but the log and the metrics show it
                await Response(status_code=CLIENT_HUNG_UP)(scope, receive, send)
        except Exception as error:
            if started or scope["type"] != "http":
                raise
            problem = as_problem(error)
            await problem_response(problem.body(), problem.headers)(scope, receive, send)

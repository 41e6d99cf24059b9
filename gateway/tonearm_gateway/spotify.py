"""Errors in Spotify's shape under its prefix, whether the gateway or the library refused the request."""

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tonearm_shared.contract.registry import SPOTIFY_PREFIX
from tonearm_shared.problems import PROBLEM_JSON, BadRequest, InvalidInput, ProblemBody

BODY_HEADERS = ("content-length", "content-type")


class SpotifyErrors:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not scope.get("path", "").startswith(SPOTIFY_PREFIX):
            return await self.app(scope, receive, send)
        headers, body = Headers(), bytearray()

        async def reshaped(message: Message) -> None:
            nonlocal headers
            if message["type"] == "http.response.start":
                headers = Headers(raw=message["headers"])
            if headers.get("content-type") != PROBLEM_JSON or scope["method"] == "HEAD":
                return await send(message)
            body.extend(message.get("body", b""))
            if message["type"] == "http.response.body" and not message.get("more_body"):
                problem = ProblemBody.model_validate_json(body)
                status = BadRequest.status if problem.status == InvalidInput.status else problem.status
                kept = {name: value for name, value in headers.items() if name not in BODY_HEADERS}
                await JSONResponse({"error": {"status": status, "message": problem.detail}}, status, kept)(
                    scope, receive, send
                )
            return None

        return await self.app(scope, receive, reshaped)

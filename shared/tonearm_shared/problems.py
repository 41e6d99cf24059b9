"""Errors, declared once: raised anywhere, sent as RFC 9457 problems, and listed in OpenAPI."""

import errno
from http import HTTPStatus
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field

PROBLEM_JSON = "application/problem+json"


class ProblemBody(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs to test.")
    detail: str = Field(description="The cause, for people to read.")


class Problem(Exception):
    """The server failed; its log has the cause under the request's id."""

    status: ClassVar[int] = 500
    code: ClassVar[str] = "internal_error"

    def __init__(self, detail: str, *, headers: dict[str, str] | None = None, **members: Any) -> None:
        super().__init__(detail)
        self.detail = detail
        self.headers = headers or {}
        self.members = members

    def body(self) -> ProblemBody:
        title = HTTPStatus(self.status).phrase
        return ProblemBody(title=title, status=self.status, code=self.code, detail=self.detail, **self.members)


class Relayed(Problem):
    """Another process's problem, passed on as it came."""

    def __init__(self, body: ProblemBody) -> None:
        super().__init__(body.detail)
        self._body = body

    def body(self) -> ProblemBody:
        return self._body


class TryLater(Problem):
    def __init__(self, detail: str, retry_after: int = 2) -> None:
        super().__init__(detail, headers={"Retry-After": str(retry_after)})


class BadRequest(Problem):
    """The body cannot be parsed."""

    status, code = 400, "bad_request"


class Unauthorized(Problem):
    """The API key is missing or unknown."""

    status, code = 401, "unauthorized"


class Forbidden(Problem):
    """The key may not do this, or the request came from another site."""

    status, code = 403, "forbidden"


class NotFound(Problem):
    """There is no such thing."""

    status, code = 404, "not_found"


class UploadStalled(Problem):
    """The upload stopped before its end."""

    status, code = 408, "upload_stalled"


class Conflict(Problem):
    """The request contradicts what is stored."""

    status, code = 409, "conflict"


class TooLarge(Problem):
    """The input is past a limit."""

    status, code = 413, "too_large"


class NotMedia(Problem):
    """The file is not audio or video."""

    status, code = 415, "not_media"


class NoAudio(Problem):
    """The file has no audio that can be decoded."""

    status, code = 422, "no_audio"


class InvalidInput(Problem):
    """A field or parameter is missing or wrong."""

    status, code = 422, "invalid_input"


class DecoderFailed(Problem):
    """The decoder crashed or hung on this file."""

    status, code = 422, "decoder_failed"


class RateLimited(TryLater):
    """This key has sent too many requests; see `Retry-After`."""

    status, code = 429, "rate_limited"


class Overloaded(TryLater):
    """The queue is full; see `Retry-After`."""

    status, code = 503, "overloaded"


class Unavailable(TryLater):
    """A service or the database cannot be reached; see `Retry-After`."""

    status, code = 503, "unavailable"


class DeadlineExceeded(Problem):
    """The work did not finish in time."""

    status, code = 504, "deadline_exceeded"


class DiskFull(Problem):
    """The server's disk is full; nothing was stored."""

    status, code = 507, "disk_full"


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def documented(*problems: type[Problem]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`. Those that any route can give are added when the document is built."""
    content = {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/ProblemBody"}}}
    return {
        status: {
            "description": " ".join(f"`{p.code}`: {p.__doc__}" for p in problems if p.status == status),
            "content": content,
        }
        for status in sorted({problem.status for problem in problems})
    }

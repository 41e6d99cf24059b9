"""Requests that wait out a busy server, and fail with one kind of error."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar

import httpx
import stamina
from pydantic import BaseModel, ValidationError

from tonearm_shared.problems import Overloaded, ProblemBody, RateLimited

M = TypeVar("M", bound=BaseModel)
CONNECT_SECONDS = 10
BUSY_CODES = (Overloaded.code, RateLimited.code)


class ApiError(Exception):
    """The server's problem or, with no `status`, a failure to get an answer from it."""

    def __init__(self, code: str, detail: str, problem: ProblemBody | None = None) -> None:
        super().__init__(code, detail, problem)
        self.code, self.detail, self.problem = code, detail, problem
        self.status = problem.status if problem else None

    def __str__(self) -> str:
        return self.detail


class Connection:
    def __init__(
        self, url: str, api_key: str | None, timeout: float, patience: float, transport: httpx.BaseTransport | None
    ) -> None:
        key = (api_key or "").strip()
        if not (key.isascii() and key.isprintable()):  # httpx would quote it in its error
            raise ApiError("bad_key", "The API key may hold only printable ASCII characters.")
        try:
            self._http = httpx.Client(
                base_url=url if "://" in url else f"http://{url}",
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=httpx.Timeout(timeout, connect=CONNECT_SECONDS),
                transport=transport,
            )
        except httpx.InvalidURL as error:
            raise ApiError("unreachable", "The server's address is not like http://127.0.0.1:8000.") from error
        self._address = str(self._http.base_url.copy_with(userinfo=b"")).rstrip("/")
        self._patience = patience

    def send(self, method: str, path: str, *, stream: bool = False, **options: Any) -> httpx.Response:
        retry_after = 1.0

        def attempt() -> httpx.Response:
            nonlocal retry_after
            if (response := self._exchange(method, path, stream, options)).is_success:
                return response
            problem, retry_after = self.parse(ProblemBody, response), float(response.headers.get("retry-after", 1))
            raise ApiError(problem.code, problem.detail, problem)

        def pause(error: BaseException) -> bool | float:
            import structlog

            if not structlog.is_configured():  # stamina would then print each retry into the program's output
                stamina.instrumentation.set_on_retry_hooks([])
            return isinstance(error, ApiError) and error.code in BUSY_CODES and retry_after

        return stamina.RetryingCaller(attempts=None, timeout=self._patience)(pause, attempt)

    def stream_text(self, path: str) -> Iterator[str]:
        """A long answer, as it arrives."""
        with closing(self.send("GET", path, stream=True)) as response, self._as_api_errors():
            yield from response.iter_text()

    def parse(self, schema: type[M], response: httpx.Response) -> M:
        try:
            return schema.model_validate_json(response.content)
        except ValidationError as error:
            if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
                raise ApiError("too_large", "A proxy in front of the server refuses uploads of this size.") from error
            status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
            detail = f"{self._address} answers {status}, but not as this release of Tonearm does. Check the address."
            raise ApiError("not_tonearm", detail) from error

    def close(self) -> None:
        self._http.close()

    def _exchange(self, method: str, path: str, stream: bool, options: dict[str, Any]) -> httpx.Response:
        def once() -> httpx.Response:
            response = self._http.send(self._http.build_request(method, path, **options), stream=stream)
            if not response.is_success:
                response.read()
            return response

        with self._as_api_errors():
            # A server may close an idle connection just as it is reused. No call does harm by being made twice.
            with suppress(httpx.RemoteProtocolError, httpx.ReadError):
                return once()
            return once()

    @contextmanager
    def _as_api_errors(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.UnsupportedProtocol) as error:
            detail = f"{self._address} cannot be reached ({error}). Check the address, and that `tonearm serve` runs."
            raise ApiError("unreachable", detail) from error
        except httpx.TransportError as error:
            detail = f"{self._address} did not finish its answer ({type(error).__name__}). Try again."
            raise ApiError("connection_lost", detail) from error

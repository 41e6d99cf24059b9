"""Who may call: keys and their rate limits, the gateway's token, and no other site's web page."""

import hashlib
import hmac
import ipaddress
import math
import time
from dataclasses import dataclass

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from tonearm_shared.contract.registry import IDENTISOUND_ROUTES, WRITE_PREFIXES
from tonearm_shared.problems import Forbidden, RateLimited, Unauthorized
from tonearm_shared.settings import Settings

PUBLIC_ROUTES = ("/", "/healthz", "/readyz", "/docs", "/openapi.json", "/favicon.ico")
PUBLIC_PREFIXES = ("/static/", "/static-offline-docs/")
MINUTE_SECONDS = 60


def needs_key(path: str) -> bool:
    return path not in PUBLIC_ROUTES and not path.startswith(PUBLIC_PREFIXES)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def host_name(authority: str) -> str:
    return authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]


@dataclass
class ApiKey:
    digest: bytes
    may_write: bool
    per_minute: int | None
    spent: float = 0
    spent_at: float = 0

    def spend(self) -> None:
        """A leaky bucket that holds one minute's requests."""
        if self.per_minute is None:
            return
        now, per_second = time.monotonic(), self.per_minute / MINUTE_SECONDS
        self.spent, self.spent_at = max(0, self.spent - (now - self.spent_at) * per_second), now
        if (excess := self.spent + 1 - self.per_minute) > 0:
            raise RateLimited(f"This key may send {self.per_minute} requests a minute.", math.ceil(excess / per_second))
        self.spent += 1


def accepted_keys(settings: Settings, *, is_gateway: bool) -> list[ApiKey]:
    def key(secret: SecretStr, may_write: bool, per_minute: int | None) -> ApiKey:
        return ApiKey(hashlib.sha256(secret.get_secret_value().encode()).digest(), may_write, per_minute)

    if settings.service_token and not is_gateway:
        return [key(settings.service_token, True, None)]
    return [key(secret, True, settings.rate_limit) for secret in settings.api_keys] + [
        key(secret, False, settings.rate_limit) for secret in settings.read_keys
    ]


class Access:
    """Sets `request.state.caller`: a digest that stands for the key, or "" on a server without keys."""

    def __init__(self, app: ASGIApp, settings: Settings, is_gateway: bool) -> None:
        self.app, self.settings = app, settings
        self.keys = accepted_keys(settings, is_gateway=is_gateway)
        behind_gateway = settings.service_token and not is_gateway
        self.open_routes = IDENTISOUND_ROUTES if settings.open_identisound and not behind_gateway else ()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers, path = Headers(scope=scope), scope["path"]
            self.check_site(headers)
            caller = ""
            if self.keys and needs_key(path) and path not in self.open_routes:
                key = self.find_key(headers.get("authorization", ""))
                key.spend()
                if not key.may_write and scope["method"] not in ("GET", "HEAD") and path.startswith(WRITE_PREFIXES):
                    raise Forbidden("This is a read key. Changing what is stored takes a write key.")
                caller = hashlib.sha256(key.digest).hexdigest()
            scope["state"] = {**scope.get("state", {}), "caller": caller}
        await self.app(scope, receive, send)

    def check_site(self, headers: Headers) -> None:
        authority = headers.get("host", "").lower()
        name = host_name(authority)
        # Without keys, only the name tells this server from a site whose DNS was rebound to it.
        if not (self.keys or self.settings.open or is_loopback(name) or name in self.settings.allowed_hosts):
            raise Forbidden(f"This server does not answer to {name!r}. Add that name to TONEARM_ALLOWED_HOSTS.")
        if (origin := headers.get("origin")) and origin.lower().partition("://")[2] != authority:
            raise Forbidden("Web pages from another origin may not call this server.")

    def find_key(self, authorization: str) -> ApiKey:
        scheme, _, secret = authorization.partition(" ")
        digest = hashlib.sha256(secret.strip().encode("latin-1")).digest()
        found = [key for key in self.keys if hmac.compare_digest(key.digest, digest)]
        if scheme.lower() != "bearer" or not found:
            cause = "This API key is not known." if secret else "Send an API key as `Authorization: Bearer KEY`."
            raise Unauthorized(cause, headers={"WWW-Authenticate": "Bearer"})
        return found[0]

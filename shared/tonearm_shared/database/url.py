"""A URL with libpq's options, as psql takes it. asyncpg reads some, and would send the rest as server settings."""

import socket
import ssl
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

import certifi

from tonearm_shared.database.faults import unusable_url

CONNECT_SECONDS = 5
FILES = ("sslrootcert", "sslcert", "sslkey", "sslcrl")
ENCRYPTING_MODES = ("require", "verify-ca", "verify-full")
TCP_OPTIONS = {
    "keepalives_idle": ("TCP_KEEPIDLE", 60),
    "keepalives_interval": ("TCP_KEEPINTVL", 10),
    "keepalives_count": ("TCP_KEEPCNT", 6),
    "tcp_user_timeout": ("TCP_USER_TIMEOUT", 0),
}
# Checks on the server that asyncpg cannot make. Verifying its certificate guards against the same impostor.
UNCHECKED = ("channel_binding", "require_auth", "requirepeer", "sslcertmode", "sslcrldir")
DEMANDING_NOTHING = ("", "allow", "disable", "prefer")
# Options that only tune libpq, and two that Supabase adds for other clients.
IGNORED = (
    *("client_encoding", "gssdelegation", "load_balance_hosts", "max_protocol_version", "min_protocol_version"),
    *("sslcompression", "sslkeylogfile", "sslsni", "pgbouncer", "supa"),
)


@dataclass(frozen=True, repr=False)
class Target:
    dsn: str  # for asyncpg
    host: str | None  # if there is just one, and it is on the network
    connect_seconds: float
    socket_options: list[tuple[int, int, int]]
    files: dict[str, str]
    unchecked: list[str]  # the options that ask for a check which nothing makes


def read_url(url: str) -> Target:
    """Raises ValueError for one that is malformed."""
    base, _, query = url.strip().replace("postgresql+asyncpg:", "postgresql:", 1).partition("?")
    pairs = (pair.split("=", 1) for pair in query.split("&") if pair)
    options = {unquote(name): unquote(value) for name, value in pairs}
    for name in IGNORED:
        options.pop(name, None)
    options.setdefault("application_name", options.pop("fallback_application_name", "tonearm"))
    unchecked = _settle_encryption(options)

    netloc = urlsplit(base).netloc
    if (address := options.pop("hostaddr", "")) and options.get("sslmode") != "verify-full":
        login, at, _ = netloc.rpartition("@")
        port = urlsplit(base).port or options.get("port", 5432)
        base = base.replace(f"//{netloc}", f"//{login}{at}{f'[{address}]' if ':' in address else address}:{port}", 1)
    if netloc.count("@") > 1 or "@" in urlsplit(base).path + urlsplit(base).fragment:
        raise ValueError("a part of the password would be taken for the host")
    host = urlsplit(base).hostname

    seconds = _number(options, "connect_timeout", 0)
    socket_options = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, _number(options, "keepalives", 1))]
    for name, (constant, default) in TCP_OPTIONS.items():
        if (value := _number(options, name, default)) > 0 and hasattr(socket, constant):
            socket_options.append((socket.IPPROTO_TCP, getattr(socket, constant), value))
    return Target(
        dsn=f"{base}?{'&'.join(f'{quote(name)}={quote(value)}' for name, value in options.items())}",
        host=None if "," in netloc.rpartition("@")[2] or "%" in (host or "") else host,
        connect_seconds=seconds if seconds > 0 else CONNECT_SECONDS,
        socket_options=socket_options,
        files={name: options[name] for name in FILES if name in options},
        unchecked=unchecked,
    )


def _settle_encryption(options: dict[str, str]) -> list[str]:
    if options.pop("gssencmode", "") == "require":
        raise unusable_url("gssencmode=require is not supported; use sslmode=verify-full")
    demanded = [name for name in UNCHECKED if options.pop(name, "") not in DEMANDING_NOTHING]
    needs_tls = [options.pop("requiressl", "") == "1", options.pop("ssl", "") in ("true", "require")]
    if (any(needs_tls) or "channel_binding" in demanded) and options.get("sslmode") not in ENCRYPTING_MODES:
        options["sslmode"] = "require"
    if options.get("sslrootcert") == "system":  # any site can get such a certificate, so the name must match too
        options.update(sslrootcert=ssl.get_default_verify_paths().cafile or certifi.where(), sslmode="verify-full")
    return [name for name in demanded if name == "sslcrldir" or options.get("sslmode") != "verify-full"]


def _number(options: dict[str, str], name: str, default: int) -> int:
    try:
        return int(options.pop(name, default))
    except ValueError:
        raise unusable_url(f"{name} must be a whole number") from None

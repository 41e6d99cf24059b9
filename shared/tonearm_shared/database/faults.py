"""What went wrong with the database, in words that say what to put right."""

import socket
import ssl

import asyncpg
from sqlalchemy import exc

from tonearm_shared.problems import DiskFull, Problem, Unavailable

UNREACHABLE = "The database cannot be reached"
DISK_FULL = "53100"
# By SQLSTATE, or its class.
STATES = {
    "08": f"{UNREACHABLE}.",
    "25006": "The database is read-only. Point TONEARM_DATABASE_URL at the primary.",
    "28": "The database refuses the login of TONEARM_DATABASE_URL.",
    "3D": "The database that TONEARM_DATABASE_URL names does not exist.",
    "3F": "The database's role has no schema that it may use.",
    "42501": "The database's role lacks a privilege. Grant it CREATE on the database and on its schema.",
    "42P01": "The database lacks Tonearm's tables. Run `tonearm migrate`.",
    "53": "The database is out of connections or memory.",
    "57P": f"{UNREACHABLE}: it is starting or stopping.",
}


class DatabaseFault(Unavailable):
    """Anyone may read `detail`. `cause` may name roles, files and addresses, and so is for the log and the command."""

    def __init__(self, detail: str, cause: str = "") -> None:
        super().__init__(detail)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.detail} ({self.cause})" if self.cause else self.detail


class Silent(DatabaseFault):
    def __init__(self) -> None:
        super().__init__(f"{UNREACHABLE}: it does not answer.")


def unusable_url(cause: str) -> DatabaseFault:
    return DatabaseFault("The database's URL, TONEARM_DATABASE_URL, cannot be used.", cause)


def server_message(error: BaseException) -> str:
    """In one line, and without the statement that SQLAlchemy adds."""
    if isinstance(error, exc.DBAPIError) and error.orig:
        error = error.orig.__cause__ or error.orig
    return " ".join(str(error).split())


def outage(error: BaseException) -> Problem | None:
    """The problem for an error in a transaction, unless it is the statement's own fault."""
    state = getattr(getattr(error, "orig", error), "sqlstate", None) or ""
    if state == DISK_FULL:
        return DiskFull("The database's disk is full. Nothing was changed.")
    if isinstance(error, exc.TimeoutError):
        return DatabaseFault("Every connection to the database is in use.")
    for prefix, detail in STATES.items():
        if state.startswith(prefix):
            return DatabaseFault(detail, server_message(error))
    # The pool gives up with this error when each new connection is closed under its ping, as a pooler's may be.
    closed = isinstance(error, exc.InvalidRequestError) and str(error) == "This connection is closed"
    if closed or isinstance(error, ConnectionError) or getattr(error, "connection_invalidated", False):
        return DatabaseFault(f"{UNREACHABLE}.", server_message(error))
    return None


def refusal(error: Exception) -> Problem:
    """The problem for an error while connecting."""
    if isinstance(error, TimeoutError):
        return Silent()
    if isinstance(error, socket.gaierror):
        return DatabaseFault(f"{UNREACHABLE}: its host's name does not resolve.", str(error))
    if isinstance(error, ssl.SSLCertVerificationError):
        return DatabaseFault("The database's certificate is not trusted. Check `sslrootcert`.", error.verify_message)
    if isinstance(error, ssl.SSLError):
        return DatabaseFault("The database's TLS connection failed. Check the URL's certificates.", str(error))
    if isinstance(error, asyncpg.ClientConfigurationError):
        return unusable_url(error.args[0])
    if isinstance(error, ValueError | IndexError):  # its message may quote the password
        return unusable_url("it is malformed; percent-encode any @, /, ? or # in the password")
    if isinstance(error, OSError):
        return DatabaseFault(f"{UNREACHABLE}.", str(error))
    return outage(error) or DatabaseFault("The database refuses the connection.", server_message(error))

"""What a command works with: a client, of a server or of services started for the purpose."""

import logging
import os
import signal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tonearm.commands.output.terminal import printable
from tonearm.errors import CommandError
from tonearm.library.files import path_text
from tonearm_shared.settings import Settings

if TYPE_CHECKING:
    from tonearm.client import Client

JOBS_PER_CORE = 2  # one file is read and sent while another is worked on
MAX_DEFAULT_JOBS_REMOTE = 8  # the places in a one-core server's queue


@contextmanager
def connected(url: str | None, services: Iterable[str]) -> Iterator["Client"]:
    from tonearm.client import ApiError, Client
    from tonearm_shared.logs import configure_logs

    with ExitStack() as stack:
        for name in (signal.SIGTERM, signal.SIGHUP):  # end as Ctrl-C does, so that drafts go and the database stops
            if signal.getsignal(name) == signal.SIG_DFL:
                stack.callback(signal.signal, name, signal.signal(name, signal.default_int_handler))
        configure_logs("error")
        try:
            client = Client(url, os.environ.get("TONEARM_API_KEY")) if url else Client.local(services)
            yield stack.enter_context(client)
        except ApiError as error:
            detail = "The server needs a key that it knows. Set TONEARM_API_KEY." if error.status == 401 else str(error)
            raise CommandError(printable(detail)) from error
        finally:
            # Requests that are cut off on the way out are no news.
            logging.disable(logging.ERROR)


def default_jobs(url: str | None) -> int:
    jobs = JOBS_PER_CORE * Settings().threads
    return min(jobs, MAX_DEFAULT_JOBS_REMOTE) if url else jobs


def check_input(path: Path) -> None:
    """Refuse a mistyped name before anything is started."""
    if path.is_dir() or not os.access(path, os.R_OK):
        fault = (
            "is a folder. Name one file" if path.is_dir() else "cannot be read" if path.exists() else "does not exist"
        )
        raise CommandError(f"{printable(path_text(path))} {fault}.")

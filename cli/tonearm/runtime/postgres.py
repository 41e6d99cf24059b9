"""The embedded PostgreSQL: started by the first process on a home, and stopped by the last."""

import fcntl
import hashlib
import importlib.metadata
import os
import re
import shlex
import shutil
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import structlog

from tonearm.errors import CommandError
from tonearm.runtime.postgres_programs import PACKAGE, Programs
from tonearm_shared.contract.registry import PGVECTOR_SETTING

MAX_SOCKET_FOLDER_BYTES = 85  # a socket's whole path must fit in 104
WATCH_SECONDS = 2
STOP_SECONDS, STOP_POLL_SECONDS = 60, 0.002
CONFIGURATION = "listen_addresses = ''\nshared_buffers = 32MB\nmax_wal_size = 256MB\nlog_min_error_statement = panic\n"
CPU_INFO = Path("/proc/cpuinfo")
PGVECTOR_TRIAL = (
    "BEGIN; CREATE EXTENSION IF NOT EXISTS vector; CREATE TEMP TABLE t (e real[]); "
    "CREATE INDEX ON t USING hnsw ((e::vector(64)) vector_ip_ops); "
    "INSERT INTO t SELECT array_fill(n::real, '{64}') FROM generate_series(1, 20) n; SET LOCAL enable_seqscan = off; "
    "SELECT 1 FROM t ORDER BY e::vector(64) <#> array_fill(1, '{64}')::vector(64) LIMIT 1; ROLLBACK"
)


class EmbeddedPostgres:
    """Listens only on a Unix socket in a private folder."""

    def __init__(self, home: Path) -> None:
        self.home = home.expanduser().resolve()
        self.folder = self.home / "postgres"
        self.data = self.folder / "data"
        self.programs = Programs(self.home, self.folder)
        self.sockets = self.folder
        if len(os.fsencode(self.folder)) > MAX_SOCKET_FOLDER_BYTES or set(str(self.folder)) & set(",:'\"\\"):
            self.sockets = Path("/tmp", "tonearm-" + hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:16])

    @property
    def url(self) -> str:
        return f"postgresql://postgres@/postgres?port=5432&host={quote(str(self.sockets))}"

    @contextmanager
    def running(self) -> Iterator[str]:
        """Yield the database's URL, and start the server again should it die meanwhile."""
        self.home.mkdir(parents=True, exist_ok=True)
        leaving = threading.Event()
        watcher = threading.Thread(target=self._watch, args=[leaving], daemon=True)
        with (self.home / "postgres.users").open("a") as users:
            with self._turn():
                fcntl.flock(users, fcntl.LOCK_SH)  # held by every process that uses the database
                self._start()
            watcher.start()
            try:
                yield self.url
            finally:
                leaving.set()
                watcher.join()
                with self._turn():
                    try:
                        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    except BlockingIOError:
                        pass  # another process still uses it
                    else:
                        if self._is_up():
                            self._stop()
                    fcntl.flock(users, fcntl.LOCK_UN)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Only one process at a time starts or stops the server."""
        with (self.home / "postgres.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _watch(self, leaving: threading.Event) -> None:
        while not leaving.wait(WATCH_SECONDS):
            try:
                with self._turn():
                    self._start()
            except (CommandError, OSError) as error:
                structlog.get_logger().error("the embedded database does not start", cause=str(error))

    def _is_up(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.sockets / ".s.PGSQL.5432")) == 0

    def _start(self) -> None:
        if self._is_up():
            return
        if self.programs.user:
            self.programs.open_way()
        for folder in (self.folder, self.sockets):
            self.programs.make_private(folder)
        if not self.data.exists():
            fresh = self.folder / "data.new"  # so that an interrupted first start leaves no half-made database
            shutil.rmtree(fresh, ignore_errors=True)
            self.programs.run("initdb", "-D", fresh, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale")
            with (fresh / "postgresql.conf").open("a") as configuration:
                configuration.write(CONFIGURATION)
            fresh.rename(self.data)
        options = f"-p 5432 -k {shlex.quote(str(self.sockets))}"
        if not self._runs_pgvector():
            options += f" -c {PGVECTOR_SETTING}=off"
        self.programs.run("pg_ctl", "start", "-D", self.data, "-l", self.folder / "log", "-o", options, "-t", "600")

    def _runs_pgvector(self) -> bool:
        """The wheel's is compiled for the processor that built it, and on a lesser one it crashes the whole server.

        So it is tried with no server running, once for each version and processor.
        """
        processor = re.findall(r"(?m)^(?:flags|Features)\s*:.*", CPU_INFO.read_text())[:1] if CPU_INFO.exists() else []
        tried = hashlib.sha256(repr((importlib.metadata.version(PACKAGE), processor)).encode()).hexdigest()[:16]
        if not (verdict := self.folder / f"pgvector-{tried}").exists():
            trial = self.programs.call("postgres", "--single", "-D", self.data, "postgres", script=PGVECTOR_TRIAL)
            if trial.returncode not in (0, -signal.SIGILL):
                return True  # another fault, which starting the server will meet and report
            verdict.write_text("crashes" if trial.returncode else "runs")
        return verdict.read_text() == "runs"

    def _stop(self) -> None:
        # pg_ctl's own wait looks only every 0.1 s.
        self.programs.run("pg_ctl", "stop", "-D", self.data, "-m", "fast", "--no-wait")
        give_up = time.monotonic() + STOP_SECONDS
        while (self.data / "postmaster.pid").exists() and time.monotonic() < give_up:
            time.sleep(STOP_POLL_SECONDS)

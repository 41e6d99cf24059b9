"""Debian's PgBouncer in front of a test's database, and a database that is frozen for a while."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest

from deploy.processes import free_ports
from tests.processes import eventually, postmaster

PASSWORD = "hunter2"


@contextmanager
def pgbouncer(database_url, pool_size=2):
    """Yield its URL and its certificate, which is for `localhost`. Each transaction gets the next connection."""
    if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("needs PgBouncer")
    parts, port = urlsplit(database_url), next(free_ports())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test"
        command = ["openssl", *request.split(), "-addext", "subjectAltName=DNS:localhost"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        (folder / "users").write_text(f'"postgres" "{PASSWORD}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\nmusic = host={parse_qs(parts.query)['host'][0]} port=5432 dbname={parts.path[1:]}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "client_tls_sslmode = prefer\nclient_tls_key_file = key\nclient_tls_cert_file = cert\n"
            f"pool_mode = transaction\ndefault_pool_size = {pool_size}\nserver_round_robin = 1\n"
            # Whatever a client leaves in a session is gone by its next transaction.
            "server_reset_query_always = 1\n"
        )
        user = {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid} if os.geteuid() == 0 else {}
        for path in [folder, *folder.iterdir()] if user else []:
            shutil.chown(path, **user)
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen([program, "pgbouncer.ini"], cwd=folder, stderr=log, **user) as process,
        ):
            try:
                eventually(lambda: process.poll() is not None or "process up" in (folder / "log").read_text())
                assert process.poll() is None, (folder / "log").read_text()
                yield f"postgresql://postgres:{PASSWORD}@localhost:{port}/music", folder / "cert"
            finally:
                process.kill()


@contextmanager
def frozen(postgres):
    main = postmaster(postgres.home)
    main.suspend()
    processes = [main, *main.children()]
    try:
        _signal(processes, signal.SIGSTOP)
        yield
    finally:
        _signal(processes, signal.SIGCONT)


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)

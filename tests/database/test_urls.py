"""URLs as providers hand them out, and what is said when one does not work."""

import socket
import subprocess
import sys
from contextlib import aclosing

import pytest
from sqlalchemy import text
from structlog.testing import capture_logs

from tests.database.servers import PASSWORD, pgbouncer
from tests.processes import run
from tests.sql import execute
from tonearm_shared.database import Pool, driver_of
from tonearm_shared.problems import Unavailable
from tonearm_shared.settings import Settings


@pytest.fixture(scope="module")
async def managed(new_database):
    with pgbouncer(await new_database()) as url_and_certificate:
        yield url_and_certificate


async def stream_of(url, *questions):
    """Whether a working connection is encrypted, and the values of some socket options."""
    async with aclosing(Pool(Settings(database_url=url))) as pool, pool.begin() as connection:
        assert await connection.scalar(text("SELECT 6 * 7")) == 42
        transport = (await driver_of(connection))._transport
        values = [transport.get_extra_info("socket").getsockopt(*question) for question in questions]
        return transport.get_extra_info("ssl_object") is not None, *values


@pytest.mark.parametrize(
    ("options", "encrypted"),
    [
        ("sslmode=require&channel_binding=require", True),
        ("sslmode=disable&channel_binding=require", True),
        ("sslmode=disable&channel_binding=prefer&gssencmode=disable&connect_timeout=10", False),
        ("sslmode=require&supa=base-pooler.x&pgbouncer=true&sslsni=1&target_session_attrs=read-write", True),
        ("sslmode=verify-full&sslrootcert={certificate}&application_name=a%20b", True),
        ("sslrootcert=system", True),
    ],
)
async def test_libpqs_options_work(managed, monkeypatch, options, encrypted):
    url, certificate = managed
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert await stream_of(f"{url}?{options.format(certificate=certificate)}") == (encrypted,)


async def test_hostaddr_spares_the_lookup(managed):
    assert await stream_of(managed[0].replace("@localhost", "@") + "?hostaddr=127.0.0.1") == (True,)


async def test_keepalives_reach_the_socket(managed):
    questions = (socket.SOL_SOCKET, socket.SO_KEEPALIVE), (socket.IPPROTO_TCP, socket.TCP_KEEPCNT)
    assert await stream_of(f"{managed[0]}?keepalives=1&keepalives_count=3", *questions) == (True, 1, 3)
    assert await stream_of(f"{managed[0]}?keepalives=0", questions[0]) == (True, 0)


async def test_channel_binding_is_not_dropped_in_silence_unless_the_certificate_is_verified(managed):
    url, certificate = managed
    with capture_logs() as logs:
        await stream_of(f"{url}?channel_binding=require&sslmode=verify-full&sslrootcert={certificate}")
        await stream_of(f"{url}?channel_binding=require")
    assert [entry["options"] for entry in logs] == [["channel_binding"]]


async def test_other_options_are_the_servers_settings(database_url):
    url = f"{database_url}&options=-c%20search_path%3Dmusic&work_mem=7MB"
    async with aclosing(Pool(Settings(database_url=url))) as pool, pool.begin() as connection:
        assert [await connection.scalar(text(f"SHOW {name}")) for name in ("search_path", "work_mem")] == [
            "music",
            "7MB",
        ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("/music", "/music?sslmode=verify-full&sslrootcert=/no/ca.pem", "/no/ca.pem, is missing"),
        ("/music", "/music?sslrootcert=system", "certificate is not trusted"),
        ("/music", "/music?sslmode=verify-ca", "root certificate file"),
        ("/music", "/music?sslmode=sure", "`sslmode` parameter must be one of"),
        ("/music", "/music?gssencmode=require", "gssencmode=require is not supported"),
        ("/music", "/music?connect_timeout=soon", "connect_timeout must be a whole number"),
        ("/music", "/music?colour=red", "colour"),
        ("/music", "/films", "films"),
        (PASSWORD, f"{PASSWORD}x", "authentication failed"),
        (PASSWORD, f"x@{PASSWORD}", "percent-encode"),
        (PASSWORD, f"{PASSWORD}/x", "percent-encode"),
        (PASSWORD, f"{PASSWORD}?x", "percent-encode"),
    ],
)
async def test_a_url_that_does_not_work_is_told_why_without_its_password(managed, old, new, cause):
    with capture_logs() as logs, pytest.raises(Unavailable) as raised:
        await stream_of(managed[0].replace(old, new))
    assert cause in logs[0]["cause"]
    assert PASSWORD not in f"{logs} {raised.value}"


async def test_a_role_that_may_not_create_tables_gets_one_line(database_url):
    await execute(database_url, "CREATE ROLE listener LOGIN")
    result = run("migrate", database_url=database_url.replace("//postgres@", "//listener@"))
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "Grant it CREATE" in line
    assert "permission denied for schema public" in line


SLOW_LOOKUP = """
import asyncio, gc, socket, uvloop
from tonearm_shared.database.connection import connect
from tonearm_shared.database.url import read_url

async def main():
    try:
        await connect(read_url("postgresql://music@database.test/music"), 0.2)
    except Exception as error:
        print(error)
    await asyncio.sleep(1.5)
    gc.collect()

with socket.socket(type=socket.SOCK_DGRAM) as name_server:
    name_server.bind(("127.0.0.1", 53))
    uvloop.run(main())
"""


def test_a_lookup_that_fails_late_leaves_no_stray_exception(tmp_path):
    """In an empty network, whose one name server never answers."""
    (tmp_path / "resolv.conf").write_text("nameserver 127.0.0.1\noptions timeout:1 attempts:1\n")
    sandbox = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--bind", tmp_path / "resolv.conf", "/etc/resolv.conf"]
    if subprocess.run(["sh", "-c", '[ "$(id -u)" = 0 ] && "$@" true', "-", *sandbox], capture_output=True).returncode:
        pytest.skip("needs root and Bubblewrap")
    result = subprocess.run([*sandbox, sys.executable, "-c", SLOW_LOOKUP], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("The database cannot be reached: it does not answer.\n", "")

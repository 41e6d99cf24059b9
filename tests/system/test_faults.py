import fcntl
import os
import shutil
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.processes import eventually, postmaster
from tonearm_shared.samples import SAMPLES

CANON, ODE = SAMPLES["canon"].path, SAMPLES["ode-to-joy"].path


def identified(server, path):
    return [match["song"]["title"] for match in server.upload("/v1/identify", path).json()["matches"]]


def test_a_service_that_is_down_or_hangs_costs_only_its_own_part(start_server, hits, refusing, hanging):
    gateway = start_server(
        "gateway", hits_url=hits.url, genre_url=refusing, liveness_url=hanging.url, deadline_seconds=8
    )
    reply = gateway.upload("/v1/analyze?include=hits,genre,liveness", CANON)
    answer = reply.json()
    assert (reply.status_code, answer["genre"], answer["liveness"]) == (200, None, None)
    assert len(answer["hits"]["tracks"]) == 1
    assert {name: error["status"] for name, error in answer["errors"].items()} == {"genre": 503, "liveness": 504}
    alone = gateway.upload("/v1/genre", CANON)
    assert (alone.status_code, alone.headers["retry-after"]) == (503, "2")
    ready = gateway.client.get("/readyz")
    assert ready.status_code == 503
    assert [name for name in ("genre", "liveness", "hits") if f"{name}:" in ready.json()["detail"]] == [
        "genre",
        "liveness",
    ]


def test_a_killed_service_is_used_again_once_it_is_back(start_server):
    service = start_server("hits")
    gateway = start_server("gateway", hits_url=service.url)
    before = gateway.upload("/v1/hits/rank", CANON).json()
    service.process.kill()
    service.process.wait()
    assert gateway.client.get("/readyz").status_code == 503
    start_server("hits", "--port", service.url.rpartition(":")[2])
    assert gateway.client.get("/readyz").status_code == 200
    assert gateway.upload("/v1/hits/rank", CANON).json() == before


def test_a_frozen_replica_costs_no_answer_and_is_used_again_once_it_thaws(start_server, hits):
    frozen = start_server("hits")
    gateway = start_server("gateway", hits_url=f"{frozen.url},{hits.url}")
    expected = gateway.upload("/v1/analyze?include=hits", CANON).json()
    frozen.process.send_signal(signal.SIGSTOP)
    try:
        assert gateway.client.get("/readyz").status_code == 200
        assert [gateway.upload("/v1/analyze?include=hits", CANON).json() for _ in range(3)] == [expected] * 3
    finally:
        frozen.process.send_signal(signal.SIGCONT)
    eventually(lambda: gateway.upload("/v1/hits/rank", CANON, {"x-request-id": "thawed"}) and "thawed" in frozen.log())


def test_while_postgres_is_away_the_rest_answer_and_then_all_recovers(start_server, hits):
    # With the other analysing services out of its process, the server starts sooner.
    server = start_server(**{f"{name}_url": hits.url for name in ("genre", "segments", "liveness", "hits")})
    server.upload("/v1/songs", CANON).raise_for_status()
    with (server.home / "postgres.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # holds off the restart
        database = postmaster(server.home)
        for process in [database, *database.children()]:
            process.kill()
        answer = server.upload("/v1/analyze?include=identify,hits", CANON).json()
        assert answer["hits"]
        assert answer["errors"]["identify"]["code"] == "unavailable"
        assert "database" in server.client.get("/readyz").json()["detail"]
    eventually(lambda: server.client.get("/readyz").status_code == 200)
    assert identified(server, CANON) == ["Canon in D"]


def test_two_servers_share_a_home_and_the_last_one_stops_the_database(start_server):
    first = start_server("identify")
    second = start_server("identify", home=first.home)
    database = postmaster(first.home)
    first.upload("/v1/songs", CANON).raise_for_status()
    assert first.stop() == 0
    assert identified(second, CANON) == ["Canon in D"]
    assert postmaster(first.home) == database
    assert second.stop() == 0
    assert not (first.home / "postgres/data/postmaster.pid").exists()


def test_an_enrolled_song_survives_kill_9(start_server):
    first = start_server("identify")
    first.upload("/v1/songs", CANON).raise_for_status()
    first.process.kill()
    assert identified(start_server("identify", home=first.home), CANON) == ["Canon in D"]


def test_sigterm_lets_admitted_requests_finish(start_server, hanging):
    gateway = start_server("gateway", hits_url=hanging.url)
    with ThreadPoolExecutor(1) as thread:
        reply = thread.submit(gateway.client.post, "/v1/hits/rank")
        call = hanging.accept()
        gateway.process.send_signal(signal.SIGTERM)
        eventually(
            lambda: not [c for c in psutil.Process(gateway.process.pid).net_connections() if c.status == "LISTEN"]
        )
        call.sendall(b"HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\nlate")
        assert reply.result().text == "late"
    assert gateway.process.wait(60) == 0


@pytest.fixture
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", folder], capture_output=True).returncode:
            pytest.skip("needs the right to mount a small file system")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_gives_a_clear_error_and_a_whole_catalog(small_disk, start_server):
    server = start_server("identify", home=small_disk)
    server.upload("/v1/songs", CANON).raise_for_status()
    before = server.client.get("/v1/catalog/export").text
    database = postmaster(small_disk)
    rows = "song,film\n" + "".join(f"Song {number},Film {number}\n" for number in range(100_000))
    for free_mb in (70, 25):  # enough to begin with, and not
        with (small_disk / "filler").open("wb") as filler:
            os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(small_disk).free - free_mb * 10**6)
        reply = server.client.post("/v1/catalog/import", content=rows, headers={"content-type": "text/csv"})
        assert (reply.status_code, reply.json()["code"]) == (507, "disk_full")
        assert identified(server, CANON) == ["Canon in D"]
    assert postmaster(small_disk) == database
    assert "PANIC" not in (small_disk / "postgres/log").read_text()
    (small_disk / "filler").unlink()
    eventually(lambda: server.client.get("/readyz").status_code == 200)
    assert server.client.get("/v1/catalog/export").text == before
    assert server.upload("/v1/songs", ODE).status_code == 201
    assert identified(server, CANON) == ["Canon in D"]

"""A real server behind PgBouncer in transaction mode, and with its database frozen."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.database.servers import frozen, pgbouncer
from tests.processes import Server, eventually, run
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.samples import SAMPLES

CANON = SAMPLES["canon"].path


@pytest.fixture(scope="module")
async def url(new_database):
    with pgbouncer(await new_database(), pool_size=4) as (pooled, _):
        yield pooled


@pytest.fixture(scope="module")
def pooled(url):
    """It makes its own tables through the pooler."""
    with Server(database_url=url) as server:
        server.upload("/v1/songs", CANON).raise_for_status()
        yield server


def test_searches_at_once_all_succeed(pooled):
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda _: pooled.client.get("/v1/songs", params={"q": "canon"}), range(60)))
    assert {reply.json()["items"][0]["title"] for reply in replies} == {"Canon in D"}


def test_a_job_is_done(pooled):
    job = pooled.upload("/v1/jobs", CANON, kind="scan").headers["location"]
    assert len(eventually(lambda: pooled.client.get(job).json()["result"])["cues"]) == 1


def test_a_backup_undoes_an_import_and_a_deleted_track(pooled, url, tmp_path):
    added = pooled.client.post("/v1/tracks", files={"audio": CANON.read_bytes()[:60_000]})
    track = f"/v1/tracks/{added.json()['id']}"
    before = pooled.client.get("/v1/catalog/export").text
    assert run("backup", tmp_path / "all.zip", database_url=url, home=tmp_path).stderr == ""
    rows = "song,film\nA Song,A Film\n"
    pooled.client.post("/v1/catalog/import", content=rows, headers={"content-type": "text/csv"}).raise_for_status()
    pooled.client.delete(track).raise_for_status()
    assert "A Film" in pooled.client.get("/v1/catalog/export").text
    assert run("restore", "--replace", tmp_path / "all.zip", database_url=url, home=tmp_path).stderr == ""
    assert pooled.client.get("/v1/catalog/export").text == before
    assert pooled.client.get(track).json() == added.json()


def test_while_the_database_is_frozen_the_other_services_answer(pooled, postgres):
    routes = ["/readyz", "/v1/songs", "/v1/tracks", "/v1/jobs/00000000-0000-0000-0000-000000000000"]
    with frozen(postgres), ThreadPoolExecutor(4) as threads:
        replies = threads.map(pooled.client.get, routes)
        answer = pooled.upload("/v1/analyze?include=identify,hits", CANON).json()
        assert [reply.status_code for reply in replies] == [503] * len(routes)
    assert answer["hits"]
    assert answer["errors"]["identify"]["code"] == "unavailable"
    eventually(lambda: pooled.client.get("/readyz").status_code == 200)
    assert "never retrieved" not in pooled.log()


def test_a_405_lists_every_method(pooled):
    paths = pooled.client.get("/openapi.json").json()["paths"]
    assert len(paths) > 2 * len(SERVICES)
    for path in (path for path in paths if path.startswith("/v1/")):
        reply = pooled.client.options(re.sub("{.*?}", "1", path))
        allowed = set(reply.headers.get("allow", "").lower().split(", ")) - {"head"}
        assert (path, reply.status_code, allowed) == (path, 405, set(paths[path]))

import pytest

from tests.media import encode, music
from tests.processes import eventually
from tests.sql import count
from tonearm_shared.samples import SAMPLES

CANON, ODE = SAMPLES["canon"].path, SAMPLES["ode-to-joy"].path
QUICK = {"job_heartbeat_seconds": 2}


def ended(server, location, headers=None):
    def job():
        found = server.client.get(location, headers=headers).raise_for_status().json()
        return found["status"] in ("done", "failed") and found

    return eventually(job)


def test_a_job_gives_what_the_direct_route_gives(server):
    server.upload("/v1/songs", ODE).raise_for_status()
    for kind, route in (("analyze", "/v1/analyze"), ("scan", "/v1/identify/scan")):
        reply = server.upload("/v1/jobs", ODE, kind=kind, artist="Adele")
        assert (reply.status_code, reply.headers["location"]) == (202, f"/v1/jobs/{reply.json()['id']}")
        job = ended(server, reply.headers["location"])
        assert (job["status"], job["progress"], job["error"]) == ("done", 1, None)
        assert job["result"] == server.upload(route, ODE, artist="Adele").json()


def test_jobs_are_listed_newest_first_in_pages_that_outlast_a_deletion(server):
    def create(name, kind):
        return server.client.post("/v1/jobs", files={"audio": (name, clip)}, data={"kind": kind, "include": "hits"})

    clip = encode(music(4))
    kinds = {"Amélie.wav": "scan", "b.wav": "scan", "c.wav": "analyze"}
    ids = [create(name, kind).json()["id"] for name, kind in kinds.items()]
    oldest, newest = (f"/v1/jobs/{each}" for each in ids[:2])
    create("a stranger's.wav", "scan").raise_for_status()
    assert server.client.get("/v1/jobs").json()["items"] == []  # it has no keys
    first = server.client.get("/v1/jobs", params={"kind": "scan", "limit": 1, "id": ids}).json()
    assert [job["name"] for job in first["items"]] == ["b.wav"] and "result" not in first["items"][0]
    server.client.delete(newest).raise_for_status()
    assert [job["name"] for job in server.client.get(first["next"]).json()["items"]] == ["Amélie.wav"]
    ended(server, oldest)
    assert 'FILE "Amélie.wav"' in server.client.get(f"{oldest}/export?format=cue").content.decode()
    assert server.client.get("/v1/jobs?cursor=1").status_code == 422


async def test_keys_idempotency_and_limits(start_server, database_url, hits):
    gateway = start_server(
        "gateway", database_url=database_url, hits_url=hits.url, read_keys="a,b", max_seconds=10, job_max_seconds=50
    )
    a, b = ({"authorization": f"Bearer {key}", "idempotency-key": "once"} for key in "ab")
    first, repeat, others = (gateway.upload("/v1/jobs", CANON, key, include="hits") for key in (a, a, b))
    assert first.json() == repeat.json() != others.json()
    assert gateway.upload("/v1/jobs", CANON, a, include="hits", title="Other").status_code == 409
    assert gateway.upload("/v1/analyze", CANON, a).status_code == 413
    assert gateway.upload("/v1/jobs", ODE, b).status_code == 413
    location = first.headers["location"]
    listed = gateway.client.get("/v1/jobs", headers=a).json()["items"]
    assert [(job["id"], job["name"]) for job in listed] == [(first.json()["id"], "canon.mp3")]
    renamed = {"files": {"audio": ("other.mp3", CANON.read_bytes())}, "data": {"include": "hits"}}
    assert gateway.client.post("/v1/jobs", headers=a, **renamed).json() == first.json()
    assert [gateway.client.request(method, location, headers=b).status_code for method in ("GET", "DELETE")] == [
        404,
        404,
    ]
    assert ended(gateway, location, a)["status"] == ended(gateway, others.headers["location"], b)["status"] == "done"
    assert (await count(database_url, "jobs"), await count(database_url, "job_audio")) == (2, 0)


@pytest.mark.parametrize("how", ["kill", "terminate"])
def test_another_replica_finishes_the_job_of_one_that_is_gone(start_server, database_url, hanging, hits, how):
    first = start_server("gateway", database_url=database_url, hits_url=hanging.url)
    location = first.upload("/v1/jobs", CANON, include="hits").headers["location"]
    hanging.accept()
    assert eventually(lambda: first.client.get(location).json()["progress"]) < 1
    getattr(first.process, how)()
    lapse = QUICK if how == "kill" else {"job_heartbeat_seconds": 3600}  # a clean stop hands the job over at once
    second = start_server("gateway", database_url=database_url, hits_url=hits.url, **lapse)
    assert ended(second, location)["result"]["audio"]["tags"]["title"] == "Canon in D"


async def test_a_job_that_keeps_killing_its_worker_fails_with_a_reason(start_server, database_url, hanging):
    location = None
    for _ in range(3):
        worker = start_server("gateway", database_url=database_url, hits_url=hanging.url, **QUICK)
        location = location or worker.upload("/v1/jobs", CANON, include="hits").headers["location"]
        hanging.accept()
        worker.process.kill()
    job = ended(start_server("gateway", database_url=database_url, **QUICK), location)
    assert (job["status"], job["error"]["code"]) == ("failed", "worker_killed")
    assert await count(database_url, "job_audio") == 0


async def test_deleting_a_running_job_stops_it_and_removes_its_data(start_server, database_url, hanging):
    gateway = start_server("gateway", database_url=database_url, hits_url=hanging.url, max_queued_jobs=1)
    location = gateway.upload("/v1/jobs", CANON, include="hits").headers["location"]
    call = hanging.accept()
    assert gateway.upload("/v1/jobs", CANON).json()["code"] == "overloaded"
    assert gateway.client.delete(location).status_code == 204
    call.settimeout(120)
    while call.recv(1 << 16):  # until the worker hangs up
        pass
    assert gateway.client.get(location).status_code == 404
    assert await count(database_url, "job_audio") == 0


async def test_finished_jobs_expire(start_server, database_url, hits):
    first = start_server("gateway", database_url=database_url, hits_url=hits.url)
    location = first.client.post("/v1/jobs", files={"audio": encode(music(1))}, data={"include": "hits"}).headers[
        "location"
    ]
    ended(first, location)
    start_server("gateway", database_url=database_url, job_expiry_seconds=0.001)
    eventually(lambda: first.client.get(location).status_code == 404)
    assert await count(database_url, "jobs") == 0

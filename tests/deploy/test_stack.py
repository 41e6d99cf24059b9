"""The compose topology as real processes, on a real PostgreSQL server."""

import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from deploy.compose_file import ROOT
from deploy.processes import Stack
from tests.processes import Server, eventually
from tonearm_shared.contract.registry import ANALYSES, SERVICES
from tonearm_shared.samples import SAMPLES

SONG, OTHER_SONG = SAMPLES["canon"].path, SAMPLES["mountain-king"].path
CLIP_BYTES = 60_000
CLIENTS = 2
PAUSE_SECONDS = 0.3


def audio(path, size=None):
    return {"audio": (path.name, path.read_bytes()[:size])}


@pytest.fixture(scope="module")
async def database(new_database):
    return await new_database()


@pytest.fixture(scope="module")
def stack(database, tmp_path_factory):
    variables = {"IDENTIFY_REPLICAS": "2", "TONEARM_MAX_ROWS": "2"}
    with Stack(tmp_path_factory.mktemp("stack"), database, **variables).running() as running:
        yield running


@pytest.fixture(scope="module")
def gateway(stack):
    with stack.client() as client:
        client.post("/v1/songs", files=audio(SONG)).raise_for_status()
        yield client


def test_the_stack_answers_as_one_process_does(gateway, database):
    answer = gateway.post("/v1/analyze", files=audio(SONG)).json()
    assert answer["errors"] == {}
    assert answer["identify"]["matches"][0]["song"]["title"] == SAMPLES["canon"].title
    with Server(database_url=database, job_workers=0) as server:
        assert answer == server.upload("/v1/analyze", SONG).json()


def test_the_gateway_takes_only_the_key_and_a_service_only_the_token(stack):
    key, token = stack.secrets["TONEARM_API_KEYS"], stack.secrets["TONEARM_SERVICE_TOKEN"]
    for name, (container, *_) in stack.containers.items():
        with httpx.Client(base_url=container.url, trust_env=False) as client:
            replies = [client.get("/v1/models", headers={"Authorization": f"Bearer {s}"}) for s in ("x", key, token)]
        assert [reply.status_code for reply in replies] == ([401, 200, 401] if name == "gateway" else [401, 401, 200])


def test_a_song_enrolled_through_one_replica_is_found_through_the_other_until_deleted(stack):
    first, second = stack.containers["identify"]
    with stack.client(first) as one, stack.client(second) as other:

        def found():
            matches = other.post("/v1/identify", files=audio(OTHER_SONG, CLIP_BYTES)).json()["matches"]
            return [match["song"]["id"] for match in matches]

        assert found() == []
        song = one.post("/v1/songs", files=audio(OTHER_SONG)).json()["id"]
        assert found() == [song]
        one.delete(f"/v1/songs/{song}").raise_for_status()
        assert found() == []


def test_calls_on_one_connection_are_spread_over_the_replicas(stack, gateway):
    for _ in range(10):
        gateway.get("/v1/catalog", headers={"X-Request-ID": "spread"}).raise_for_status()

    def served():
        return [replica.log.read_text().count('"spread"') for replica in stack.containers["identify"]]

    eventually(lambda: sum(served()) == 10)
    assert served() == [5, 5]


def test_a_change_to_the_catalog_goes_past_a_frozen_replica(stack, gateway):
    def add(title):
        table = f"song,film\n{title},A Film\n"
        return gateway.post("/v1/catalog/import", content=table, headers={"content-type": "text/csv"}).status_code

    frozen = stack.containers["identify"][0].process
    frozen.send_signal(signal.SIGSTOP)
    try:
        assert [add("First"), add("Second")] == [200, 200]
    finally:
        frozen.send_signal(signal.SIGCONT)


def test_a_job_is_done_on_the_migrated_tables(gateway):
    job = gateway.post("/v1/jobs", files=audio(SONG), data={"kind": "scan"}).headers["location"]
    eventually(lambda: gateway.get(job).json()["status"] in ("done", "failed"))
    assert [cue["song"]["title"] for cue in gateway.get(job).json()["result"]["cues"]] == [SAMPLES["canon"].title]


def test_a_setting_in_the_env_file_takes_effect(gateway):
    table = "title,artist_name\nA,B\nC,D\nE,F\n"
    assert gateway.post("/v1/hits/rank", content=table, headers={"content-type": "text/csv"}).status_code == 413


def test_a_track_is_kept_in_the_library(gateway):
    track = gateway.post("/v1/tracks", files=audio(SONG, CLIP_BYTES), data={"title": "Kept"}).json()
    assert [item["id"] for item in gateway.get("/v1/tracks", params={"q": "kept"}).json()["items"]] == [track["id"]]


def test_the_shards_that_the_setting_adds_find_each_other(gateway, database, tmp_path):
    sharded = Stack(tmp_path, database, TONEARM_SHARDS="2")
    sharded.containers = {name: sharded.containers[name] for name in ("identify", "identify-1")}
    with sharded.running():
        for (shard,) in sharded.containers.values():
            with sharded.client(shard) as client:
                (match,) = client.post("/v1/identify", files=audio(SONG, CLIP_BYTES)).json()["matches"]
            assert match["song"]["title"] == SAMPLES["canon"].title


def test_the_alerts_read_only_metrics_that_exist(gateway):
    gateway.get("/readyz")
    metrics, rules = gateway.get("/metrics").text, (ROOT / "deploy/alerts.yml").read_text()
    names = set(re.findall(r"\b(?:tonearm|process)_\w+", rules))
    assert len(names) == 3
    assert names <= set(re.findall(r"^\w+", metrics, re.MULTILINE))
    assert 'route="/readyz"' in metrics


@pytest.mark.parametrize("name", [name for name in SERVICES if name in ANALYSES])
def test_no_request_fails_while_a_service_restarts(stack, gateway, name):
    def ask():
        reply = gateway.post("/v1/analyze", params={"include": name}, files=audio(SONG, CLIP_BYTES))
        return reply.status_code, reply.json().get(name)

    def load():
        while not restarted.wait(PAUSE_SECONDS):
            outcomes.append(ask())

    expected, outcomes, restarted = ask(), [], threading.Event()
    container = stack.containers[name][0]
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(load) for _ in range(CLIENTS)]
        try:
            eventually(lambda: outcomes)
            assert container.stop() == 0
            container.start()
            container.wait_until_ready()
        finally:
            restarted.set()
        for client in clients:
            client.result()
    assert expected[0] == 200
    assert len(outcomes) > CLIENTS
    assert all(outcome == expected for outcome in outcomes)

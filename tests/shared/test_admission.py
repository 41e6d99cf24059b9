import asyncio

import httpx
import pytest
import uvicorn

from tonearm_shared.http.places import Places
from tonearm_shared.problems import RateLimited
from tonearm_shared.runtime import Runtime
from tonearm_shared.service import create_app
from tonearm_shared.settings import Settings


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def test_past_the_queue_the_answer_is_503_and_those_admitted_finish_whole(toy, serving):
    async with serving(toy.service, threads=1, queue_per_thread=3) as client:
        admitted = [asyncio.create_task(client.post("/v1/hold", content=bytes(size))) for size in (1, 2, 3)]
        await until(lambda: toy.running)
        refused = await client.post("/v1/hold")
        assert (refused.status_code, refused.json()["code"], refused.headers["retry-after"]) == (503, "overloaded", "2")
        assert (await client.get("/healthz")).status_code == 200
        toy.release.set()
        assert [reply.json()["bytes"] for reply in await asyncio.gather(*admitted)] == [1, 2, 3]
        metrics = (await client.get("/metrics")).text
    for line in ("tonearm_queue_seconds_count", "tonearm_compute_seconds_count"):
        assert f'{line}{{stage="toy.<locals>.hold"}} 3.0' in metrics


async def test_a_deadline_frees_the_worker(toy, serving):
    async with serving(toy.service, deadline_seconds=0.2) as client:
        reply = await client.post("/v1/hold")
        assert (reply.status_code, reply.json()["code"]) == (504, "deadline_exceeded")
        await until(lambda: not toy.running)


async def test_a_client_that_hangs_up_frees_the_worker(toy):
    with Runtime(Settings()) as runtime:
        server = uvicorn.Server(uvicorn.Config(create_app(toy.service, runtime), port=0, log_config=None, ws="none"))
        serving = asyncio.create_task(server.serve())
        await until(lambda: server.started)
        port = server.servers[0].sockets[0].getsockname()[1]
        async with httpx.AsyncClient(trust_env=False, timeout=None) as client:
            call = asyncio.create_task(client.post(f"http://127.0.0.1:{port}/v1/hold", content=b"x"))
            await until(lambda: toy.running)
            call.cancel()
            await until(lambda: not toy.running)
        assert not toy.release.is_set()
        server.should_exit = True
        await serving


async def test_a_body_past_the_limit_is_refused_whether_or_not_it_declares_its_length(toy, serving):
    sent = []

    async def endless():
        while True:
            sent.append(1)
            yield bytes(400)

    async with serving(toy.service, max_table_bytes=1000) as client:
        assert (await client.post("/v1/hold", content=endless(), headers={"content-length": "1001"})).status_code == 413
        assert not sent
        assert (await client.post("/v1/hold", content=endless())).json()["code"] == "too_large"
        assert len(sent) == 3
        assert (await client.post("/v1/hold", files={"audio": bytes(1001)})).status_code == 413  # it takes no audio


async def test_an_upload_that_stops_gives_up_its_place(toy, serving):
    async def stuck():
        yield b"x"
        await asyncio.Event().wait()

    async with serving(toy.service, stall_seconds=0.1, threads=1, queue_per_thread=1) as client:
        assert (await client.post("/v1/hold", content=stuck())).status_code == 408
        assert (await client.post("/v1/quick")).status_code == 200


async def drip(pause):
    while True:
        yield b"x"
        await asyncio.sleep(pause)


async def test_slow_uploads_hold_no_place_in_the_queue(toy, serving):
    async with serving(toy.service, threads=1, queue_per_thread=1) as client:
        slow = [asyncio.create_task(client.post("/v1/hold", content=drip(0.05))) for _ in range(16)]
        await asyncio.sleep(0.1)
        toy.release.set()
        assert (await client.post("/v1/hold", content=b"abc")).json() == {"bytes": 3}
        assert not any(call.done() for call in slow)
        for call in slow:
            call.cancel()


async def test_an_upload_that_never_pauses_but_is_too_slow_is_ended(toy, serving):
    async with serving(toy.service, stall_seconds=0.3) as client:
        assert (await client.post("/v1/hold", content=drip(0.01))).json()["code"] == "upload_stalled"


def test_one_caller_cannot_take_all_room_for_uploads():
    places = Places(Settings(max_uploads=8))
    for _ in range(2):
        places.start_upload("greedy")
    with pytest.raises(RateLimited):
        places.start_upload("greedy")
    places.start_upload("other")
    places.end_upload("greedy")
    places.start_upload("greedy")


async def test_a_bug_is_a_problem_that_keeps_its_details_to_the_log(toy, serving):
    async with serving(toy.service) as client:
        reply = await client.get("/v1/bug", headers={"x-request-id": "abc"})
    assert (reply.status_code, reply.headers["content-type"]) == (500, "application/problem+json")
    assert reply.headers["x-request-id"] == "abc"
    assert "private detail" not in reply.text

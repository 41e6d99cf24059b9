"""A service whose work lasts until the test lets it end, to show what the skeleton does around it."""

import threading
from types import SimpleNamespace

import pytest
from fastapi import APIRouter, Request

from tonearm_shared.contract.analysis import Answers
from tonearm_shared.engine import Engine
from tonearm_shared.runtime import CurrentRuntime
from tonearm_shared.service import Service
from tonearm_shared.workers import checkpoint


class ToyEngine(Engine):
    name = "toy"

    def load(self):
        pass

    def cards(self):
        return []

    async def analyze(self, recording, wanted):
        return Answers(audio=recording.info)


@pytest.fixture
def toy():
    router, release, running = APIRouter(), threading.Event(), []

    def hold():
        running.append(1)
        try:
            while not release.wait(0.01):
                checkpoint()
        finally:
            running.pop()

    @router.post("/v1/hold")
    async def held(request: Request, runtime: CurrentRuntime):
        body = await request.body()
        await runtime.workers.run(hold)
        return {"bytes": len(body)}

    @router.get("/v1/songs")
    @router.post("/v1/songs")
    @router.post("/v1/quick")
    @router.get("/getmovies/")
    async def quick():
        return {}

    @router.get("/v1/bug")
    async def bug():
        raise KeyError("private detail")

    yield SimpleNamespace(service=Service(ToyEngine, router), release=release, running=running)
    release.set()

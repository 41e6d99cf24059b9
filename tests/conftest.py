import tempfile
import uuid
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import httpx
import hypothesis
import pytest

from tests.processes import Server
from tests.sql import execute
from tonearm.runtime.postgres import EmbeddedPostgres
from tonearm_shared.runtime import Runtime
from tonearm_shared.service import create_app
from tonearm_shared.settings import Settings

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    # Not tmp_path: for root the server runs as `nobody`, who cannot enter pytest's folders.
    with tempfile.TemporaryDirectory() as home, (server := EmbeddedPostgres(Path(home))).running():
        yield server


@pytest.fixture(scope="session")
def new_database(postgres):
    """`await new_database()` gives the URL of an empty database."""

    async def create():
        name = f"test_{uuid.uuid4().hex}"
        await execute(postgres.url, f"CREATE DATABASE {name}")
        return postgres.url.replace("/postgres?", f"/{name}?")

    return create


@pytest.fixture
async def database_url(new_database):
    return await new_database()


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """`async with serving(SERVICE, **settings) as client` runs one service alone, in this process."""

    @asynccontextmanager
    async def serve(service, **settings):
        with Runtime(Settings(**{"home": tmp_path_factory.mktemp("home"), **settings})) as runtime:
            app = create_app(service, runtime)
            client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
            async with app.router.lifespan_context(app), client:
                yield client

    return serve


@pytest.fixture(scope="session")
def server():
    """A real `tonearm serve` with no settings. Tests share its catalog."""
    with Server() as running:
        yield running


@pytest.fixture
def start_server():
    """`start_server("genre", api_keys="k")` is a real `tonearm serve genre`, stopped after the test."""
    with ExitStack() as stack:
        yield lambda *arguments, **settings: stack.enter_context(Server(*arguments, **settings))

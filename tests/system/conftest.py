import socket
from types import SimpleNamespace

import pytest

from tests.processes import Server


@pytest.fixture
def hanging():
    """An address that accepts calls and never answers. `hanging.accept()` waits for the next one."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(120)
        calls = []
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        yield SimpleNamespace(url=url, accept=lambda: calls.append(listener.accept()[0]) or calls[-1])
        for call in calls:
            call.close()


@pytest.fixture
def refusing():
    """The URL of a port that is ours and closed."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


@pytest.fixture(scope="session")
def hits():
    """The lightest service, alone, for gateways to call."""
    with Server("hits") as running:
        yield running

import logging
import shutil
from dataclasses import dataclass

import pytest

from tests.cli.media import encode, excerpt
from tests.processes import Server
from tonearm import Client
from tonearm.main import main
from tonearm_shared.samples import SAMPLES

KEY = "sesame"


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture(scope="package")
def own_server():
    """Not the shared one, as these tests count what is in the catalog."""
    with Server(api_keys=KEY) as running:
        running.client.headers["Authorization"] = f"Bearer {KEY}"
        yield running


@pytest.fixture
def client(own_server):
    with Client(own_server.url, KEY) as connected:
        yield connected


@pytest.fixture
def command(monkeypatch, capfd, tmp_path):
    """`command("analyze", path)` is the real entry point, in this process and with a home of its own."""
    monkeypatch.setenv("TONEARM_HOME", str(tmp_path / "home"))
    for name in ("TONEARM_URL", "TONEARM_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # which the command would leave set
        monkeypatch.setenv(name, "1")

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["tonearm", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        logging.disable(logging.NOTSET)
        out, err = capfd.readouterr()
        code = stop.value.code
        return Result(1, out, f"{err}{code}\n") if isinstance(code, str) else Result(code, out, err)

    return call


@pytest.fixture
def tonearm(command, own_server, monkeypatch):
    monkeypatch.setenv("TONEARM_API_KEY", KEY)
    return lambda *arguments: command(*arguments, "--url", own_server.url)


@pytest.fixture(scope="package")
def clips(tmp_path_factory):
    """Twelve tagged seconds of two samples."""
    folder, made = tmp_path_factory.mktemp("clips"), {}
    for name, start in (("ode-to-joy", 36), ("mountain-king", 16)):
        sample = SAMPLES[name]
        sound = excerpt(name, start, 12)
        made[name] = encode(folder / f"{name}.mp3", sound, title=sample.title, artist=sample.artist)
    return made


@pytest.fixture
def music(clips, tmp_path):
    """Two songs, one of them in an album's folder."""
    album = tmp_path / "music" / "album"
    album.mkdir(parents=True)
    shutil.copy(clips["mountain-king"], album / "king.mp3")
    shutil.copy(clips["ode-to-joy"], album.parent / "ode.mp3")
    return album.parent

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from playwright.async_api import async_playwright, expect

from tests.media import pcm_wav
from tests.processes import PATIENCE_SECONDS

RATE = 16000
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

expect.set_options(timeout=1000 * PATIENCE_SECONDS)


@pytest.fixture(scope="session")
def write_wav(tmp_path_factory):
    def write(name, samples):
        path = tmp_path_factory.mktemp("audio") / name
        path.write_bytes(pcm_wav(samples, RATE))
        return path

    return write


def chords(seed):
    """Twenty seconds of plucked chords that no other test enrols."""
    time = np.arange(RATE // 4) / RATE
    pitches = 220 * 2 ** (np.random.default_rng(seed).integers(0, 40, (80, 3, 1)) / 12)
    return (0.2 * np.sin(2 * np.pi * pitches * time).sum(1) * np.exp(-8 * time)).ravel()


@pytest.fixture(scope="session")
def melody():
    return chords(10)


@pytest.fixture(scope="session")
def posters(tmp_path_factory):
    """The address of another site, which holds `poster.svg`."""
    folder = tmp_path_factory.mktemp("posters")
    (folder / "poster.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="200" height="300"/>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


@pytest.fixture
def tidy(server):
    """Takes the songs and films of these tests, which all say Zither, out of the shared catalog."""
    yield
    for route in ("/v1/songs", "/v1/movies"):
        for item in server.client.get(route, params={"q": "zither"}).json()["items"]:
            server.client.delete(f"{route}/{item['id']}").raise_for_status()


@pytest.fixture
def enrolled(server, tidy, melody, write_wav, posters):
    """The melody, as a song in one film."""
    row = {"song": "Zither Tune", "artist": "The Fixtures", "film": "Zither Story", "year": 1949}
    row |= {"director": "A. Director", "poster_url": f"{posters}/poster.svg"}
    server.client.post("/v1/catalog/import", json={"tracks": [row]}).raise_for_status()
    path = write_wav("melody.wav", melody)
    server.upload("/v1/songs", path, title=row["song"], artist=row["artist"]).raise_for_status()


def program(*names):
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs `{names[0]}` on the PATH.")
    return path


@pytest.fixture(scope="session")
async def browser(melody, write_wav):
    """Chromium, whose microphone hears the melody in a noisy room."""
    chromium = program("chromium", "chromium-browser")
    room = write_wav("room.wav", melody + np.random.default_rng(0).normal(0, 0.03, len(melody)))
    microphone = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={room}"]
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=chromium, args=[*OFFLINE, *microphone, "--disable-gpu"])


@pytest.fixture
async def page(browser, server):
    """A tab that fails its test on any script error or breach of the content security policy."""
    faults = []
    async with await browser.new_context(base_url=server.url, reduced_motion="reduce") as context:
        context.set_default_timeout(1000 * PATIENCE_SECONDS)
        tab = await context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert faults == []

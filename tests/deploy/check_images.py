"""Each image, built from the Dockerfile and started by its own command: not as root, read-only, with no network."""

import functools
import json
import os
import random
import signal
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest

from deploy.compose_file import compose_services
from tests.deploy.commands import attempt, output
from tests.deploy.images import Builder, empty_network
from tests.genre.sounds import house, sample, write_wav
from tests.processes import PATIENCE_SECONDS, Server, eventually
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.samples import SAMPLES

USER, SECRET, SOCKET = 10001, "a-secret", ".s.PGSQL.5432"
UPLOAD = ("--form", f"audio=@{SAMPLES['ode-to-joy'].path}")
PARTS = ["gateway", *SERVICES]
LIBRARY_USERS = {
    "pgqueuer": {"gateway"},
    "asyncpg": {"gateway", "identify", "library"},
    "onnxruntime": {"genre", "segments", "liveness"},
    "madmom": {"segments"},
    "lightgbm": {"hits"},
    "sklearn": set(),
    "torch": set(),
    "pip": set(),
}


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    output("mount", "--types", "tmpfs", "images", folder)  # on a disk, syncing each layer takes most of the time
    try:
        builder = Builder(folder, Path(os.environ["CHECK_TOOLS"], "base"))
        yield functools.cache(lambda name: builder.build(compose_services()[name]["build"]))
    finally:
        output("umount", "--lazy", folder)


class Host:
    """One test's network, database and volumes."""

    def __init__(self, folder, network, postgres, database_url):
        self.folder, self.network = folder, network
        self._socket = ("--tmpfs", "/run", "--bind", postgres.sockets / SOCKET, f"/run/{SOCKET}")
        self._variables = {
            "TONEARM_DATABASE_URL": f"{database_url.partition('?')[0]}?host=/run",
            "TONEARM_MIGRATE": "false",
            "TONEARM_API_KEYS": SECRET,
        }
        self.models = self.volume()

    def volume(self):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        os.chown(folder, USER, USER)
        folder.chmod(0o777)
        return folder

    def command(self, image, arguments, *mounts, user=None):
        return [*self.network, *image.command(arguments, self._variables, [*self._socket, *mounts], user)]

    @contextmanager
    def serving(self, image):
        """Starts the image and waits for its health check. In the end, SIGTERM must stop it cleanly."""
        mounts = ("--bind", self.volume(), "/tmp", "--ro-bind", self.models, "/models")
        check = self.command(image, image.config["Healthcheck"]["Test"][1:])
        assert attempt(*check).returncode == 1
        with subprocess.Popen(self.command(image, image.config["Cmd"], *mounts)) as sandbox:
            try:
                eventually(lambda: sandbox.poll() is not None or self.listening())
                assert attempt(*check).returncode == 0
                (server,) = psutil.Process(sandbox.pid).children()
                assert server.uids().effective == USER
                yield
                server.send_signal(signal.SIGTERM)
                assert sandbox.wait(PATIENCE_SECONDS) == 0
            finally:
                if sandbox.poll() is None:
                    for process in psutil.Process(sandbox.pid).children():
                        process.kill()

    def train(self, image, data, *arguments):
        mounts = ("--bind", data, "/tmp", "--bind", self.models, "/models")
        output(*self.command(image, [*image.config["Entrypoint"], "train", *arguments], *mounts))

    def listening(self):
        return attempt(*self.network, "bash", "-c", ": < /dev/tcp/127.0.0.1/8000").returncode == 0

    def curl(self, route, *options):
        flags = ("--silent", "--fail-with-body", "--noproxy", "*", "--header", f"Authorization: Bearer {SECRET}")
        return output(*self.network, "curl", *flags, *options, f"http://127.0.0.1:8000{route}")

    def json(self, route, *options):
        return json.loads(self.curl(route, *options))


@pytest.fixture
def host(tmp_path, postgres, database_url):
    with empty_network() as network:
        yield Host(tmp_path, network, postgres, database_url)


@pytest.mark.parametrize("part", PARTS)
def test_an_image_holds_only_its_own_code_models_and_libraries(image, part):
    packages = image(part).packages()
    assert {name for name in PARTS if f"tonearm_{name}" in packages} == {part}
    assert packages & LIBRARY_USERS.keys() == {name for name, users in LIBRARY_USERS.items() if part in users}


@pytest.mark.parametrize("part", ["genre", "segments", "liveness", "hits"])
def test_a_service_answers_as_it_does_in_a_full_install(image, host, part):
    with host.serving(image(part)):
        answer = host.json(SERVICES[part].answers[0].route, *UPLOAD)
    with Server(part) as server:
        expected = server.upload(SERVICES[part].answers[0].route, SAMPLES["ode-to-joy"].path).json()
    if part == "liveness":  # its probability differs between installs in the fourth decimal
        expected["probability"] = pytest.approx(expected["probability"], abs=0.002)
    assert answer == expected


def test_identify_migrates_its_tables_and_finds_a_song(image, host):
    assert output(*host.command(image("identify"), ["tonearm", "migrate"])) == "Up to date: identify.\n"
    with host.serving(image("identify")):
        song = host.json("/v1/songs", *UPLOAD)
        assert host.json("/v1/identify", *UPLOAD)["matches"][0]["song"]["id"] == song["id"]


def test_the_library_migrates_its_tables_and_lists_its_tracks(image, host):
    assert output(*host.command(image("library"), ["tonearm", "migrate"])) == "Up to date: library.\n"
    with host.serving(image("library")):
        assert host.json("/v1/tracks")["items"] == []


def test_the_gateway_migrates_its_tables_serves_its_pages_and_takes_a_job(image, host):
    assert output(*host.command(image("gateway"), ["tonearm", "migrate"])) == "Up to date: gateway.\n"
    with host.serving(image("gateway")):
        assert "Tonearm" in host.curl("/")
        assert "swagger" in host.curl("/docs")
        route = f"/v1/jobs/{host.json('/v1/jobs', *UPLOAD, '--form', 'kind=scan')['id']}"
        assert "identify service is not set up" in eventually(lambda: host.json(route)["error"])["detail"]


def test_genres_trained_in_the_tools_image_are_served_without_a_restart(image, host):
    data, waltzes = host.volume(), np.array_split(sample("blue-danube", 0, 15), 5)
    for number, waltz in enumerate(waltzes):
        write_wav(data / f"waltz/{number}.wav", waltz)
        write_wav(data / f"house/{number}.wav", house(3, 120 + 2 * number))
    unseen = write_wav(host.folder / "unseen.wav", sample("blue-danube", 40, 46))
    with host.serving(image("genre")):
        host.train(image("tools"), data, "genre", "--data", ".")
        assert host.json("/v1/genre", "--form", f"audio=@{unseen}")["genre"] == "waltz"


def test_a_chart_trained_in_the_tools_image_is_served_without_a_restart(image, host):
    data, draw = host.volume(), random.Random(0)
    artists = [draw.choice(range(10)) for _ in range(300)]
    rows = "".join(f"Song {number},Artist {artist},{artist + 1}\n" for number, artist in enumerate(artists))
    (data / "mine.csv").write_text(f"title,artist_name,rank\n{rows}")
    with host.serving(image("hits")):
        host.train(image("tools"), data, "hits", "--data", "mine.csv")
        table = "title,artist_name\nNew,Artist 0\nNew,Artist 9\n"
        best, worst = host.json("/v1/hits/rank?model=mine", "-H", "Content-Type: text/csv", "-d", table)["tracks"]
    assert best["rank"] < 3 < 8 < worst["rank"]


def test_the_tools_image_backs_up_and_restores_all_tables_as_any_user(image, host):
    folder = host.volume()
    for arguments in (["migrate"], ["backup", "/tmp/all.zip"], ["restore", "--replace", "/tmp/all.zip"]):
        output(*host.command(image("tools"), ["tonearm", *arguments], "--bind", folder, "/tmp", user=501))
    assert {"songs.tsv", "jobs.tsv", "tracks.tsv"} <= set(zipfile.ZipFile(folder / "all.zip").namelist())

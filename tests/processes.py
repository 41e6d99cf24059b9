"""Real Tonearm processes for tests."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil

TONEARM = [sys.executable, "-m", "tonearm"]
PATIENCE_SECONDS = 180


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TONEARM_")}
    return inherited | {f"TONEARM_{name.upper()}": str(value) for name, value in settings.items()}


def run(*arguments, **settings):
    command = [*TONEARM, *map(str, arguments)]
    return subprocess.run(command, env=environment(**settings), capture_output=True, text=True, timeout=600)


def eventually(condition):
    """The first true value of `condition()`."""
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never held"
        time.sleep(0.05)
    return value


def postmaster(home):
    """The embedded database's main process."""
    return psutil.Process(int((home / "postgres/data/postmaster.pid").read_text().split()[0]))


class Server:
    """`tonearm serve ARGUMENTS` on a free port, with `url`, `home`, `process`, `log()` and an httpx `client`."""

    def __init__(self, *arguments, tonearm=TONEARM, **settings):
        self._folder = tempfile.TemporaryDirectory()
        self.home = Path(settings.setdefault("home", self._folder.name))
        self._log = Path(self._folder.name, "output")
        with self._log.open("w") as output:
            command = [*tonearm, "serve", "--port", "0", *map(str, arguments)]
            self.process = subprocess.Popen(command, env=environment(**settings), stdout=output, stderr=output)

    def log(self):
        return self._log.read_text()

    def _address(self):
        assert self.process.poll() is None, self.log()
        return re.search(r"ready at (\S+)", self.log())

    def __enter__(self):
        try:
            self.url = eventually(self._address)[1].replace("0.0.0.0", "127.0.0.1")
        except BaseException:
            self.process.terminate()
            raise
        self.client = httpx.Client(base_url=self.url, timeout=PATIENCE_SECONDS, trust_env=False)
        return self

    def upload(self, route, path, headers=None, **fields):
        return self.client.post(route, files={"audio": (path.name, path.read_bytes())}, data=fields, headers=headers)

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)

    def __exit__(self, *_):
        self.client.close()
        self.stop()
        self._folder.cleanup()

"""What the whole-system benchmarks share: songs to send, and a server to watch."""

import os
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import httpx
import numpy as np
import psutil

from tonearm_shared.audio.decode import load_samples
from tonearm_shared.samples import SAMPLES

TONEARM = [sys.executable, "-m", "tonearm"]
RATE = 44_100
BITS_PER_SECOND = 192_000
SONG_SECONDS = 240
MEMORY_POLL_SECONDS = 0.5


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def cpu_seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The median."""
    return float(np.median(timeit.repeat(work, timer=time.process_time, repeat=runs, number=1)))


def write_song(
    path: Path, source: Path, seconds: float = SONG_SECONDS, codec: str = "libmp3lame", rate: int = RATE
) -> Path:
    """A stereo file of `source`, looped or cut."""
    sound = np.resize(load_samples(source, RATE), round(seconds * RATE))
    with av.open(str(path), "w") as output:
        output.metadata.update({"title": "Benchmark", "artist": "Drake"})
        stream = output.add_stream(codec, rate, layout="stereo", bit_rate=BITS_PER_SECOND)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(np.stack([sound, sound]), "fltp", "stereo")
        frame.sample_rate = RATE
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@dataclass
class Served:
    client: httpx.Client
    process: psutil.Process
    home: Path
    started: float  # by time.perf_counter

    def post(self, route: str, song: Path) -> httpx.Response:
        with song.open("rb") as file:
            return self.client.post(route, files={"audio": file})

    def analyze(self, song: Path) -> dict[str, Any]:
        answer: dict[str, Any] = self.post("/v1/analyze", song).raise_for_status().json()
        if answer["errors"]:
            raise SystemExit(f"A service failed, so the figures mean nothing: {answer['errors']}")
        return answer

    def enrol_samples(self) -> None:
        for sample in SAMPLES.values():
            self.post("/v1/songs", sample.path).raise_for_status()

    def family(self) -> list[psutil.Process]:
        """The server, its decoders and its database."""
        database = psutil.Process(int((self.home / "postgres/data/postmaster.pid").read_text().split()[0]))
        return [self.process, *self.process.children(), database, *database.children()]

    def megabytes(self) -> float:
        """Proportional set size, which counts a shared page once. Where the system has none, resident size."""
        total = 0
        for member in self.family():
            with suppress(psutil.NoSuchProcess):
                memory = member.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
        return total / 1e6

    @contextmanager
    def watching_memory(self) -> Iterator[list[float]]:
        readings, done = [self.megabytes()], threading.Event()

        def watch() -> None:
            while not done.wait(MEMORY_POLL_SECONDS):
                readings.append(self.megabytes())

        thread = threading.Thread(target=watch)
        thread.start()
        try:
            yield readings
        finally:
            done.set()
            thread.join()


def environment(home: str | Path, checkout: Path | None = None) -> dict[str, str]:
    """With `checkout`, Tonearm is imported from there."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TONEARM_")}
    if checkout:
        roots = [checkout / "cli", checkout / "gateway", checkout / "shared", *checkout.glob("services/*")]
        inherited["PYTHONPATH"] = os.pathsep.join(map(str, roots))
    return inherited | {"TONEARM_HOME": str(home), "TONEARM_LOG_LEVEL": "error"}


@contextmanager
def served(checkout: Path | None = None) -> Iterator[Served]:
    """`tonearm serve` on a new home."""
    command, started = [*TONEARM, "serve", "--port", "0"], time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(command, env=environment(home, checkout), stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            assert server.stdout
            url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            with httpx.Client(base_url=url, timeout=None, trust_env=False) as client:
                yield Served(client, psutil.Process(server.pid), Path(home), started)
        finally:
            server.terminate()

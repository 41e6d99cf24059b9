"""CPU time and memory of each container's processes."""

import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil

from bench.harness import write_song
from deploy.processes import Stack
from tonearm.runtime.postgres import EmbeddedPostgres
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import HOUR_SECONDS, MB

THREADS = 2  # the pods' CPU limit
REQUESTS, CLIENTS = 8, 4
LONG_REPEATS = 14  # of four minutes: just under the limit of a request
SAMPLE_SECONDS = 0.2


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def megabytes(process: psutil.Process) -> float:
    return float(process.memory_info().rss) / MB


def read(stack: Stack, gauge: Callable[[psutil.Process], float]) -> dict[str, float]:
    """For each container, the sum over its server and its decoders."""
    servers = {name: psutil.Process(replica.process.pid) for name, (replica,) in stack.containers.items()}
    return {name: sum(map(gauge, [server, *server.children()])) for name, server in servers.items()}


def peak_megabytes(stack: Stack, track: bytes, count: int) -> dict[str, float]:
    """Each container's most memory while `track` is analysed `count` times."""
    peak = dict.fromkeys(stack.containers, 0.0)
    with stack.client() as client, ThreadPoolExecutor(CLIENTS) as pool:
        requests = [pool.submit(client.post, "/v1/analyze", files={"audio": track}, timeout=None) for _ in range(count)]
        while wait(requests, SAMPLE_SECONDS).not_done:
            peak = {name: max(peak[name], now) for name, now in read(stack, megabytes).items()}
    for request in requests:
        if errors := request.result().raise_for_status().json()["errors"]:
            raise SystemExit(f"A service failed, so the figures mean nothing: {errors}")
    return peak


def measure(stack: Stack, track: bytes) -> None:
    peak_megabytes(stack, track, THREADS)  # loads the models and starts the decoders
    idle, before = read(stack, megabytes), read(stack, cpu_seconds)
    loaded, after = peak_megabytes(stack, track, REQUESTS), read(stack, cpu_seconds)
    longest = peak_megabytes(stack, track * LONG_REPEATS, THREADS)
    print("| Server | Idle MB | Peak MB | Peak MB, long files | CPU s a track |\n|---|--:|--:|--:|--:|")
    for name in stack.containers:
        seconds = (after[name] - before[name]) / REQUESTS
        print(f"| {name} | {idle[name]:.0f} | {loaded[name]:.0f} | {longest[name]:.0f} | {seconds:.2f} |")


def main() -> None:
    song, *others = SAMPLES.values()
    with tempfile.TemporaryDirectory() as folder, EmbeddedPostgres(Path(folder)).running() as url:
        track = write_song(Path(folder, "song.mp3"), song.path).read_bytes()
        settings = {"TONEARM_THREADS": str(THREADS), "TONEARM_DEADLINE_SECONDS": str(HOUR_SECONDS)}
        stack = Stack(Path(folder), url, **settings)
        with stack.running(), stack.client() as client:
            for other in others:  # an empty catalog would answer without a search, and a match would end it early
                client.post("/v1/songs", files={"audio": other.path.read_bytes()}).raise_for_status()
            measure(stack, track)


if __name__ == "__main__":
    main()

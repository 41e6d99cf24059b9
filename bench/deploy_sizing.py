"""CPU time and memory of each container's processes, and the cores that a million tracks a day need."""

import math
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil

from bench.harness import write_song
from deploy.processes import Stack
from tonearm.postgres import EmbeddedPostgres
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import MB

TRACKS_PER_SECOND = 1_000_000 / 86_400
UTILISATION = 0.8  # the autoscalers' target
THREADS = 2  # the pods' CPU limit
REQUESTS, CLIENTS = 8, 4
SAMPLE_SECONDS = 0.1


def family(pid: int) -> list[psutil.Process]:
    """A server and its decoders."""
    return [psutil.Process(pid), *psutil.Process(pid).children()]


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def megabytes(processes: list[psutil.Process]) -> float:
    return sum(process.memory_info().rss for process in processes) / MB


def measure(stack: Stack, track: Path) -> None:
    pids = {name: replicas[0].process.pid for name, replicas in stack.containers.items()}
    with stack.client() as client, ThreadPoolExecutor(CLIENTS) as pool:

        def analyze() -> float:
            answer = client.post("/v1/analyze", files={"audio": track.read_bytes()}).raise_for_status().json()
            if answer["errors"]:
                raise SystemExit(f"A service failed, so the figures mean nothing: {answer['errors']}")
            return answer["audio"]["duration"]

        duration = analyze()
        idle = {name: megabytes(family(pid)) for name, pid in pids.items()}
        before = {name: cpu_seconds(family(pid)) for name, pid in pids.items()}
        peak, requests = dict(idle), [pool.submit(analyze) for _ in range(REQUESTS)]
        while wait(requests, SAMPLE_SECONDS).not_done:
            peak = {name: max(peak[name], megabytes(family(pid))) for name, pid in pids.items()}
        for request in requests:
            request.result()
    print(f"{REQUESTS} requests for a track of {duration:.0f} s, {CLIENTS} at a time\n")
    print("| Container | Idle MB | Peak MB | CPU s a track | Cores for a million a day |\n|---|--:|--:|--:|--:|")
    for name, pid in pids.items():
        seconds = (cpu_seconds(family(pid)) - before[name]) / REQUESTS
        cores = math.ceil(seconds * TRACKS_PER_SECOND / UTILISATION)
        print(f"| {name} | {idle[name]:.0f} | {peak[name]:.0f} | {seconds:.2f} | {cores} |")


def main() -> None:
    song, *others = SAMPLES.values()
    with tempfile.TemporaryDirectory() as folder, EmbeddedPostgres(Path(folder)).running() as url:
        track = write_song(Path(folder, "song.mp3"), song.path)
        stack = Stack(Path(folder), url, {}, {"TONEARM_THREADS": str(THREADS)})
        with stack.running(), stack.client() as client:
            for other in others:  # an empty catalog would answer without a search, and a match would end it early
                client.post("/v1/songs", files={"audio": other.path.read_bytes()}).raise_for_status()
            measure(stack, track)


if __name__ == "__main__":
    main()

"""A server at three times its capacity: only whole 200s and quick 503s, a quick /healthz, and flat memory.

python -m bench.overload [--minutes 10] [--song FILE]
"""

import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import typer

from bench.harness import Served, seconds, served, write_song
from tonearm_shared.samples import SAMPLES

OVERLOAD = 3
CAPACITY_REQUESTS, CAPACITY_AT_ONCE = 12, 4
MAX_OPEN_REQUESTS = 90


def attempt(server: Served, song: Path, expected: object) -> tuple[str, float]:
    start = time.perf_counter()
    try:
        reply = server.post("/v1/analyze", song)
    except httpx.HTTPError as error:
        return repr(error), time.perf_counter() - start
    sound = reply.json() == expected if reply.is_success else "retry-after" in reply.headers
    return f"{reply.status_code}{'' if sound else ' faulty'}", time.perf_counter() - start


def main(minutes: float = 10, song: Path = SAMPLES["ode-to-joy"].path) -> None:
    with tempfile.TemporaryDirectory() as folder, served() as server:
        mp3 = write_song(Path(folder, "song.mp3"), song)
        server.enrol_samples()
        expected = server.analyze(mp3)
        with ThreadPoolExecutor(CAPACITY_AT_ONCE) as pool:
            batch = [mp3] * CAPACITY_REQUESTS
            capacity = len(batch) / min(seconds(lambda: list(pool.map(server.analyze, batch))) for _ in range(3))
        attempts, health = [], []
        with server.watching_memory() as memory, ThreadPoolExecutor(MAX_OPEN_REQUESTS) as pool:
            start = time.perf_counter()
            for number in range(round(minutes * 60 * capacity * OVERLOAD)):
                time.sleep(max(0, start + number / (capacity * OVERLOAD) - time.perf_counter()))
                attempts.append(pool.submit(attempt, server, mp3, expected))
                health.append(server.client.get("/healthz").raise_for_status().elapsed.total_seconds())
    waits = defaultdict(list)
    for outcome, took in (each.result() for each in attempts):
        waits[outcome].append(took)
    print(f"capacity {capacity * 60:.0f} songs a minute; sent {len(attempts)} in {minutes:g} minutes")
    for outcome, times in sorted(waits.items()):
        print(f"  {outcome}: {len(times)}, median {np.median(times):.2f} s, most {max(times):.2f} s")
    print(f"/healthz: median {np.median(health) * 1000:.0f} ms, 99% within {np.quantile(health, 0.99) * 1000:.0f} ms")
    print("peak memory in each fifth, MB:", *(f"{part.max():.0f}" for part in np.array_split(np.array(memory), 5)))
    if set(waits) != {"200", "503"}:
        raise SystemExit("There were other outcomes than whole 200s and 503s with Retry-After.")


if __name__ == "__main__":
    typer.run(main)

"""A full analysis of a four-minute MP3 beside the stock libraries, with each stage's share, start time and memory.

    python -m bench.speed [--song FILE]

Tonearm keeps no cache of answers, so one song is sent many times. Run it on an idle machine.
"""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import typer
from prometheus_client.parser import text_string_to_metric_families

from bench.harness import Served, seconds, served, write_song
from bench.stock import stock_analysis
from tonearm_shared.samples import SAMPLES

ALONE, LOADED, AT_ONCE = 5, 12, 4


def stage_seconds(server: Served) -> dict[str, float]:
    families = text_string_to_metric_families(server.client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return {s.labels["stage"]: s.value for s in samples if s.name == "tonearm_compute_seconds_sum"}


def main(song: Path = SAMPLES["ode-to-joy"].path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        mp3 = write_song(Path(folder, "song.mp3"), song)
        stock = stock_analysis()
        stock(SAMPLES["canon"].path)  # librosa compiles on its first call
        baseline = seconds(lambda: stock(mp3))
        with served() as server:
            idle = server.megabytes()
            server.analyze(mp3)
            first = time.perf_counter() - server.started
            server.enrol_samples()
            before = stage_seconds(server)
            alone = statistics.median(seconds(lambda: server.analyze(mp3)) for _ in range(ALONE))
            stages = {name: (total - before.get(name, 0)) / ALONE for name, total in stage_seconds(server).items()}
            with ThreadPoolExecutor(AT_ONCE) as pool:
                loaded = seconds(lambda: list(pool.map(server.analyze, [mp3] * LOADED))) / LOADED
                with server.watching_memory() as readings:  # apart, since reading it slows the server
                    list(pool.map(server.analyze, [mp3] * LOADED))
            rested = server.megabytes()
    print(f"{'stock libraries':34}{baseline:6.2f} s")
    print(f"{'one request':34}{alone:6.2f} s  {baseline / alone:5.1f} times as fast")
    print(f"{f'each, with {AT_ONCE} at once':34}{loaded:6.2f} s  {baseline / loaded:5.1f} times as fast")
    print(f"{'new home to first answer':34}{first:6.2f} s  {first / baseline:5.0%} of one stock analysis")
    print(f"memory: {idle:.0f} MB at the start, {max(readings):.0f} MB under load, {rested:.0f} MB after it")
    for name, spent in sorted(stages.items(), key=lambda stage: -stage[1]):
        if spent:
            print(f"  {name:32}{spent:6.2f} s  {spent / sum(stages.values()):5.0%}")


if __name__ == "__main__":
    typer.run(main)

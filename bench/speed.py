"""The table of docs/performance.md, and each stage's share of a full analysis.

    python -m bench.speed [--song FILE] [--against CHECKOUT]

Tonearm keeps no cache of answers, so one song is sent many times. Run it on an idle machine.
"""

import asyncio
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import typer
from prometheus_client.parser import text_string_to_metric_families

from bench.harness import Served, seconds, served, write_song
from bench.interfaces import ALONE, REPEATS, TOGETHER, Measure, analyses, commands, large_tables
from bench.stock import stock_analysis
from tonearm_shared.audio import pcm_message
from tonearm_shared.audio.decode import load
from tonearm_shared.contract.registry import ANALYSES, SERVICES, by_service
from tonearm_shared.samples import SAMPLES

FORMATS = {
    "MP3": ("song.mp3", "libmp3lame", 44_100),
    "FLAC at 96 kHz": ("song.flac", "flac", 96_000),
    "Opus": ("song.opus", "libopus", 48_000),
    "AAC in Matroska": ("song.mkv", "aac", 48_000),
}
Against = Annotated[Path | None, typer.Option(help="Another version's checkout, to measure beside this one.")]


def measures(checkout: Path | None, songs: Mapping[str, Path]) -> Iterator[Measure]:
    with served(checkout) as server:
        yield from analyses(server, songs)
        yield from large_tables(server)
    yield from commands(checkout, songs["MP3"])


def stage_seconds(server: Served, mp3: Path) -> dict[str, float]:
    def totals() -> dict[str, float]:
        families = text_string_to_metric_families(server.client.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return {s.labels["stage"]: s.value for s in samples if s.name == "tonearm_compute_seconds_sum"}

    server.enrol_samples()
    server.analyze(mp3)
    before = totals()
    for _ in range(REPEATS):
        server.analyze(mp3)
    return {name: (total - before.get(name, 0)) / REPEATS for name, total in totals().items()}


async def bytes_between_containers(mp3: Path) -> int:
    total = 0
    for name in by_service(ANALYSES):
        with load(mp3, SERVICES[name].rate) as recording:
            total += sum([len(chunk) async for chunk in pcm_message.pack(recording)])
    return total


def cell(value: float, unit: str) -> str:
    return f"{value:.{2 if unit == 's' else 0}f} {unit}"


def main(song: Path = SAMPLES["ode-to-joy"].path, against: Against = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        songs = {
            name: write_song(Path(folder, file), song, codec=codec, rate=rate)
            for name, (file, codec, rate) in FORMATS.items()
        }
        mp3, stock = songs["MP3"], stock_analysis()
        stock(SAMPLES["canon"].path)  # librosa compiles on its first call
        baseline, ours = seconds(lambda: stock(mp3)), list(measures(None, songs))
        theirs = {name: value for name, _, value in measures(against, songs)} if against else {}
        with served() as server:
            stages = stage_seconds(server, mp3)
        sent = asyncio.run(bytes_between_containers(mp3))

    print("| | Now | Against | Ratio |\n|---|---|---|---|")
    print(f"| librosa and madmom as they come | {cell(baseline, 's')} | | |")
    for name, unit, value in ours:
        other = f"{cell(theirs[name], unit)} | {value / theirs[name]:.2f}" if theirs else "|"
        speedup = f", {baseline / value:.0f} times as fast" if name in (ALONE, TOGETHER) else ""
        print(f"| {name} | {cell(value, unit)}{speedup} | {other} |")
    print(f"| Sent between containers for the MP3 | {sent / 1e6:.1f} MB | | |\n")
    for name, spent in sorted(stages.items(), key=lambda stage: -stage[1]):
        if spent:
            print(f"{name:40}{spent:6.2f} s  {spent / sum(stages.values()):5.0%}")


if __name__ == "__main__":
    typer.run(main)

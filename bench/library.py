"""How fast `tonearm analyze` gets through a folder, beside a loaded server on the same files.

    python -m bench.library [--files 100] [--song FILE]

The command's time runs from its start to its exit. The server is started and warmed before its clock starts.
"""

import csv
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer
from mutagen.easyid3 import EasyID3

from bench.harness import TONEARM, environment, seconds, served, write_song
from tonearm.commands.session import default_jobs
from tonearm_shared.samples import SAMPLES


def make_songs(source: Path, folder: Path, count: int) -> list[Path]:
    """Their tags differ, so that the command takes none for one that it has done."""
    songs = [folder / f"{number:04}.mp3" for number in range(count)]
    write_song(songs[0], source)
    for song in songs[1:]:
        tags = EasyID3(shutil.copy(songs[0], song))
        tags["title"] = song.stem
        tags.save()
    return songs


def time_server(songs: list[Path]) -> float:
    with served() as server, ThreadPoolExecutor(default_jobs(None)) as pool:
        server.enrol_samples()
        server.analyze(songs[0])
        return seconds(lambda: list(pool.map(server.analyze, songs)))


def time_command(folder: Path) -> float:
    table = folder / "out.csv"
    with tempfile.TemporaryDirectory() as home:

        def run(*arguments: str | Path) -> None:
            subprocess.run([*TONEARM, *arguments], env=environment(home), check=True, capture_output=True)

        run("catalog", "add", "--samples")
        took = seconds(lambda: run("analyze", folder, "-o", table))
    if any(row["error"] for row in csv.DictReader(table.read_text(encoding="utf-8").splitlines())):
        raise SystemExit("A file failed, so the time means nothing.")
    return took


def main(files: Annotated[int, typer.Option(min=1)] = 100, song: Path = SAMPLES["ode-to-joy"].path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = time_server(make_songs(song, Path(folder), files))
        command = time_command(Path(folder))
    print(f"loaded server: {60 * files / server:.0f} songs a minute")
    print(f"command: {60 * files / command:.0f} songs a minute, {server / command:.0%} of the server's rate")


if __name__ == "__main__":
    typer.run(main)

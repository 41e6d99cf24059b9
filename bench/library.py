"""How fast `tonearm analyze` gets through a folder, beside a loaded server on the same files.

    python -m bench.library [--files 40] [--song FILE]

The command's time runs from its start to its exit. The server is started and warmed before its clock starts.
A second run of the command finds everything done, so its time is that of starting and stopping.
"""

import csv
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import av
import mediafile
import numpy as np
import psutil
import typer

from tonearm import Client
from tonearm.commands.session import default_jobs
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.samples import SAMPLES

TONEARM = [sys.executable, "-m", "tonearm"]
SONG_SECONDS = 240
RATE = 44_100
BITS_PER_SECOND = 192_000


def make_songs(source: Path, folder: Path, count: int) -> list[Path]:
    """Four-minute stereo MP3s. Their tags differ, so that the command takes none for one that it has done."""
    sound = np.resize(load_samples(source, RATE), SONG_SECONDS * RATE)
    songs = [folder / f"{number:04}.mp3" for number in range(count)]
    with av.open(str(songs[0]), "w") as output:
        stream = output.add_stream("libmp3lame", RATE, layout="stereo", bit_rate=BITS_PER_SECOND)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(np.stack([sound, sound]), "fltp", "stereo")
        frame.sample_rate = RATE
        output.mux([*stream.encode(frame), *stream.encode(None)])
    for song in songs[1:]:
        media = mediafile.MediaFile(shutil.copy(songs[0], song))
        media.update({"title": song.stem, "artist": "Drake"})
        media.save()
    return songs


def family_cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(member.cpu_times()[:4]) for member in (process, *process.children(recursive=True)))


def time_server(songs: list[Path], environment: dict[str, str]) -> tuple[float, float]:
    """Seconds by the clock and of CPU, the client's included."""
    command = [*TONEARM, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            with Client(url) as client, ThreadPoolExecutor(default_jobs(None)) as pool:
                for sample in SAMPLES.values():  # so that identification has work to do, here and in the command
                    client.enrol(sample.path)
                client.analyze(songs[0])
                start, spent = time.perf_counter(), family_cpu_seconds(psutil.Process())
                if errors := [answer.errors for answer in pool.map(client.analyze, songs) if answer.errors]:
                    raise SystemExit(f"A service failed, so the time means nothing: {errors[0]}")
                return time.perf_counter() - start, family_cpu_seconds(psutil.Process()) - spent
        finally:
            server.terminate()


def time_command(folder: Path, environment: dict[str, str]) -> tuple[float, float]:
    table = folder / "out.csv"
    start, spent = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([*TONEARM, "analyze", str(folder), "-o", str(table)], env=environment, check=True)
    took = time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - spent
    if any(row["error"] for row in csv.DictReader(table.read_text(encoding="utf-8").splitlines())):
        raise SystemExit("A file failed, so the time means nothing.")
    return took


def main(
    files: Annotated[int, typer.Option(min=1)] = 40,
    song: Annotated[Path, typer.Option(help="Looped or cut to four minutes.")] = SAMPLES["ode-to-joy"].path,
) -> None:
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TONEARM_")}
        environment |= {"TONEARM_HOME": home, "TONEARM_LOG_LEVEL": "error"}
        songs = make_songs(song, Path(folder), files)
        times = {
            "loaded server": time_server(songs, environment),
            "command": time_command(Path(folder), environment),
            "command again": time_command(Path(folder), environment),
        }
    print(f"{'':14}{'seconds':>9}{'CPU seconds':>13}{'files/minute':>14}")
    for name, (wall, cpu) in times.items():
        print(f"{name:14}{wall:9.1f}{cpu:13.1f}{60 * files / wall:14.1f}")
    wall, cpu = np.divide(times["loaded server"], times["command"])
    print(f"The command's rate is {wall:.0%} of the server's by the clock, and {cpu:.0%} by CPU time.")
    wall, cpu = np.divide(times["loaded server"], np.subtract(times["command"], times["command again"]))
    print(f"Without its start and exit, which a large folder hides, it is {wall:.0%} and {cpu:.0%}.")


if __name__ == "__main__":
    typer.run(main)

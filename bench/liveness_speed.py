"""CPU seconds for a four-minute song, decoding aside, and for a table.

usage: python -m bench.liveness_speed
"""

import numpy as np
from threadpoolctl import threadpool_limits

from bench.harness import cpu_seconds
from tonearm_liveness.engine import LivenessEngine
from tonearm_liveness.features import RATE
from tonearm_liveness.sound import SHIPPED
from tonearm_liveness.tracks import COLUMNS
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import Settings
from tonearm_shared.tables import csv_lines, read_table
from tonearm_shared.tables.spotify import SHARES

ROWS = 20_000


def main() -> None:
    engine, music = LivenessEngine.loaded(Settings(model_dir=SHIPPED)), load_samples(SAMPLES["ode-to-joy"].path, RATE)
    for minutes in (4, 40):
        with Recording.from_samples(np.resize(music, minutes * 60 * RATE), RATE) as recording:
            print(f"{minutes} minutes of audio: {cpu_seconds(lambda: engine.judge_recording(recording)):.3f} s")

    values = np.random.default_rng(0).random((ROWS, len(SHARES))).tolist()
    rows = [{"name": f"Song {i} - Remastered", **dict(zip(SHARES, row, strict=True))} for i, row in enumerate(values)]
    table = read_table("".join(csv_lines(["name", *SHARES], rows)).encode(), COLUMNS, ROWS)
    print(f"{ROWS} rows, parsing aside: {cpu_seconds(lambda: list(engine.judge_table(table)[0])):.3f} s")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

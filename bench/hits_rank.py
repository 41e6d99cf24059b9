"""Time one request of 10,000 releases to /v1/hits/rank, CSV in and JSON with reasons out.

usage: python -m bench.hits_rank [ROWS]
"""

import asyncio
import random
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import httpx

from tonearm_hits.api import SERVICE
from tonearm_shared.logs import configure_logs
from tonearm_shared.runtime import Runtime
from tonearm_shared.service import create_app
from tonearm_shared.settings import Settings
from tonearm_shared.tables import csv_lines

ROWS = 10_000
REPEATS = 3
ARTISTS = {
    "zalo": ("Mỹ Tâm", "Quang Lê", "Như Quỳnh", "Minh Tuyết", "Đen", "Tuấn Tú", "Thu Phương", "Karik"),
    "hot100": ("Drake", "Taylor Swift", "Madonna", "Elvis Presley", "Future", "Dua Lipa", "Elton John", "SZA"),
}
WORDS = ("mùa", "thu", "tình", "yêu", "đêm", "nhớ", "paper", "moon", "river", "night", "(Remix)", "(Beat)")


def schedule(artists: tuple[str, ...], count: int) -> bytes:
    """Every column filled, and hardly a title, credit or time twice, so that nothing is saved by repeats."""
    rng = random.Random(0)
    rows = [
        {
            "id": number,
            "title": " ".join(rng.choices(WORDS, k=5)),
            "artist_name": f"{rng.choice(artists)}, Singer {number}",
            "composers_name": f"Lam Phương, Writer {number // 4}",
            "release_time": datetime(2017, 8, 1) + timedelta(minutes=rng.randrange(800_000)),
            "album": f"Album {number // 4}",
            "genre": "Nhạc Trẻ",
            "duration": rng.uniform(120, 400),
        }
        for number in range(count)
    ]
    return "".join(csv_lines(list(rows[0]), rows)).encode()


async def timed_request(client: httpx.AsyncClient, body: bytes, count: int) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    reply = await client.post("/v1/hits/rank", content=body, headers={"content-type": "text/csv"})
    seconds = time.perf_counter() - wall, time.process_time() - cpu
    if sum(track["rank"] is not None for track in reply.raise_for_status().json()["tracks"]) != count:
        raise SystemExit("A row has no rank, so the time means nothing.")
    return seconds


async def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as home, Runtime(Settings(home=Path(home))) as runtime:
        app = create_app(SERVICE, runtime)
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
        start = time.process_time()
        async with app.router.lifespan_context(app), client:
            print(f"loading both charts: {time.process_time() - start:.2f} s of CPU")
            for market, artists in ARTISTS.items():
                body = schedule(artists, count)
                wall, cpu = sorted([await timed_request(client, body, count) for _ in range(REPEATS)])[REPEATS // 2]
                print(f"{count} rows of {market} artists: {wall:.2f} s, {cpu:.2f} s of CPU")


if __name__ == "__main__":
    configure_logs("warning")
    asyncio.run(main(int(sys.argv[1]) if len(sys.argv) > 1 else ROWS))

"""Large made-up tables."""

import random
from datetime import datetime, timedelta

from tonearm_shared.tables import csv_lines
from tonearm_shared.tables.spotify import SHARES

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


def audio_features(count: int) -> bytes:
    rng = random.Random(0)
    rows = [{"name": f"Song {n}", **{name: round(rng.random(), 3) for name in SHARES}} for n in range(count)]
    return "".join(csv_lines(list(rows[0]), rows)).encode()


def songs_in_films(count: int) -> bytes:
    rows = (f"Song {n},Singer {n // 7},Film {n // 5},{1950 + n // 5 % 70}\n" for n in range(count))
    return "".join(["song,artist,film,year\n", *rows]).encode()

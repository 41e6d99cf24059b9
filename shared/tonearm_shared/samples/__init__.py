"""Four public-domain pieces that are heard in films, rendered from MIDI. They will not match a film's own recording."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Film:
    title: str
    year: int
    director: str


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    artist: str
    tempo: float
    beats_per_bar: int
    key: str
    films: tuple[Film, ...]

    @property
    def path(self) -> Path:
        return FOLDER / f"{self.name}.mp3"


SAMPLES = {
    sample.name: sample
    for sample in (
        Sample(
            "ode-to-joy",
            "Ode to Joy",
            "Ludwig van Beethoven",
            120,
            4,
            "D major",
            (Film("A Clockwork Orange", 1971, "Stanley Kubrick"), Film("Die Hard", 1988, "John McTiernan")),
        ),
        Sample(
            "mountain-king",
            "In the Hall of the Mountain King",
            "Edvard Grieg",
            138,
            4,
            "B minor",
            (Film("M", 1931, "Fritz Lang"), Film("The Social Network", 2010, "David Fincher")),
        ),
        Sample(
            "blue-danube",
            "The Blue Danube",
            "Johann Strauss II",
            174,
            3,
            "D major",
            (Film("2001: A Space Odyssey", 1968, "Stanley Kubrick"),),
        ),
        Sample(
            "canon",
            "Canon in D",
            "Johann Pachelbel",
            72,
            4,
            "D major",
            (Film("Ordinary People", 1980, "Robert Redford"),),
        ),
    )
}


def catalog_csv() -> str:
    """The samples' films, as /v1/catalog/import takes them."""
    rows = [(s.title, s.artist, film.title, film.year, film.director) for s in SAMPLES.values() for film in s.films]
    text = io.StringIO()
    csv.writer(text).writerows([("song", "artist", "film", "year", "director"), *rows])
    return text.getvalue()

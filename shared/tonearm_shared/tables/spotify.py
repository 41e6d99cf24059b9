"""A table of Spotify's audio features, as Spotify, Exportify and `tonearm analyze` write it."""

from functools import cache
from typing import Any

from tonearm_shared.keys import KEYS, Key
from tonearm_shared.tables.cells import InvalidTable, plain_value, quote
from tonearm_shared.tables.columns import Column
from tonearm_shared.tables.reading import Table

DAY_SECONDS = 86_400
SHARES = ("liveness", "danceability", "energy", "speechiness", "acousticness", "instrumentalness", "valence")
FEATURE_COLUMNS = (
    *(Column(name, "number", minimum=0, maximum=1) for name in SHARES),
    Column("loudness", "number", minimum=-100, maximum=20, unit="dB"),
    Column("tempo", "number", minimum=0, maximum=500, unit="BPM", aliases=("bpm",)),
    Column("duration_ms", "number", minimum=0, maximum=1000 * DAY_SECONDS, unit="ms", aliases=("track duration (ms)",)),
    Column("key", description="A pitch class (0 is C, and -1 is unknown), or a name such as `F# minor`."),
    Column("mode", "integer", minimum=0, maximum=1, description="1 is major."),
)
FEATURES = tuple(column.name for column in FEATURE_COLUMNS)
ID = Column("id", "id", aliases=("track id", "spotify id", "track uri", "spotify uri", "uri"), echoed=True)
NAME = Column("name", aliases=("track name", "title", "track", "song name", "song"), echoed=True)
ARTISTS = Column("artists", aliases=("artist name(s)", "artist name", "artist"))
ALBUM = Column("album", aliases=("album name", "track album name"))
ISRC = Column("isrc")
# Other programs give a bare `duration` in any unit, but `tonearm analyze` gives seconds.
ANALYSIS_MARK = "path"
SECONDS = Column("duration", "number", minimum=0, unit="s", only_with=ANALYSIS_MARK)

UNKNOWN_KEY = -1
NOTES = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
ACCIDENTALS = {"": 0, "#": 1, "\u266f": 1, "b": -1, "\u266d": -1}
PITCH_CLASSES = {note + sign: (at + step) % 12 for note, at in NOTES.items() for sign, step in ACCIDENTALS.items()}
PITCH_CLASSES |= {f"{at}{end}": at for at in range(UNKNOWN_KEY, len(KEYS) // 2) for end in ("", ".0", ",0", ".00")}


def audio_features(table: Table) -> dict[str, list[Any]]:
    """Each of `FEATURES` as Spotify gives it, from a table with `FEATURE_COLUMNS` and perhaps `SECONDS`."""
    features = {name: table[name] for name in FEATURES}
    if "duration" in table.present and "duration_ms" not in table.present:
        features["duration_ms"] = [seconds and 1000 * seconds for seconds in table["duration"]]
    read_key, keys = cache(_pitch_class_and_mode), []
    for number, text in zip(table.row_numbers, table["key"], strict=True):
        try:
            keys.append(read_key(text))
        except ValueError as error:
            complaint = "is not a key. Write a pitch class from -1 to 11, or a name such as F# minor."
            raise InvalidTable(f"Row {number}, key: {quote(text)} {complaint}") from error
    features["key"] = [pitch_class for pitch_class, _ in keys]
    features["mode"] = [given if mode is None else mode for (_, mode), given in zip(keys, table["mode"], strict=True)]
    return features


def _pitch_class_and_mode(cell: str | None) -> tuple[int | None, int | None]:
    """`5` and `F` leave the mode open; `F minor`, `Fm` and `4A` do not."""
    if (text := plain_value(cell or "")) is None:
        return None, None
    if (plain := text.lower().replace("\u2212", "-")) in PITCH_CLASSES:
        return PITCH_CLASSES[plain], None
    tonic, _, mode = plain.partition(" ")
    if tonic in PITCH_CLASSES and mode in ("major", "minor"):  # also with a spelling that Tonearm does not write
        return PITCH_CLASSES[tonic], int(mode == "major")
    key = Key.parse(text)
    return key.pitch_class, int(key.mode == "major")

"""Spotify's recommendations: the tracks nearest to the seeds, within bounds, and preferring targets."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library.filters import Condition, Filters
from tonearm_library.reading import among, read_tracks
from tonearm_library.similar import Seed, nearest, stored_seed
from tonearm_library.spotify.objects import resolve, track_objects
from tonearm_library.tables import tracks
from tonearm_shared.contract.genre import FEATURES
from tonearm_shared.contract.tracks import Track
from tonearm_shared.keys import KEYS
from tonearm_shared.problems import BadRequest, NotFound
from tonearm_shared.tables.cells import clean_text

MAX_SEEDS = 5
POOL_TRACKS = 500  # the nearest, among which targets choose
MAX_MAGNITUDE = 1e12
PITCH_CLASS = sa.case({key.camelot: key.pitch_class for key in KEYS}, value=tracks.c.camelot)
MODE = sa.case({key.camelot: int(key.mode == "major") for key in KEYS}, value=tracks.c.camelot)
# Each attribute with its scale: missing a target by that much costs a track as much as sounding unrelated.
ATTRIBUTES: dict[str, tuple[sa.ColumnElement[Any], float]] = {
    **{name: (tracks.c[name], 0.25) for name in FEATURES},
    "liveness": (tracks.c.liveness, 0.25),
    "tempo": (tracks.c.tempo, 20),
    "loudness": (tracks.c.loudness, 6),
    "duration_ms": (tracks.c.duration * 1000, 90_000),
    "time_signature": (tracks.c.beats_per_bar, 1),
    "key": (PITCH_CLASS, 1),
    "mode": (MODE, 1),
}
UNKNOWN_MISS = 2.0


def attribute_values(
    query: Mapping[str, str], prefix: str
) -> Iterator[tuple[sa.ColumnElement[Any], float, sa.ColumnElement[float]]]:
    """The attribute, its scale and the given value, for each parameter with this prefix."""
    for name, (attribute, scale) in ATTRIBUTES.items():
        if text := query.get(f"{prefix}_{name}"):
            try:
                value = float(text)
            except ValueError:
                value = math.nan
            if not abs(value) < MAX_MAGNITUDE:
                raise BadRequest(f"{prefix}_{name} is not a number.")
            yield attribute, scale, sa.literal(value, sa.Double)


def mean_seed(seeds: Sequence[Seed]) -> Seed | None:
    """Of those whose vectors are from the same model as the first's."""
    if not (embedded := [seed for seed in seeds if seed.embedding]):
        return None
    model = embedded[0].embedding_model
    mean = np.mean([seed.embedding for seed in embedded if seed.embedding and seed.embedding_model == model], axis=0)
    recordings = [recording for seed in seeds for recording in seed.recordings]
    return Seed((mean / (np.linalg.norm(mean) or 1)).tolist(), model, recordings)


def of_genres(genres: list[str]) -> Iterator[Condition]:
    """The best copies, of any genre if none is given."""
    return Filters.model_validate({"best": True, "genre": genres or None}).conditions()


async def recommend(connection: AsyncConnection, query: Mapping[str, str], limit: int) -> dict[str, Any]:
    given = {
        kind: [clean_text(each) for each in query.get(f"seed_{kind}s", "").split(",") if each]
        for kind in ("artist", "genre", "track")
    }
    if not 0 < sum(map(len, given.values())) <= MAX_SEEDS:
        raise BadRequest(f"Give from 1 to {MAX_SEEDS} seeds, in seed_tracks and seed_genres.")
    known = await resolve(connection, given["track"])
    seed = mean_seed([await stored_seed(connection, track_id) for track_id in known.values()])
    # Spotify has many more genres than any library, and one that no track has would leave nothing of the other seeds.
    genres = [
        name for name in given["genre"] if await connection.scalar(sa.select(sa.exists().where(*of_genres([name]))))
    ]
    if not (seed or given["genre"]):
        if given["track"]:
            raise NotFound("No seed track is music that the library holds.")
        raise BadRequest("The library does not know Spotify's artists. Give seed_tracks or seed_genres.")

    conditions: list[Condition] = [*of_genres(genres if seed else given["genre"])]
    conditions += (attribute >= value for attribute, _, value in attribute_values(query, "min"))
    conditions += (attribute <= value for attribute, _, value in attribute_values(query, "max"))
    targets = list(attribute_values(query, "target"))
    misses = (
        sa.func.coalesce(sa.func.abs(value - attribute) / scale, UNKNOWN_MISS) for attribute, scale, value in targets
    )
    miss = sum(misses, sa.literal(0.0, sa.Double))
    chosen: Sequence[Track]
    if seed:
        pool = await nearest(connection, seed, conditions, POOL_TRACKS if targets else limit)
        scored = await connection.execute(sa.select(tracks.c.id, miss).where(among(tracks.c.id, [t.id for t in pool])))
        missed = {track_id: value for track_id, value in scored}  # noqa: C416 (a result has `keys`)
        chosen = sorted(pool, key=lambda track: missed[track.id] - track.similarity)
    else:
        best = sa.select(tracks.c.id).where(*conditions).order_by(miss, tracks.c.sha256).limit(limit)
        chosen = await read_tracks(connection, list(await connection.scalars(best)))

    def described(kind: str, name: str) -> dict[str, Any]:
        size = len(chosen) if name in {"genre": genres, "track": known}.get(kind, ()) else 0
        sizes = dict.fromkeys(("initialPoolSize", "afterFilteringSize", "afterRelinkingSize"), size)
        return {"id": name, "type": kind.upper(), "href": None, **sizes}

    seeds = [described(kind, name) for kind in given for name in given[kind]]
    return {"seeds": seeds, "tracks": await track_objects(connection, chosen[:limit])}

"""Which tracks are one recording. That is settled as each is stored, so a report only has to read it."""

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy.dialects.postgresql import aggregate_order_by
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library.features import STEP_SECONDS, WORD_BITS
from tonearm_library.tables import answers, tracks
from tonearm_shared.contract.library import Signature

SLACK_SECONDS = 6.0  # by which the lengths of two copies may differ, as where one's fade sinks into noise
CANDIDATES = 24
MAX_SKETCH_BITS = 100  # of 256. Unrelated sketches differ in about 128.
PASSAGE_STEPS = round(8 / STEP_SECONDS)
MAX_ERROR, MAX_PASSAGE_ERROR = 0.16, 0.22  # shares of differing bits: 0.02 for a usual copy, 0.5 if unrelated
MIN_OVERLAP = 0.9

Words = NDArray[np.uint16]


def bit_errors(first: bytes, second: bytes) -> tuple[float, float]:
    """The share of bits that differ at the best alignment: over the whole, and in the worst passage."""
    one, other = np.frombuffer(first, np.uint16), np.frombuffer(second, np.uint16)
    reach, least = round(SLACK_SECONDS / STEP_SECONDS), max(1, MIN_OVERLAP * max(len(one), len(other)))
    pairs = (_differing_bits(one[max(0, lag) :], other[max(0, -lag) :], least) for lag in range(-reach, reach + 1))
    best = min(pairs, key=np.mean)
    passages = np.array_split(best, max(1, len(best) // PASSAGE_STEPS))
    return float(best.mean()) / WORD_BITS, max(float(each.mean()) for each in passages) / WORD_BITS


def _differing_bits(one: Words, other: Words, least_steps: float) -> NDArray[np.uint8]:
    """For each step at which either has sound. All differ if too little overlaps."""
    steps = min(len(one), len(other))
    one, other = one[:steps], other[:steps]
    counts: NDArray[np.uint8] = np.bitwise_count(one ^ other)[(one | other) > 0]
    return counts if steps >= least_steps and len(counts) else np.array([WORD_BITS], np.uint8)


def is_same_recording(first: bytes, second: bytes) -> bool:
    """Every passage must agree, so a version with another verse, or without the voice, is not a copy."""
    whole, worst = bit_errors(first, second)
    return whole <= MAX_ERROR and worst <= MAX_PASSAGE_ERROR


def sketch_columns(signature: Signature) -> dict[str, object]:
    if not signature.sketch:
        return {"sounding_seconds": None, "sketch": None}
    return {"sounding_seconds": signature.seconds, "sketch": _bits(signature.sketch)}


def _bits(sketch: str) -> sa.ColumnElement[object]:
    return sa.cast(sa.literal(f"x{sketch}", sa.Text), tracks.c.sketch.type)


async def candidates(connection: AsyncConnection, signature: Signature) -> list[tuple[str, bytes]]:
    """The recording and the words of the tracks that may be copies: those of about its length with a near sketch."""
    if not signature.sketch:
        return []
    distance = sa.func.bit_count(tracks.c.sketch.op("#")(_bits(signature.sketch)))
    is_as_long = tracks.c.sounding_seconds.between(signature.seconds - SLACK_SECONDS, signature.seconds + SLACK_SECONDS)
    near = sa.select(tracks.c.id, tracks.c.recording).where(is_as_long, distance <= MAX_SKETCH_BITS)
    nearest = near.order_by(distance).limit(CANDIDATES).subquery()
    found = sa.select(nearest.c.recording, answers.c.signature).join(answers, answers.c.track_id == nearest.c.id)
    return [(recording, words) for recording, words in await connection.execute(found)]


def recordings_among(found: list[tuple[str, bytes]], signature: Signature) -> set[str]:
    own = bytes.fromhex(signature.words)
    return {recording for recording, words in found if is_same_recording(own, words)}


async def duplicates(connection: AsyncConnection, after: str, limit: int) -> dict[str, list[int]]:
    """The ids of each recording that is stored more than once, the best copy first, in the order of recordings."""
    ids = sa.func.array_agg(aggregate_order_by(tracks.c.id, tracks.c.quality.desc(), tracks.c.id))
    repeated = (
        sa.select(tracks.c.recording)
        .where(~tracks.c.missing, tracks.c.recording > after)
        .group_by(tracks.c.recording)
        .having(sa.func.sum(sa.func.greatest(tracks.c.path_count, 1)) > 1)
        .order_by(tracks.c.recording)
        .limit(limit)
        .correlate(None)
    )
    groups = sa.select(tracks.c.recording, ids).where(~tracks.c.missing, tracks.c.recording.in_(repeated))
    rows = await connection.execute(groups.group_by(tracks.c.recording).order_by(tracks.c.recording))
    return {recording: list(members) for recording, members in rows}

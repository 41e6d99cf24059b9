"""Which tracks are one recording. That is settled as each is stored, so a report only has to read it."""

import numpy as np
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import aggregate_order_by
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library.features import STEP_SECONDS
from tonearm_library.tables import answers, tracks
from tonearm_shared.contract.library import Signature

LENGTH_TOLERANCE_SECONDS = 6.0  # between two copies, as when the fade of one sinks into noise
CANDIDATES = 24
MAX_SKETCH_BITS = 100  # of 256. Unrelated sketches differ in about 128.
PASSAGE_STEPS = round(8 / STEP_SECONDS)
MAX_ERROR, MAX_PASSAGE_ERROR = 0.09, 0.2  # shares of differing bits: about 0.01 for a copy, 0.5 if unrelated
MIN_OVERLAP = 0.9
PAUSE_BITS = 0x0303  # the bits that count as firm where one copy has a pause and the other has sound


def bit_errors(new: Signature, stored: bytes) -> tuple[float, float]:
    """The share of the new signature's firm bits that differ at the best alignment: in all, and in the worst passage.

    Only firm bits count because in dense, steady music a codec's noise decides the others.
    """
    own, firm, other = (np.frombuffer(each, np.uint16) for each in (*map(bytes.fromhex, (new.words, new.firm)), stored))
    reach, errors = round(LENGTH_TOLERANCE_SECONDS / STEP_SECONDS), [(1.0, 1.0)]
    for lag in range(-reach, reach + 1):
        start, stop = max(0, lag), min(len(own), len(other) + lag)
        if stop - start < max(1, MIN_OVERLAP * max(len(own), len(other))):
            continue
        ours, mask, theirs = own[start:stop], firm[start:stop], other[start - lag : stop - lag]
        mask = np.where(((ours | mask) == 0) & (theirs > 0), PAUSE_BITS, mask)
        passages = np.linspace(0, len(mask), max(1, len(mask) // PASSAGE_STEPS), endpoint=False, dtype=int)
        counted, wrong = (
            np.add.reduceat(np.bitwise_count(bits), passages, dtype=int) for bits in (mask, mask & (ours ^ theirs))
        )
        if counted.any():
            usual = np.maximum(counted, counted.mean())  # a passage with few firm bits is little evidence
            errors.append((float(wrong.sum() / counted.sum()), float((wrong / usual).max())))
    return min(errors)


def is_same_recording(new: Signature, stored: bytes) -> bool:
    """Every passage must agree, so a version with another verse, or without the voice, is not a copy."""
    whole, worst = bit_errors(new, stored)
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
    is_as_long = tracks.c.sounding_seconds.between(
        signature.seconds - LENGTH_TOLERANCE_SECONDS, signature.seconds + LENGTH_TOLERANCE_SECONDS
    )
    near = sa.select(tracks.c.id, tracks.c.recording).where(is_as_long, distance <= MAX_SKETCH_BITS)
    nearest = near.order_by(distance).limit(CANDIDATES).subquery()
    found = sa.select(nearest.c.recording, answers.c.signature).join(answers, answers.c.track_id == nearest.c.id)
    return [(recording, words) for recording, words in await connection.execute(found)]


def recordings_among(found: list[tuple[str, bytes]], signature: Signature) -> set[str]:
    return {recording for recording, words in found if is_same_recording(signature, words)}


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

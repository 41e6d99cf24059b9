"""The tracks that sound most like a seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library import copies, vectors
from tonearm_library.columns import embedding_columns
from tonearm_library.filters import Condition
from tonearm_library.mixing import TEMPO_FACTORS, TEMPO_TOLERANCE
from tonearm_library.reading import no_track, read_tracks
from tonearm_library.tables import answers, tracks
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.common import Reason
from tonearm_shared.contract.tracks import SimilarTrack
from tonearm_shared.keys import Key
from tonearm_shared.problems import Conflict, Unavailable
from tonearm_shared.workers import Workers

SIMILARITY_DIGITS = 4
EXACT_TRACKS = 3000  # up to this many, comparing them all is quicker than searching the index
MIN_FROM_INDEX = 60  # the index's order is approximate, so more are taken than may be needed


@dataclass(frozen=True)
class Seed:
    embedding: list[float] | None
    embedding_model: str | None
    recordings: Sequence[str]  # whose copies are left out
    tempo: float | None = None
    camelot: str | None = None

    def reason(self, *, mix: bool) -> Reason | None:
        if not self.embedding:
            return "not_music"
        if mix and not self.tempo:
            return "no_beat"
        return "uncertain" if mix and not self.camelot else None

    def mixes_with(self) -> Iterator[Condition]:
        assert self.tempo and self.camelot
        yield tracks.c.camelot.in_([key.camelot for key in Key.parse(self.camelot).compatible()])
        tempos = (self.tempo * factor for factor in TEMPO_FACTORS)
        yield sa.or_(*(tracks.c.tempo.between(t * (1 - TEMPO_TOLERANCE), t * (1 + TEMPO_TOLERANCE)) for t in tempos))


async def stored_seed(connection: AsyncConnection, track_id: int) -> Seed:
    wanted = sa.select(*tracks.c["embedding", "embedding_model", "recording", "tempo", "camelot"], answers.c.models)
    if not (row := (await connection.execute(wanted.join(answers).where(tracks.c.id == track_id))).first()):
        raise no_track(track_id)
    if "embedding" not in row.models:
        raise Conflict(f"Track {track_id} was added while the genre service was away. Add its file again.")
    return Seed(row.embedding, row.embedding_model, [row.recording], row.tempo, row.camelot)


async def uploaded_seed(connection: AsyncConnection, workers: Workers, upload: Answers) -> Seed:
    """Of a file that need not be in the library."""
    if upload.errors or not (upload.embedding and upload.signature):
        raise Unavailable(" ".join(dict.fromkeys(problem.detail for problem in upload.errors.values())))
    found = await copies.candidates(connection, upload.signature)
    recordings = await workers.run(copies.recordings_among, found, upload.signature)
    recordings.update(await connection.scalars(sa.select(tracks.c.recording).filter_by(sha256=upload.audio.sha256)))
    rhythm = upload.segments.model_dump(include={"tempo", "camelot"}) if upload.segments else {}
    return Seed(**embedding_columns(upload.embedding), recordings=list(recordings), **rhythm)


async def nearest(
    connection: AsyncConnection, seed: Seed, conditions: Sequence[Condition], limit: int
) -> list[SimilarTrack]:
    """Among the tracks that meet the conditions, and whose vector is from the same model as the seed's."""
    assert seed.embedding
    wanted = max(limit, MIN_FROM_INDEX)
    has_pgvector = await vectors.prepare_search(connection, wanted)
    distance = vectors.distance_to(seed.embedding, pgvector=has_pgvector)
    is_comparable = (tracks.c.embedding_model == seed.embedding_model, tracks.c.recording.not_in(seed.recordings))
    passing = sa.select(tracks.c.id).where(*is_comparable, *conditions)
    found = passing.add_columns(distance.label("distance"))
    are_many = has_pgvector and await connection.scalar(passing.offset(EXACT_TRACKS).limit(1))
    rows = (await connection.execute(found.order_by("distance").limit(wanted))).all() if are_many else []
    if len(rows) < wanted:  # few tracks pass, or the index gave up because few of those near the seed do
        # The same order, written so that PostgreSQL cannot use the index and compares every track.
        rows = (await connection.execute(found.order_by((-distance).desc()).limit(limit))).all()
    ranked = sorted(rows, key=lambda row: (row.distance, row.id))[:limit]
    similarity = {row.id: min(1.0, -row.distance) for row in ranked}
    return [
        SimilarTrack.model_construct(**dict(track), similarity=round(similarity[track.id], SIMILARITY_DIGITS))
        for track in await read_tracks(connection, list(similarity))
    ]

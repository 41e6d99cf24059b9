"""Storing a file's answers, beside those that its track has already."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library import columns, copies
from tonearm_library.editing import add_path, changed_names, claim_path, holder_of, update_track
from tonearm_library.reading import read_whole
from tonearm_library.tables import NAMES, answers, tracks
from tonearm_shared.contract.analysis import Analysis, Answers
from tonearm_shared.contract.common import Tags
from tonearm_shared.contract.library import Signature
from tonearm_shared.contract.tracks import KEPT, Submission, WholeTrack, models_of
from tonearm_shared.problems import Conflict, InvalidInput
from tonearm_shared.workers import Workers

RECORDING_CHARACTERS = 16  # a recording is named by this much of its first track's digest

Values = dict[str, Any]


async def save(connection: AsyncConnection, workers: Workers, sha256: str, given: Submission) -> tuple[int, bool]:
    """The track's id, and whether the content is new to the library."""
    if given.answers and given.answers.audio.sha256 != sha256:
        raise InvalidInput("The answers are those of another file.")
    known = await connection.scalar(sa.select(tracks.c.id).where(tracks.c.sha256 == sha256))
    if given.answers:
        track_id = await _store_answers(connection, workers, known, given.answers, given)
    elif track_id := known:
        if values := changed_names(given.change):
            await update_track(connection, track_id, values)
        if given.path:
            await add_path(connection, track_id, given.path)
    else:
        raise Conflict("The track was deleted meanwhile. Send the file again.")
    return track_id, known is None


async def _store_answers(
    connection: AsyncConnection, workers: Workers, track_id: int | None, new: Answers, given: Submission
) -> int:
    recording = await _recording_of(connection, workers, new.signature) if new.signature else None
    track_id = track_id or await _retagged(connection, given.path, recording)
    former = await read_whole(connection, track_id) if track_id else None
    values, packed = await workers.run(_values, former, new)
    values |= changed_names(given.change) | ({"recording": recording} if recording else {})
    if former is None:
        values = {"recording": new.audio.sha256[:RECORDING_CHARACTERS], "missing": False} | values
        values |= columns.name_columns(values, [given.path] if given.path else [])
        track_id = (await connection.execute(tracks.insert().values(values).returning(tracks.c.id))).scalar_one()
    assert track_id
    if given.path:
        await claim_path(connection, track_id, given.path)
    if former:
        await connection.execute(answers.update().where(answers.c.track_id == track_id).values(packed))
        await update_track(connection, track_id, values)
    else:
        await connection.execute(answers.insert().values(track_id=track_id, **packed))
    return track_id


async def _recording_of(connection: AsyncConnection, workers: Workers, signature: Signature) -> str | None:
    """The stored recording that this is a copy of. Where it matches several, they become one."""
    found = await copies.candidates(connection, signature)
    same = sorted(await workers.run(copies.recordings_among, found, signature)) if found else []
    if same[1:]:
        await connection.execute(tracks.update().where(tracks.c.recording.in_(same[1:])).values(recording=same[0]))
    return same[0] if same else None


async def _retagged(connection: AsyncConnection, path: str | None, recording: str | None) -> int | None:
    """A file that changed in place, and sounds the same, stays the track that it was."""
    if not (recording and (holder := await holder_of(connection, path))):
        return None
    is_it = (tracks.c.id == holder, tracks.c.recording == recording, tracks.c.path_count == 1)
    return holder if await connection.scalar(sa.select(sa.exists().where(*is_it))) else None


def _values(former: WholeTrack | None, new: Answers) -> tuple[Values, Values]:
    """For the track's row, and for the row of its answers."""
    fresh = {name: answer for name in KEPT if (answer := getattr(new, name)) is not None}
    is_same_file = former and former.sha256 == new.audio.sha256
    analysis = (former.analysis if former else Analysis(audio=new.audio)).model_copy(
        update={name: fresh[name] for name in Analysis.model_fields if name in fresh}
        | {"errors": new.errors, **({} if is_same_file else {"audio": new.audio})}
    )
    # A name that was set by hand stays until the file's own tag changes.
    tags, old_tags = analysis.audio.tags, former.analysis.audio.tags if former else Tags()
    values = {name: getattr(tags, name) for name in NAMES if getattr(tags, name) != getattr(old_tags, name)}
    values |= columns.analysis_columns(analysis)
    models = (former.models if former else {}) | {name: models_of(answer) for name, answer in fresh.items()}
    packed: Values = {"models": models, "analysis": columns.pack_analysis(analysis)}
    if new.embedding:
        values |= columns.embedding_columns(new.embedding)
    if new.events:
        packed["events"] = columns.pack_events(new.events)
    if new.signature:
        values |= copies.sketch_columns(new.signature)
        packed["signature"] = bytes.fromhex(new.signature.words)
    return values, packed

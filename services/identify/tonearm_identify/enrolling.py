"""What the catalog asks of the sound: which song a new recording is, and which of a song's recordings are one."""

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_identify.catalog import enrolment
from tonearm_identify.catalog.details import clean_name, details_of
from tonearm_identify.catalog.entries import Naming, load_titled
from tonearm_identify.catalog.songs import read_song
from tonearm_identify.catalog.tables import recordings
from tonearm_identify.engine import MIN_SECONDS, IdentifyEngine
from tonearm_identify.features import fingerprint
from tonearm_identify.matching.alignment import MIN_PEAKS
from tonearm_identify.matching.copies import is_same_recording
from tonearm_identify.matching.peaks import FORMAT, Peaks
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.catalog import Enrolment, Song
from tonearm_shared.problems import InvalidInput
from tonearm_shared.workers import checkpoint

STORED = sa.select(*recordings.c["id", "song_id", "peaks"]).where(recordings.c.format == FORMAT)
MAX_PADDING_SECONDS = 30  # two copies that arrive at once are compared only if their lengths are this close


async def enrol(engine: IdentifyEngine, recording: Recording) -> Enrolment:
    tags = recording.info.tags
    naming = Naming(clean_name(tags.title), clean_name(tags.artist))
    if not naming.title:
        raise InvalidInput("The file has no title tag. Send the form field `title`.")
    if reason := recording.reason(MIN_SECONDS):
        raise InvalidInput(f"The recording is {reason.replace('_', ' ')}, so it could never be identified.")
    stored = await engine.workers.run(fingerprint, recording)
    if stored.peak_count < MIN_PEAKS:
        raise InvalidInput("The recording has too few spectral peaks, so it could never be identified.")

    async with engine.catalog.reading() as connection:
        is_known = await enrolment.song_of(connection, stored)
        last_id = await connection.scalar(sa.select(sa.func.max(recordings.c.id))) or 0
        titled = await load_titled(connection, [naming.title])
    same_sound = [] if is_known else await engine.songs_with_copy(stored)
    namesakes = {song.id for song in titled if song.has_audio and song.is_called(naming)}
    if namesakes and not is_known and not same_sound:
        # Under the very same names, a shorter or longer cut is that song too.
        matches = (await engine.identify(recording, thorough=False)).matches
        same_sound = [match.song.id for match in matches if match.song.id in namesakes and not match.partial]

    async with engine.catalog.writing() as connection:
        same_sound = same_sound or await _copies_since(engine, connection, last_id, stored)
        details = details_of(tags.model_dump())
        song_id, outcome = await enrolment.enrol(connection, *naming, stored, details, same_sound)
        song = await read_song(connection, song_id)
    return Enrolment(**dict(song), outcome=outcome, note=_note(song, outcome, naming))


async def different_sounds(engine: IdentifyEngine, song_id: int) -> list[list[int]]:
    """The ids of a song's recordings, grouped into copies of one another, oldest first."""
    async with engine.catalog.reading() as connection:
        rows = await connection.execute(STORED.where(recordings.c.song_id == song_id).order_by(recordings.c.id))
    return await engine.workers.run(_group, {row.id: Peaks.from_bytes(row.peaks) for row in rows})


def _group(stored: dict[int, Peaks]) -> list[list[int]]:
    groups: list[list[int]] = []
    for recording_id, peaks in stored.items():
        checkpoint()
        if group := next((g for g in groups if any(is_same_recording(peaks, stored[each]) for each in g)), None):
            group.append(recording_id)
        else:
            groups.append([recording_id])
    return groups


async def _copies_since(
    engine: IdentifyEngine, connection: AsyncConnection, last_id: int, stored: enrolment.Fingerprint
) -> list[int]:
    """The songs of copies that were enrolled while the index was being asked."""
    is_as_long = sa.func.abs(recordings.c.duration - stored.duration) <= MAX_PADDING_SECONDS
    rows = (await connection.execute(STORED.where(recordings.c.id > last_id, is_as_long))).all()

    def compare() -> list[int]:
        peaks = Peaks.from_bytes(stored.peaks)
        return [row.song_id for row in rows if is_same_recording(peaks, Peaks.from_bytes(row.peaks))]

    return await engine.workers.run(compare) if rows else []


def _note(song: Song, outcome: enrolment.Outcome, naming: Naming) -> str | None:
    if outcome == "new":
        return None
    own = f"song {song.id}, {_quoted(Naming(song.title, song.artist))}"
    note = f"This recording is there already, as {own}." if outcome == "known" else f"This sounds the same as {own}."
    if any(Naming(alias.title, alias.artist).spelling == naming.spelling for alias in song.aliases):
        return f"{note} The song keeps its names, and has {_quoted(naming)} as an alias."
    return note


def _quoted(naming: Naming) -> str:
    return f'"{naming.title}" by {naming.artist}' if naming.artist else f'"{naming.title}"'

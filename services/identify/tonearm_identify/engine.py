"""The catalog, its index and the models, joined into the service's answers."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from tonearm_identify import chroma
from tonearm_identify.catalog.enrolment import Fingerprint
from tonearm_identify.catalog.importing import offer_starter
from tonearm_identify.catalog.songs import read_songs
from tonearm_identify.catalog.store import Catalog, revisions
from tonearm_identify.catalog.tables import recordings
from tonearm_identify.features import fingerprint
from tonearm_identify.index.live import LiveIndex
from tonearm_identify.index.shards import Peers, ShardedFinder
from tonearm_identify.matching.clips import Identified, identify_clip
from tonearm_identify.matching.copies import songs_with_copy
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.matching.scanning import Scan, scan
from tonearm_identify.matching.verifier import FORMAT, NAME, SHIPPED, Verifier
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.identify import Cue, CueSheet, Found, Identification, Stretch
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card
from tonearm_shared.models.store import ModelStore
from tonearm_shared.problems import NotFound
from tonearm_shared.runtime import Runtime

if TYPE_CHECKING:
    from tonearm_identify.baseline.model import ChromaModel

MIN_SECONDS = 1.0
MAX_CONFIDENCE = 0.999  # the calibration has too few cases to claim more
READY_SECONDS = 1.0


class IdentifyEngine(Engine):
    name = "identify"

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.catalog = Catalog(runtime.settings, offer_starter)
        self.index = LiveIndex(self.catalog, self.settings.home / "index", self.settings.shard, self.settings.shards)
        self._peers = Peers(self.settings)
        self._verifiers = ModelStore(
            SHIPPED, self.own_models, lambda folder, card: (Verifier.load(folder), card), FORMAT
        )
        self._baselines = ModelStore(SHIPPED, self.own_models, _load_baseline)

    def load(self) -> None:
        self._verifiers.get(NAME)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Starts at once, with or without a database. Until it has one, it is not ready."""
        maintenance = asyncio.create_task(self.index.maintain())
        try:
            yield
        finally:
            maintenance.cancel()
            with suppress(asyncio.CancelledError):
                await maintenance
            await self._peers.close()
            await self.catalog.close()

    def cards(self) -> list[Card]:
        return self._verifiers.cards()

    async def check(self) -> None:
        await self.index.current(patience=READY_SECONDS)

    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return Answers(
            audio=recording.info,
            identify=await self.identify(recording, thorough=False) if "identify" in wanted else None,
            scan=await self.scan(recording) if "scan" in wanted else None,
        )

    async def songs_with_copy(self, stored: Fingerprint) -> list[int]:
        """The songs that hold this same recording, in any encoding."""
        index, _ = await self.index.current()
        elsewhere = await ShardedFinder(index, self._peers, needs_all=True).copies_elsewhere(stored.peaks)
        return sorted({*elsewhere, *await self.workers.run(songs_with_copy, index, Peaks.from_bytes(stored.peaks))})

    async def identify(self, recording: Recording, *, thorough: bool = True) -> Identification:
        index, revision = await self.index.current()
        finder = ShardedFinder(index, self._peers, needs_all=False)
        verifier, card = await self.workers.run(self._verifiers.get, NAME)
        reason = recording.reason(MIN_SECONDS)
        named = [] if reason else await self.workers.run(identify_clip, finder, verifier, recording, thorough)
        if all(each.partial for each in named):
            finder.require_all()
        songs = await self._songs([each.song_id for each in named])
        matches = [Found(**songs[each.song_id], **_measures(each)) for each in named if each.song_id in songs]
        return Identification(matches=matches, reason=reason, catalog_revision=revision, model=card.ref)

    async def scan(self, recording: Recording) -> CueSheet:
        index, revision = await self.index.current()
        finder = ShardedFinder(index, self._peers, needs_all=True)
        verifier, card = await self.workers.run(self._verifiers.get, NAME)
        reason = recording.reason(MIN_SECONDS)
        plays, unknown = Scan([], []) if reason else await self.workers.run(scan, finder, verifier, recording)
        songs = await self._songs([play.song.song_id for play in plays])
        return CueSheet(
            cues=[
                Cue(start=round(start, 2), end=round(end, 2), **songs[song.song_id], **_measures(song))
                for start, end, song, *_ in plays
                if song.song_id in songs
            ],
            unidentified=[Stretch(start=round(start, 2), end=round(end, 2)) for start, end in unknown],
            duration=recording.duration,
            timecode=recording.info.timecode,
            frame_rate=recording.info.frame_rate,
            reason=reason,
            catalog_revision=revision,
            model=card.ref,
        )

    async def identify_by_chroma(self, recording: Recording) -> Identification:
        if all(card.name != chroma.MODEL_NAME for card in await asyncio.to_thread(self.cards)):
            raise NotFound("The chroma method has no model yet. Enrol songs, then run `tonearm train identify`.")
        model, card = await self.workers.run(self._baselines.get, chroma.MODEL_NAME)
        async with self.catalog.reading() as connection:
            revision, _ = await revisions(connection)
            rows = await connection.execute(sa.select(recordings.c.digest, recordings.c.song_id))
        matches = []
        if not (reason := recording.reason(MIN_SECONDS)):
            vectors = chroma.from_bytes((await self.workers.run(fingerprint, recording)).chroma)
            if guess := await self.workers.run(model.classify, vectors, {row.digest: row.song_id for row in rows}):
                for song in (await self._songs([guess[0]])).values():
                    matches.append(Found(**song, confidence=_rounded(guess[1]), offset=None, speed=None))
        return Identification(matches=matches, reason=reason, catalog_revision=revision, model=card.ref)

    async def _songs(self, ids: Sequence[int]) -> dict[int, dict[str, Any]]:
        """Each song's part of an answer. One that was deleted during the search is left out."""
        if not ids:
            return {}
        async with self.catalog.reading() as connection:
            songs = await read_songs(connection, sorted(set(ids)))
        return {
            song.id: {
                "song": song.ref(),
                "movies": song.movies,
                "possible_movies": song.possible_movies,
            }
            for song in songs
        }


def _load_baseline(folder: Path, card: Card) -> tuple["ChromaModel", Card]:
    from tonearm_identify.baseline.model import ChromaModel

    return ChromaModel.load(folder), card


def _rounded(confidence: float) -> float:
    return min(MAX_CONFIDENCE, round(confidence, 3))


def _measures(named: Identified) -> dict[str, Any]:
    # Adding 0.0 turns -0.0 into 0.0.
    return {
        "confidence": _rounded(named.confidence),
        "offset": round(named.offset, 2) + 0.0,
        "speed": round(named.speed, 3),
        "pitch": round(named.pitch, 2) + 0.0,
        "partial": named.partial,
    }

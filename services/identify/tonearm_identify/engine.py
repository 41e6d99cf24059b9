"""The catalog, its index and the models, joined into the service's answers."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from tonearm_identify.baseline import model as chroma
from tonearm_identify.catalog import enrolment
from tonearm_identify.catalog.importing import offer_starter
from tonearm_identify.catalog.songs import read_songs
from tonearm_identify.catalog.store import Catalog
from tonearm_identify.chroma import from_bytes
from tonearm_identify.features import fingerprint
from tonearm_identify.index.block import Index
from tonearm_identify.index.live import LiveIndex
from tonearm_identify.matching import verifier
from tonearm_identify.matching.clips import Named, identify_clip
from tonearm_identify.matching.copies import songs_with_copy
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.matching.scanning import scan
from tonearm_identify.matching.verifier import SHIPPED
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.identify import Cue, CueSheet, Found, Identification
from tonearm_shared.engine import Engine
from tonearm_shared.models.cards import Card
from tonearm_shared.models.store import ModelStore
from tonearm_shared.problems import NotFound
from tonearm_shared.runtime import Runtime

MIN_SECONDS = 1.0
MAX_CONFIDENCE = 0.999  # the calibration has too few cases to claim more
READY_SECONDS = 1.0


class IdentifyEngine(Engine):
    name = "identify"

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.catalog = Catalog(runtime.settings, offer_starter)
        self.index = LiveIndex(self.catalog, runtime.settings.home / "index")
        self._verifiers = ModelStore(
            SHIPPED, self.own_models, lambda folder, card: (verifier.Verifier.load(folder), card)
        )
        self._chroma = ModelStore(
            SHIPPED, self.own_models, lambda folder, card: (chroma.ChromaModel.load(folder), card)
        )

    def load(self) -> None:
        self._verifiers.get(verifier.NAME)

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
            await self.catalog.close()

    def cards(self) -> list[Card]:
        return self._verifiers.cards()

    async def check(self) -> None:
        await self.index.current(patience=READY_SECONDS)

    async def analyze(self, recording: Recording, wanted: Collection[str]) -> Answers:
        return Answers(
            audio=recording.info,
            identify=await self.identify(recording) if "identify" in wanted else None,
            scan=await self.scan(recording) if "scan" in wanted else None,
        )

    async def songs_with_copy(self, fingerprint: enrolment.Fingerprint) -> list[int]:
        """The songs that hold this same recording, in any encoding."""
        index, _ = await self.index.current()
        return await self.workers.run(songs_with_copy, index, Peaks.from_bytes(fingerprint.peaks))

    async def identify(self, recording: Recording) -> Identification:
        index, revision = await self.index.current()
        model, card = await self.workers.run(self._verifiers.get, verifier.NAME)
        reason = recording.reason(MIN_SECONDS)
        named = [] if reason else await self.workers.run(identify_clip, index, model, recording)
        songs = await self._songs([each.song_id for each in named])
        matches = [Found(**songs[each.song_id], **_measures(each)) for each in named if each.song_id in songs]
        return Identification(matches=matches, reason=reason, catalog_revision=revision, model=card.ref)

    async def scan(self, recording: Recording) -> CueSheet:
        index, revision = await self.index.current()
        model, card = await self.workers.run(self._verifiers.get, verifier.NAME)
        reason = recording.reason(MIN_SECONDS)
        heard = [] if reason else await self.workers.run(scan, index, model, recording)
        songs = await self._songs([named.song_id for _, _, named in heard])
        cues = [
            Cue(start=round(start, 2), end=round(end, 2), **songs[named.song_id], **_measures(named))
            for start, end, named in heard
            if named.song_id in songs
        ]
        info = recording.info
        return CueSheet(
            cues=cues,
            duration=info.duration,
            timecode=info.timecode,
            frame_rate=info.frame_rate,
            reason=reason,
            catalog_revision=revision,
            model=card.ref,
        )

    async def identify_by_chroma(self, recording: Recording) -> Identification:
        if all(card.name != chroma.NAME for card in self.cards()):
            raise NotFound("The chroma method has no model yet. Enrol songs, then run `tonearm train identify`.")
        index, revision = await self.index.current()
        model, card = await self.workers.run(self._chroma.get, chroma.NAME)
        reason = recording.reason(MIN_SECONDS)
        matches = []
        if not reason and (guess := await self.workers.run(_classify, index, model, recording)):
            song_id, confidence = guess
            for song in (await self._songs([song_id])).values():
                matches.append(Found(**song, confidence=_rounded(confidence), offset=None, speed=None))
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


def _classify(index: Index, model: chroma.ChromaModel, recording: Recording) -> tuple[int, float] | None:
    members = (pair for part in index for pair in zip(part.block.digests, part.song_ids.tolist(), strict=True))
    song_ids = {digest: song_id for digest, song_id in members if song_id}
    return model.classify(from_bytes(fingerprint(recording).chroma), song_ids)


def _rounded(confidence: float) -> float:
    return min(MAX_CONFIDENCE, round(confidence, 3))


def _measures(named: Named) -> dict[str, float]:
    # Adding 0.0 turns -0.0 into 0.0.
    return {
        "confidence": _rounded(named.confidence),
        "offset": round(named.offset, 2) + 0.0,
        "speed": round(named.speed, 3),
    }

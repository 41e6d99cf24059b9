"""Answers as the values of columns, and back."""

import bz2
import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY

from tonearm_shared import names
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.common import AudioInfo
from tonearm_shared.contract.events import SoundEvents
from tonearm_shared.contract.genre import EMBEDDING_SIZE, FEATURES, MOODS, Embedding
from tonearm_shared.exports.audio_features import audio_features
from tonearm_shared.exports.collection import as_posix

YEAR = re.compile(r"(?<!\d)[12]\d{3}", re.ASCII)
LOSSLESS = ("flac", "alac", "pcm_s", "pcm_f", "pcm_u", "wavpack", "ape", "tta", "tak", "wmalossless", "truehd", "dsd")
EFFICIENCY = {"opus": 1.6, "aac": 1.3, "vorbis": 1.3}  # the bits that MP3 needs for one of theirs, roughly
LOSSLESS_RANK, INTACT_RANK = 1e8, 1e9  # above any bit rate
FULL_BAND_RATE = 44_100
SEARCHED_PATHS = 8


def quality(audio: AudioInfo) -> float:
    """Higher for the better of two copies: intact, then lossless, then by its bits."""
    bits = (audio.bit_rate or 0) * EFFICIENCY.get(audio.codec, 1) * min(1, audio.sample_rate / FULL_BAND_RATE) ** 2
    if audio.codec.startswith(LOSSLESS) and audio.sample_rate >= FULL_BAND_RATE:
        bits = LOSSLESS_RANK + audio.sample_rate * audio.channels
    return bits + (0 if audio.skipped else INTACT_RANK)


def analysis_columns(analysis: Analysis) -> dict[str, Any]:
    audio, year = analysis.audio, YEAR.search(analysis.audio.tags.date or "")
    values = audio.model_dump(include={"sha256", "duration", "codec", "bit_rate", "sample_rate"})
    values |= {"quality": quality(audio), "year": year and int(year[0])}
    if genre := analysis.genre:
        values |= genre.model_dump(include={"genre", "subgenre", "style"})
    if features := analysis.features:
        values |= features.model_dump(include={*FEATURES, "mood"}) | {name: features.moods.get(name) for name in MOODS}
    if segments := analysis.segments:
        values |= segments.model_dump(include={"tempo", "beats_per_bar", "key", "camelot", "loudness"})
    if liveness := analysis.liveness:
        values |= {"live": liveness.likely_live, "live_probability": liveness.probability}
        values["liveness"] = audio_features(analysis)["liveness"]
    if analysis.hits and analysis.hits.tracks:
        values["rank"] = analysis.hits.tracks[0].rank
    return values


def embedding_columns(embedding: Embedding) -> dict[str, Any]:
    if len(embedding.vector) != EMBEDDING_SIZE:
        return {"embedding": None, "embedding_model": None}
    return {"embedding": embedding.vector, "embedding_model": f"{embedding.model.name}@{embedding.model.version}"}


def name_columns(track: Mapping[str, Any], paths: Sequence[str]) -> dict[str, Any]:
    """What follows from a track's names and paths. A file's name is searched too, as it may have no tags."""
    title, artist, album = (track.get(name) or "" for name in ("title", "artist", "album"))
    words = names.search_words(title, artist, album, *(as_posix(path).stem for path in paths[:SEARCHED_PATHS]))
    return {
        "title_key": names.work_key(title) or None,
        "artist_key": names.key(artist) or None,
        "album_key": names.key(album) or None,
        "search": sa.func.array_to_tsvector(sa.literal(words.split(), ARRAY(sa.Text))),
        "path_count": len(paths),
    }


def pack_analysis(analysis: Analysis) -> bytes:
    return zlib.compress(analysis.model_dump_json(exclude={"events"}).encode(), zlib.Z_BEST_COMPRESSION)


def pack_events(events: SoundEvents) -> bytes:
    return bz2.compress(events.model_dump_json().encode())  # a quarter smaller than zlib on these digits


def unpack(analysis: bytes, events: bytes | None = None) -> Analysis:
    whole = Analysis.model_validate_json(zlib.decompress(analysis))
    whole.events = SoundEvents.model_validate_json(bz2.decompress(events)) if events else None
    return whole

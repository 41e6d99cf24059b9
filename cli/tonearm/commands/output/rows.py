"""An analysis as one flat row."""

from typing import Any

from tonearm.client import Analysis
from tonearm.commands.output.songs import film_names
from tonearm.library.batch import Outcome
from tonearm.library.cue import Track
from tonearm.library.files import path_text
from tonearm_shared.contract.genre import FEATURES, MOODS

COLUMNS: dict[str, type] = {
    **dict.fromkeys(("path", "error", "title", "artist", "album"), str),
    "duration": float,
    **{"genre": str, "genre_confidence": float, "style": str},
    **{"tempo": float, "tempo_confidence": float, "beats_per_bar": int},
    **{"key": str, "camelot": str, "key_confidence": float, "loudness": float, "sections": int},
    **{"live": bool, "live_probability": float, "title_live": bool, "live_outlier": bool},
    **{"song": str, "song_artist": str, "song_confidence": float, "films": str},
    **{"rank": float, "rank_low": float, "rank_high": float, "chart": str},
    **{"reasons": str, "damage": str, "sha256": str},
    # Later columns come last, for programs that count them.
    **{"track": int, "start": float, "date": str, "likely_live": bool, "subgenre": str},
    **dict.fromkeys(FEATURES, float),
    "mood": str,
    **dict.fromkeys(MOODS, float),
}


def flat_row(track: Track | None, outcome: Outcome[Analysis]) -> dict[str, Any]:
    """The columns that have a value."""
    row: dict[str, Any] = {"path": path_text(outcome.path), "error": outcome.error}
    if track:
        row |= {"track": track.number, "start": round(track.start, 3)}
    if (analysis := outcome.result) is None:
        return row
    audio = analysis.audio
    row |= audio.tags.model_dump(include={"title", "artist", "album", "date"})
    row |= {
        "duration": audio.duration,
        "sha256": audio.sha256,
        "damage": damage(analysis),
        "reasons": _reasons(analysis),
    }
    if genre := analysis.genre:
        row |= {"genre": genre.genre, "subgenre": genre.subgenre, "style": genre.style}
        row["genre_confidence"] = genre.probabilities[genre.genre] if genre.genre else None
    if features := analysis.features:
        row |= features.model_dump(include={*FEATURES, "mood"}) | {str(name): p for name, p in features.moods.items()}
    if segments := analysis.segments:
        row |= segments.model_dump(include=set(COLUMNS) - {"sections"}) | {"sections": len(segments.sections)}
    if live := analysis.liveness:
        row |= {"live": live.live, "live_probability": live.probability, "likely_live": live.likely_live}
        row |= {"title_live": live.title_live, "live_outlier": live.outlier}
    if analysis.identify and analysis.identify.matches:
        best = analysis.identify.matches[0]
        row |= {"song": best.song.title, "song_artist": best.song.artist, "song_confidence": best.confidence}
        row["films"] = film_names(best.movies) or None
    if analysis.hits:
        ranked = analysis.hits.tracks[0]
        row |= {"rank": ranked.rank, "rank_low": ranked.low, "rank_high": ranked.high, "chart": ranked.chart}
    return row


def damage(analysis: Analysis) -> str | None:
    return "; ".join(f"at {gap.at:.1f} s: {gap.cause}" for gap in analysis.audio.skipped) or None


def _reasons(analysis: Analysis) -> str | None:
    """Why cells are empty, as in `genre: uncertain; hits: no_metadata`."""
    parts = {name: getattr(analysis, name) for name in ("genre", "features", "segments", "liveness", "identify")}
    parts["hits"] = analysis.hits and analysis.hits.tracks[0]
    return "; ".join(f"{name}: {part.reason}" for name, part in parts.items() if part and part.reason) or None

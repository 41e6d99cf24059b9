"""Spotify's audio-features object, with every field, so that its clients can parse it."""

from typing import Any

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.genre import FEATURES
from tonearm_shared.contract.liveness import LivenessResult
from tonearm_shared.keys import Key

ID_LENGTH = 22
NO_KEY, SILENT_DB = -1, -60.0  # Spotify's own values
STUDIO_LIVENESS, LIVE_LIVENESS = 0.1, 0.8  # its usual value for a studio track, and the one above which it means live


def _liveness(found: LivenessResult | None) -> float:
    if found is None or found.probability is None:
        return 0.0
    low, high = (LIVE_LIVENESS, 1) if found.live else (STUDIO_LIVENESS, LIVE_LIVENESS)
    return round(low + (high - low) * found.probability, 3)


def audio_features(analysis: Analysis, track_id: str | None = None, base_url: str = "") -> dict[str, Any]:
    """What is not known is 0, as Spotify gave it. The id is by default the file's tag, or else part of its digest."""
    audio, segments = analysis.audio, analysis.segments
    track_id = track_id or audio.tags.spotify_id or audio.sha256[:ID_LENGTH]
    key = Key.parse(segments.key) if segments and segments.key else None
    return {
        **{name: getattr(analysis.features, name, None) or 0.0 for name in FEATURES},
        "liveness": _liveness(analysis.liveness),
        "key": key.pitch_class if key else NO_KEY,
        "mode": int(key is not None and key.mode == "major"),
        "loudness": segments.loudness if segments and segments.loudness is not None else SILENT_DB,
        "tempo": (segments and segments.tempo) or 0.0,
        "time_signature": (segments and segments.beats_per_bar) or 0,
        "duration_ms": round(1000 * audio.duration),
        "type": "audio_features",
        "id": track_id,
        "uri": f"spotify:track:{track_id}",
        "track_href": f"{base_url}/tracks/{track_id}" if base_url else "",
        "analysis_url": f"{base_url}/audio-analysis/{track_id}" if base_url else "",
    }

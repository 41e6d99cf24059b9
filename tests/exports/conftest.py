import pytest

from tonearm_shared.contract.analysis import Analysis

MODEL = {"name": "example", "version": "1"}
CHORUS = {"function": "chorus", "function_confidence": 0.6}
NOTHING = dict.fromkeys(["tempo", "key", "camelot", "loudness", "beats_per_bar"]) | {
    **dict.fromkeys(["tempo_confidence", "key_confidence", "beats_per_bar_confidence"]),
    **{"sections": [], "beats": [], "downbeats": [], "reason": "silent", "model": MODEL},
    "rhythm_model": MODEL,
}


@pytest.fixture
def waltz():
    """Twelve seconds at 120 BPM in 3/4, with a pickup of one beat at 0.25 s."""
    beats = [0.25 + beat / 2 for beat in range(23)]
    return Analysis.model_validate(
        {
            "audio": {
                "duration": 12.0,
                "sample_rate": 44100,
                "channels": 2,
                "codec": "mp3",
                "sha256": "0" * 64,
                "tags": {"title": 'Tom & "Jerry" <3', "artist": "Sơn Tùng"},
            },
            "segments": {
                "sections": [
                    {"start": 0, "end": 6.75, "label": "A", "confidence": 1, "tempo": 120, "key": "F# minor"},
                    {"start": 6.75, "end": 12, "label": "B", "confidence": 0.7, "tempo": None, "key": "Bb major"}
                    | CHORUS,
                ],
                "beats": beats,
                "downbeats": beats[1::3],
                "grid": [{"start": 0.25, "bpm": 120, "beat": 3}],
                "tempo": 120.0,
                "tempo_confidence": 0.9,
                "beats_per_bar": 3,
                "beats_per_bar_confidence": 0.6,
                "key": "F# minor",
                "key_confidence": 0.8,
                "loudness": -9.1,
                "rhythm_model": {"name": "rhythm", "version": "2"},
                "model": MODEL,
            },
            "genre": {
                "genre": "jazz",
                "probabilities": {"jazz": 0.75, "rock": 0.25},
                "tags": {"piano": 0.4},
                "timeline": [{"start": 0, "end": 12, "genre": None, "probability": 0.3}],
                "model": MODEL,
            },
            "liveness": {
                "live": False,
                "title_live": None,
                "outlier": None,
                "reason": None,
                "probability": 0.25,
                "crowd": [{"start": 10, "end": 12}],
                "model": MODEL,
            },
        }
    )


@pytest.fixture
def silence(waltz):
    return Analysis(audio=waltz.audio, segments=NOTHING)

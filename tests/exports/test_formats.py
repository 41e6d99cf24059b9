import io
import json

import jams
import mir_eval
import pytest

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.contract.events import SoundEvent, SoundEvents
from tonearm_shared.exports import export
from tonearm_shared.problems import InvalidInput, Unavailable


def layers(analysis):
    document = jams.load(io.StringIO(export(analysis, "jams", "")), validate=True, strict=True)
    return document, {layer.sandbox.name: [tuple(seen) for seen in layer.data] for layer in document.annotations}


def test_jams_validates_and_holds_each_answer(waltz):
    document, found = layers(waltz)
    assert (document.file_metadata.artist, document.file_metadata.duration) == ("Sơn Tùng", 12)
    assert document.search(namespace="tempo")[0].annotation_metadata.annotator.name == "rhythm"
    assert [position for _, _, position, _ in found.pop("beats")[:5]] == [3, 1, 2, 3, 1]
    assert found == {
        "sections": [(0, 6.75, "A", 1), (6.75, 5.25, "B", 0.7)],
        "functions": [(6.75, 5.25, "chorus", 0.6)],
        "tempo": [(0, 12, 120, 0.9)],
        "key": [(0, 12, "F#:minor", 0.8)],
        "grid": [(0.25, 11.75, {"bpm": 120, "beat": 3}, None)],
        "loudness": [(0, 12, -9.1, None)],
        "genre probabilities": [(0, 12, "jazz", 0.75), (0, 12, "rock", 0.25)],
        "genre": [(0, 12, "jazz", 0.75)],
        "tags": [(0, 12, "piano", 0.4)],
        "liveness": [(0, 12, "studio", 0.75)],
        "crowd": [(10, 2, "crowd", None)],
    }


def test_jams_of_silence_claims_nothing(silence):
    assert layers(silence)[1] == {}


def test_lab_is_read_by_mir_eval(waltz):
    intervals, labels = mir_eval.io.load_labeled_intervals(io.StringIO(export(waltz, "lab", "")))
    assert (intervals.tolist(), labels) == ([[0, 6.75], [6.75, 12]], ["A", "B"])


def test_audacity_has_sections_as_regions_and_bars_as_points(waltz):
    lines = export(waltz, "audacity", "").splitlines()
    assert lines[:2] == ["0.000000\t6.750000\tA", "0.750000\t0.750000\t1"]
    assert lines[5:7] == ["6.750000\t12.000000\tB chorus", "6.750000\t6.750000\t5"]


def test_spotify_uses_pitch_classes_and_durations(waltz):
    found = json.loads(export(waltz, "spotify", ""))
    assert (
        found["track"].items()
        >= {
            **{"duration": 12, "loudness": -9.1, "tempo": 120, "tempo_confidence": 0.9},
            **{"time_signature": 3, "time_signature_confidence": 0.6, "key": 6, "mode": 0, "key_confidence": 0.8},
        }.items()
    )
    assert found["bars"][0] == {"start": 0.75, "duration": 1.5, "confidence": 0}
    assert [(each[-1]["start"], each[-1]["duration"]) for each in (found["bars"], found["beats"])] == [
        (11.25, 0.75),
        (11.25, 0.5),
    ]
    assert (
        found["sections"][1].items()
        >= {"start": 6.75, "duration": 5.25, "confidence": 0.7, "key": 10, "mode": 1}.items()
    )


@pytest.mark.parametrize("parts", [2, 3])
def test_spotify_divides_beats_as_the_onsets_do(waltz, parts):
    levels = {"loudness_start": -30, "loudness_max": -9, "loudness_max_time": 0, "pitches": [], "timbre": []}
    events = SoundEvents(items=[SoundEvent(start=0.25 + n / 2 / parts, confidence=0.8, **levels) for n in range(20)])
    found = json.loads(export(waltz.model_copy(update={"events": events}), "spotify", ""))
    assert len(found["tatums"]) == parts * len(found["beats"])
    assert (found["beats"][0]["confidence"], found["beats"][-1]["confidence"]) == (0.8, 0)


def test_spotify_gives_what_was_not_measured_no_confidence(silence):
    found = json.loads(export(silence, "spotify", ""))
    assert found["track"].items() >= {"key": -1, "key_confidence": 0, "tempo": 0, "tempo_confidence": 0}.items()
    assert found["bars"] == found["beats"] == found["tatums"] == []


def test_a_failed_analysis_is_an_error_and_not_an_empty_file(waltz):
    failed = Analysis(audio=waltz.audio, genre=waltz.genre, errors={"segments": Unavailable("It is away.").body()})
    with pytest.raises(Unavailable, match="It is away"):
        export(failed, "lab", "")
    document, found = layers(failed)
    assert (document.sandbox.errors["segments"]["detail"], set(found)) == (
        "It is away.",
        {"genre", "genre probabilities", "tags"},
    )


def test_a_format_says_which_analysis_it_needs(waltz):
    with pytest.raises(InvalidInput, match="segments"):
        export(Analysis(audio=waltz.audio, genre=waltz.genre), "spotify", "")

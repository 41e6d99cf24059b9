import numpy as np
import pytest

from tonearm_segments.events import sound_events
from tonearm_shared.audio.recording import Recording

RATE = 22050
NOTES = [60, 64, 67, 69, 62, 71] * 10  # long enough to cross from one block of frames to the next


def plucked(note, level=0.5, partials=1):
    time = np.arange(RATE // 2) / RATE
    hz = 440 * 2 ** ((note - 69) / 12)
    tone = sum(np.sin(2 * np.pi * hz * n * time) for n in range(1, partials + 1)) / np.sqrt(partials)
    return level * tone * np.exp(-8 * time)


def events_of(*sounds):
    with Recording.from_samples(np.concatenate([np.zeros(RATE), *sounds]), RATE) as recording:
        return sound_events(recording).items


def test_each_note_is_an_event_with_its_time_pitch_class_and_level():
    silence, *notes = events_of(*map(plucked, NOTES))
    assert (silence.start, silence.confidence, silence.loudness_start) == (0, 0, -60)
    assert [note.start for note in notes] == pytest.approx(1 + np.arange(len(NOTES)) / 2, abs=0.025)
    assert [note.pitches.index(1) for note in notes] == [note % 12 for note in NOTES]
    assert [note.loudness_max for note in notes] == pytest.approx([-7] * len(NOTES), abs=1.5)


def test_timbre_starts_with_the_level_and_then_the_brightness():
    _, dull, bright, quiet = events_of(plucked(69), plucked(69, partials=20), plucked(69, level=0.05))
    assert bright.timbre[1] > dull.timbre[1] + 20
    assert dull.timbre[0] - quiet.timbre[0] == pytest.approx(20, abs=4)


@pytest.mark.parametrize("samples", [1, 300, RATE])
def test_silence_is_one_event(samples):
    with Recording.from_samples(np.zeros(samples), RATE) as recording:
        (event,) = sound_events(recording).items
    assert (event.loudness_max, event.pitches) == (-60, [0] * 12)

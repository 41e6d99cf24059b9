import numpy as np
import pytest

from tests.segments.songs import noise, song
from tonearm_segments.spectra.sounding import Sounding
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_shared.audio.recording import Recording

MUSIC = song("verse chorus verse chorus")


def hush(seconds):
    return 1e-5 * noise(seconds)


def musical(result):
    parts = [(s.label, s.function, s.key, s.tempo) for s in result.sections if s.function != "silence"]
    return result.tempo, result.key, result.beats_per_bar, parts


@pytest.fixture(scope="module")
def plain(analyze):
    return analyze(MUSIC)


@pytest.mark.parametrize(("before", "after", "silences"), [(2.34, 4, []), (37, 200, [(0, 37), (101, 301)])])
def test_silence_at_the_ends_only_moves_the_music(analyze, plain, before, after, silences):
    result = analyze(np.concatenate([hush(before), MUSIC, hush(after)]))
    assert musical(result) == musical(plain)
    np.testing.assert_allclose(result.beats, np.add(plain.beats, before), atol=0.002)
    assert [(round(s.start), round(s.end)) for s in result.sections if s.function == "silence"] == silences
    assert (result.sections[0].start, result.sections[-1].end) == (0, pytest.approx(before + 64 + after, abs=0.001))


def test_a_gap_is_a_section_with_a_letter_of_its_own(analyze, plain):
    result = analyze(np.concatenate([MUSIC[: 32 * RATE], hush(20.3), MUSIC[32 * RATE :]]))
    assert musical(result) == musical(plain)
    (gap,) = (section for section in result.sections if section.function == "silence")
    assert (gap.start, gap.end, gap.tempo) == (pytest.approx(32, abs=0.01), pytest.approx(52.3, abs=0.01), None)
    assert gap.label not in {section.label for section in plain.sections}
    assert [entry.start for entry in result.grid] == pytest.approx([0, 52.3], abs=0.02)


def test_a_blip_in_a_long_silence_is_too_short(analyze):
    result = analyze(np.concatenate([hush(10), MUSIC[:RATE], hush(10)]))
    assert (result.reason, [s.function for s in result.sections]) == ("too_short", ["silence", None, "silence"])


@pytest.mark.parametrize("span", [(-9, -2), (-5, 5), (RATE - 3, RATE + 3), (0, 3 * RATE), (2 * RATE + 1, 2 * RATE + 5)])
def test_the_stretches_of_sound_read_as_if_joined(span):
    first, second = np.sign(noise(1, 1)), np.sign(noise(1, 2))
    with (
        Recording.from_samples(np.concatenate([hush(1), first, hush(6), second, hush(1)]), RATE) as gapped,
        Recording.from_samples(np.concatenate([first, second]), RATE) as joined,
    ):
        np.testing.assert_array_equal(Sounding(gapped).read(*span), joined.read(*span))

import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from tests.segments.songs import clicks, house, noise, song, tone
from tonearm_segments.model import RHYTHM, SECTIONS, SHIPPED, open_store
from tonearm_segments.rhythm.bars import Bars
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_segments.spectra.steps import Steps
from tonearm_segments.structure.features import FormFeatures
from tonearm_segments.structure.form import find_form
from tonearm_segments.structure.inputs import LINK_COLUMNS, network_input
from tonearm_segments.structure.labels import group, letter
from tonearm_shared.audio.recording import Recording

FORM = "verse chorus verse chorus verse chorus"


@pytest.fixture(scope="module")
def result(analyze):
    return analyze(song(FORM))


def test_sections_start_on_the_bar_where_the_part_changes(result):
    np.testing.assert_allclose([section.start for section in result.sections], np.arange(6) * 16, atol=0.03)
    assert {section.start for section in result.sections[1:]} <= set(result.downbeats)


def test_repeats_share_a_letter(result):
    assert "".join(section.label for section in result.sections) == "ABABAB"


def test_each_step_is_linked_to_the_same_place_in_a_repeat():
    random = np.random.default_rng(0)
    parts = [random.random((64, *shape), np.float32) * 3 for shape in ((80,), (4, 8), (2, 60))]
    spectra, flags = BeatSpectra(*(np.concatenate([part, part]) for part in parts)), np.zeros(128, bool)
    piece = FormFeatures(Steps(np.arange(129) / 2, ~flags), spectra, Bars(flags * 0.0, flags, flags), 64)
    links = network_input(piece, np.zeros((128, 0)))
    assert links[:, -LINK_COLUMNS].tolist() == [64] * 64 + [-64] * 64


@given(st.integers(2, 12), st.integers(0, 99), st.floats(0.2, 0.8))
def test_letters_are_scipys_clusters_in_order_of_appearance(count, seed, threshold):
    distances = np.random.default_rng(seed).random(count * (count - 1) // 2)
    clusters = fcluster(linkage(distances, "average"), 1 - threshold, "distance").tolist()
    assert group(1 - squareform(distances), threshold) == [list(dict.fromkeys(clusters)).index(c) for c in clusters]


def test_a_model_that_the_first_release_trained_still_answers(engine, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format1", tmp_path / "models")
    shutil.copy(SHIPPED / "sections/local.onnx", folder / "sections/boundaries.onnx")  # the same file
    model = open_store(folder).get(SECTIONS)
    with Recording.from_samples(song(FORM), RATE) as recording:
        rhythm = engine.models.get(RHYTHM)
        form = find_form(
            engine.extractor.extract(recording, engine.extractor.activations(recording, rhythm), rhythm), model
        )
    assert model.card.format == 1
    np.testing.assert_allclose(form.times, np.arange(7) * 16, atol=0.03)
    assert form.groups == [0, 1] * 3
    assert [name for name, _ in form.functions[2:4]] == ["verse", "chorus"]


def test_dance_music_has_drops_and_a_breakdown_and_no_verse(analyze):
    sections = analyze(house("thin full thin full")).sections
    at = [next(section.function for section in sections if section.end > seconds) for seconds in (5, 45, 75, 100)]
    assert at == ["intro", "drop", "breakdown", "drop"]


def test_the_fuller_part_that_returns_is_the_chorus(result):
    assert [section.function for section in result.sections[2:4]] == ["verse", "chorus"]


def test_level_changes_nothing(analyze, result):
    assert analyze(song(FORM) / 128) == result


def test_each_section_of_a_mix_has_its_own_tempo_and_key(analyze):
    result = analyze(np.concatenate([song("verse verse verse", 120), song("chorus chorus", 128, tonic=66)]))
    first, last = result.sections[0], result.sections[-1]
    assert (first.tempo, first.key) == (120, "C major")
    assert (last.tempo, last.key) == (128, "F# major")
    assert result.tempo == 120
    assert result.tempo_confidence < 0.62  # 96 of the 160 beats are at that tempo


def test_music_with_no_beat_still_gets_sections(analyze):
    low, high = 0.05 * tone([45, 52, 61], 4, 25), 0.03 * tone([70, 74, 77], 5, 25) + 0.001 * noise(25)
    result = analyze(np.concatenate([low, high, low]))
    assert (result.tempo, result.reason) == (None, "no_beat")
    np.testing.assert_allclose([section.start for section in result.sections], [0, 25, 50], atol=1)
    assert [(s.label, s.tempo, s.function) for s in result.sections] == [(name, None, None) for name in "ABA"]


@settings(max_examples=20)
@given(st.floats(0.01, 8), st.sampled_from(["clicks", "noise", "offset", "one sample", "late"]))
def test_sections_tile_any_sound_and_every_number_is_finite(analyze, seconds, kind):
    time = np.arange(round(seconds * RATE)) / RATE
    sounds = {
        "clicks": clicks(200, seconds),
        "noise": 1e3 * noise(seconds),
        "offset": 0.9 + 1e-3 * noise(seconds),
        "one sample": 1.0 * (time == 0),
        "late": noise(seconds) * (time > seconds - 0.02),
    }
    result = analyze(sounds[kind])
    assert result.sections[0].start == 0
    assert result.sections[-1].end == pytest.approx(seconds, abs=1e-3)
    assert all(a.end == b.start > a.start for a, b in pairwise(result.sections))
    assert all(0 <= a < b < seconds for a, b in pairwise(result.beats))
    assert "nan" not in repr(result)


def test_letters_go_on_past_z():
    assert [letter(number) for number in (0, 25, 26, 27, 701, 702)] == ["A", "Z", "AA", "AB", "ZZ", "AAA"]

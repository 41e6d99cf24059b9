import numpy as np
import pytest

from tests.segments.songs import song, wav
from tonearm_segments.api import SERVICE
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_shared.contract.segments import SegmentsResult
from tonearm_shared.samples import SAMPLES


@pytest.fixture(scope="module")
async def post(serving):
    async with serving(SERVICE) as client:

        async def send(data):
            reply = await client.post("/v1/segments", files={"audio": data})
            return SegmentsResult.model_validate(reply.raise_for_status().json())

        yield send


@pytest.mark.parametrize("name", SAMPLES)
async def test_a_sample_gets_the_tempo_meter_and_key_of_its_score(post, name):
    sample = SAMPLES[name]
    result = await post(sample.path.read_bytes())
    assert (result.beats_per_bar, result.key) == (sample.beats_per_bar, sample.key)
    assert [(entry.bpm, entry.beat) for entry in result.grid] == [(pytest.approx(sample.tempo, abs=0.06), 1)]
    assert result.reason is None
    assert (result.model.name, result.rhythm_model.name) == ("sections", "rhythm")


async def test_a_section_starts_where_the_band_comes_in(post):
    sections = (await post(SAMPLES["ode-to-joy"].path.read_bytes())).sections
    band = next(section for section in sections if abs(section.start - 32) < 0.05)
    assert band.confidence > 0.5
    assert band.loudness > sections[0].loudness + 2


async def test_a_part_played_6_db_softer_is_a_section_6_lu_softer(post):
    verse, chorus = song("verse"), song("chorus")
    loud, _, soft = (await post(wav(np.concatenate([verse, chorus, verse / 2])))).sections
    assert loud.loudness - soft.loudness == pytest.approx(6.02, abs=0.15)


@pytest.mark.parametrize(("samples", "reason"), [(np.zeros(5 * RATE), "silent"), (song("verse")[:RATE], "too_short")])
async def test_nothing_to_hear_gives_one_section_and_the_reason(post, samples, reason):
    result = await post(wav(samples))
    assert (result.reason, result.tempo, result.key, result.beats) == (reason, None, None, [])
    assert [(section.start, section.end) for section in result.sections] == [(0, len(samples) / RATE)]

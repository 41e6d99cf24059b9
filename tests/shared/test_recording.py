import numpy as np
import pytest

from tonearm_liveness.engine import LivenessEngine
from tonearm_shared.audio import pcm_message
from tonearm_shared.audio.decode import load
from tonearm_shared.audio.recording import Recording
from tonearm_shared.problems import BadRequest
from tonearm_shared.runtime import Runtime
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import Settings


def test_reading_past_either_end_gives_zeros():
    with Recording.from_samples(np.array([1.0, 2, 3]), 1) as recording:
        assert recording.read(-2, 5).tolist() == [0, 0, 1, 2, 3, 0, 0]
        assert recording.read(-3, -1).tolist() == [0, 0]
        assert recording.read(1).tolist() == [2, 3]


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros(8000), "silent"),
        (np.full(8000, 0.5), "silent"),
        (np.resize([1, 0, -1], 8000) / 32768, "silent"),
        (np.resize([0.5, -0.5], 800), "too_short"),
        (np.resize([0.001, -0.001], 8000), None),
    ],
)
def test_the_reason_for_no_answer(samples, reason):
    with Recording.from_samples(samples, 8000) as recording:
        assert recording.reason(min_seconds=0.5) == reason


async def test_a_recording_reaches_a_service_unchanged():
    with load(SAMPLES["canon"].path, 8000) as sent, await pcm_message.unpack(pcm_message.pack(sent)) as received:
        assert (received.info, received.levels, received.loudness()) == (sent.info, sent.levels, sent.loudness())
        assert np.array_equal(received.read(), sent.read())


async def test_a_service_refuses_a_recording_at_another_rate():
    with load(SAMPLES["canon"].path, 8000) as sent, pytest.raises(BadRequest, match="16000 Hz"):
        await LivenessEngine(Runtime(Settings())).answer(sent, ["liveness"])

import signal
import threading

import psutil
import pytest

from tonearm_shared.audio.decoder_pool import DecoderPool
from tonearm_shared.audio.limits import Limits
from tonearm_shared.problems import DecoderFailed
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import Settings


def duration(pool):
    limits = Limits.of(Settings(), long=False)
    with SAMPLES["canon"].path.open("rb") as file, pool.decode(file, [8000], limits)[8000] as recording:
        return recording.duration


@pytest.mark.parametrize(("crash", "cause"), [(True, "crashed"), (False, "no progress")])
def test_a_decoder_that_crashes_or_hangs_costs_one_request(crash, cause):
    pool = DecoderPool(stall_seconds=60 if crash else 0.3)
    before = set(psutil.Process().children())
    pool.warm()
    (decoder,) = set(psutil.Process().children()) - before
    decoder.send_signal(signal.SIGSTOP)
    if crash:
        threading.Timer(0.3, decoder.kill).start()
    with pytest.raises(DecoderFailed, match=cause):
        duration(pool)
    assert not decoder.is_running()
    pool.stall_seconds = 60
    assert duration(pool) == pytest.approx(41.5, abs=0.1)
    pool.close()

import signal
import subprocess
import sys
import threading

import psutil
import pytest

from tonearm_shared.audio.decoder_pool import DecoderPool
from tonearm_shared.audio.limits import Limits
from tonearm_shared.problems import DecoderFailed, Unavailable
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import Settings


def duration(pool):
    limits = Limits.of(Settings(), long=False)
    with SAMPLES["canon"].path.open("rb") as file, pool.decode(file, [8000], limits)[8000] as recording:
        return recording.duration


def stopped_decoder(pool):
    before = set(psutil.Process().children())
    pool.warm()
    (decoder,) = set(psutil.Process().children()) - before
    decoder.send_signal(signal.SIGSTOP)
    return decoder


def test_a_decoder_that_hangs_costs_one_request():
    decoder = stopped_decoder(pool := DecoderPool(stall_seconds=0.3))
    with pytest.raises(DecoderFailed, match="no progress"):
        duration(pool)
    assert not decoder.is_running()
    pool.stall_seconds = 60
    assert duration(pool) == pytest.approx(41.5, abs=0.1)
    pool.close()


def test_a_decoder_that_is_killed_costs_no_request():
    decoder = stopped_decoder(pool := DecoderPool(stall_seconds=60))
    threading.Timer(0.3, decoder.kill).start()
    assert duration(pool) == pytest.approx(41.5, abs=0.1)
    assert not decoder.is_running()
    pool.close()


@pytest.mark.parametrize(("name", "problem"), [("SEGV", DecoderFailed), ("KILL", Unavailable)])
def test_only_a_crash_is_blamed_on_the_file(tmp_path, monkeypatch, name, problem):
    (python := tmp_path / "python").write_text(f"#!/bin/sh\nulimit -c 0\nkill -{name} $$\n")
    python.chmod(0o700)
    monkeypatch.setattr("sys.executable", str(python))
    with pytest.raises(problem):
        duration(DecoderPool(stall_seconds=60))


def test_a_server_does_not_load_ffmpeg():
    program = "import sys, tonearm_shared.uploads, tonearm_shared.audio.pcm_message; sys.exit('av' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0

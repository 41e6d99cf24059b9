"""Decoder processes, reused while they behave and killed when they do not."""

import os
import queue
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack
from multiprocessing.connection import Connection
from typing import IO

from tonearm_shared.audio.limits import Limits
from tonearm_shared.audio.recording import Measured, Recording
from tonearm_shared.problems import DecoderFailed, Problem, Unavailable
from tonearm_shared.workers import checkpoint, report_progress

POLL_SECONDS = 0.1
ATTEMPTS = 2
KILLED = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP, -signal.SIGINT)
# glibc would hand each block's arrays back to the system, and faulting their pages in again is slow.
TUNING = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(32 << 20)}


class DecoderKilled(Unavailable):
    """Something outside keeps killing the decoder; see `Retry-After`."""


class DecoderEnded(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class Decoder:
    def __init__(self) -> None:
        self._link, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tonearm_shared.audio.decoder_process", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                # It parses strangers' files, so it gets none of the server's secrets.
                env={key: value for key, value in os.environ.items() if not key.startswith("TONEARM_")} | TUNING,
                start_new_session=True,  # Ctrl-C must not end it while the server drains
            )
        self._channel = Connection(os.dup(self._link.fileno()))

    def decode(
        self, source: IO[bytes], sinks: dict[int, IO[bytes]], limits: Limits, stall_seconds: float
    ) -> Measured | Problem:
        try:
            socket.send_fds(self._link, [b"\0"], [file.fileno() for file in (source, *sinks.values())])
            self._channel.send((list(sinks), limits))
            last_message = time.monotonic()
            while time.monotonic() - last_message < stall_seconds:
                checkpoint()
                if self._channel.poll(POLL_SECONDS):
                    message: Measured | Problem | float = self._channel.recv()
                    if not isinstance(message, float):
                        return message
                    report_progress(message)
                    last_message = time.monotonic()
        except (EOFError, ConnectionError) as error:
            raise DecoderEnded(self.process.wait()) from error
        raise DecoderFailed(f"The decoder made no progress on this file for {stall_seconds:g} s.")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self._channel.close()
        self._link.close()


class DecoderPool:
    """Grows to one process for each worker thread that decodes at the same time."""

    def __init__(self, stall_seconds: float) -> None:
        self.stall_seconds = stall_seconds
        self._idle: queue.LifoQueue[Decoder] = queue.LifoQueue()

    def warm(self) -> None:
        """Start a process now, so that the first request does not wait for it."""
        self._idle.put(Decoder())

    def decode(self, source: IO[bytes], rates: Iterable[int], limits: Limits) -> dict[int, Recording]:
        """Blocks, so call it from a worker thread. The caller closes the recordings. No rates: only check the file."""
        with ExitStack() as on_failure:
            sinks: dict[int, IO[bytes]] = {
                rate: on_failure.enter_context(tempfile.TemporaryFile()) for rate in sorted(set(rates))
            }
            outcome = self._attempts(source, sinks, limits)
            if isinstance(outcome, Problem):
                raise outcome
            on_failure.pop_all()
        return {rate: outcome.recording(rate, sink) for rate, sink in sinks.items()}

    def _attempts(self, source: IO[bytes], sinks: dict[int, IO[bytes]], limits: Limits) -> Measured | Problem:
        """A decoder may die of something other than this file, so the file is tried again with a fresh one."""
        for _ in range(ATTEMPTS):
            try:
                return self._attempt(source, sinks, limits)
            except DecoderEnded as ended:
                was_killed = ended.status in KILLED
        if was_killed:
            return DecoderKilled("The decoder keeps being killed, perhaps for want of memory.")
        return DecoderFailed("The decoder crashed on this file.")

    def _attempt(self, source: IO[bytes], sinks: dict[int, IO[bytes]], limits: Limits) -> Measured | Problem:
        decoder = self._take()
        try:
            outcome = decoder.decode(source, sinks, limits, self.stall_seconds)
        except BaseException:
            decoder.kill()
            raise
        self._idle.put(decoder)
        return outcome

    def _take(self) -> Decoder:
        while True:
            try:
                decoder = self._idle.get_nowait()
            except queue.Empty:
                return Decoder()
            if decoder.process.poll() is None:
                return decoder
            decoder.kill()

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().kill()

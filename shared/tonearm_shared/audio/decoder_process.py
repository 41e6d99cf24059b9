"""A child process that decodes one file after another, so that a crash in FFmpeg takes no server down.

Files arrive as open descriptors. They have no names, so even a killed server leaves no audio behind.
"""

import os
import socket
import sys
import time
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection

from tonearm_shared.audio.decode import decode
from tonearm_shared.audio.limits import Limits
from tonearm_shared.audio.packets import check_length
from tonearm_shared.audio.parts import split
from tonearm_shared.audio.recording import Measured
from tonearm_shared.problems import DecoderFailed, DiskFull, Problem, is_disk_full

MAX_FILES = 8
PROGRESS_SECONDS = 0.25


def decode_one(channel: Connection, descriptors: list[int]) -> Measured | Problem | None:
    """With no rates, the file is only checked."""
    rates: list[int]
    limits: Limits
    rates, limits = channel.recv()
    reported = time.monotonic()

    def on_progress(fraction: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > PROGRESS_SECONDS:
            channel.send(fraction)
            reported = time.monotonic()

    try:
        with ExitStack() as stack:
            source = stack.enter_context(os.fdopen(descriptors[0], "rb"))
            if not rates:
                check_length(split(source), limits, on_progress)
                return None
            sinks = [stack.enter_context(os.fdopen(descriptor, "wb")) for descriptor in descriptors[1:]]
            return decode(source, dict(zip(rates, sinks, strict=True)), limits, on_progress)
    except Problem as problem:
        return problem
    except Exception as error:
        if is_disk_full(error):
            return DiskFull("The server has no room left for decoded audio in its temporary folder.")
        return DecoderFailed(f"The decoder failed on this file: {error}")


def main() -> None:
    with socket.socket(fileno=int(sys.argv[1])) as link, suppress(ConnectionError, EOFError):
        channel = Connection(os.dup(link.fileno()))
        while descriptors := socket.recv_fds(link, 1, MAX_FILES)[1]:
            channel.send(decode_one(channel, descriptors))


if __name__ == "__main__":
    main()

"""Where an answer goes: a file that is replaced only once it is whole, or standard output."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from tonearm.commands.output.terminal import printable
from tonearm.errors import CommandError
from tonearm.library.files import path_text
from tonearm.library.replacing import replacing


def is_screen(output: Path | None) -> bool:
    return output is None and sys.stdout.isatty()


def check_output(output: Path | None, inputs: Iterable[Path] = ()) -> None:
    """Refuse before the work what would fail or do harm after it."""
    if output is None:
        return
    name = printable(path_text(output))
    if output.is_dir():
        raise CommandError(f"{name} is a folder. Give --output a file's name.")
    if not output.parent.is_dir():
        raise CommandError(f"The folder for {name} does not exist. Make it first.")
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise CommandError(f"{name} may not be written. Choose another --output.")
    if output.exists() and output.resolve() in {Path(os.path.realpath(path)) for path in inputs}:
        raise CommandError(f"{name} is also an input, and would be lost. Choose another --output.")


@contextmanager
def destination(output: Path | None) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        if output is None:
            yield sys.stdout.buffer
        elif output.exists() and not output.is_file():  # a pipe or a device is written to, never replaced
            yield stack.enter_context(output.open("wb"))
        else:
            yield stack.enter_context(stack.enter_context(replacing(output)).open("wb"))


def write_text(output: Path | None, pieces: Iterable[str]) -> None:
    """UTF-8, written as it comes."""
    screen = is_screen(output)
    with destination(output) as file:
        for piece in pieces:
            file.write((_shown(piece) if screen else piece).encode())
            file.flush()


def _shown(text: str) -> str:
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)

"""The command as a user runs it: its own process, no server, and a terminal."""

import os
import pty
import re
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import pytest

from tests.cli.media import encode, excerpt
from tests.processes import TONEARM, environment, eventually, run


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as folder:  # the database's user cannot enter pytest's folders
        yield Path(folder)


def in_terminal(*arguments, **settings):
    ours, theirs = pty.openpty()
    variables = environment(**settings) | {"TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen([*TONEARM, *map(str, arguments)], env=variables, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as screen, suppress(OSError):  # Linux ends a terminal with an error
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode()


def finished(home):
    with suppress(sqlite3.Error), closing(sqlite3.connect(home / "ledger-1.sqlite")) as ledger:
        return ledger.execute("SELECT count(*) FROM parts WHERE name = 'liveness'").fetchone()[0]


def test_with_no_server_it_goes_on_after_ctrl_c(home, tmp_path):
    sound, output = excerpt("canon", 0, 4), tmp_path / "out.csv"
    for number in range(30):
        encode(tmp_path / f"{number:02}.wav", sound, title=str(number))
    arguments = ["analyze", tmp_path, "--include", "liveness", "-o", output, "--jobs", "1"]
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    options = {"env": environment(home=home), "stderr": subprocess.PIPE, "preexec_fn": heeding}
    with subprocess.Popen([*TONEARM, *arguments], **options) as process:
        eventually(lambda: finished(home))
        process.send_signal(signal.SIGINT)
        said = process.stderr.read().decode()
    assert process.returncode == 130
    assert re.fullmatch(r"Stopped after \d+ of 30 files\. Run the same command to go on\.\n", said)
    assert [path for path in tmp_path.iterdir() if path.suffix != ".wav"] == []

    done = finished(home)
    shown = in_terminal(*arguments, home=home)
    assert f"30 files: {30 - done} analysed, {done} done before, 0 failed." in shown
    assert re.search(rf"Analysing.*/{30 - done}.*\d:\d\d:\d\d.* left", shown)
    assert len(output.read_text().splitlines()) == 31


def test_an_empty_catalog_says_how_to_fill_it_and_the_database_stops(home, clips):
    result = run("identify", clips["ode-to-joy"], home=home)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "tonearm catalog add --samples" in result.stderr
    assert (home / "postgres/data").is_dir()
    assert not (home / "postgres/data/postmaster.pid").exists()

"""No command loses a file."""

import errno
import os
import subprocess
import sys
import zipfile

import pytest

from tonearm.errors import describe
from tonearm.library.replacing import clear_drafts, replacing

HALF_WRITE = """
import pathlib, sys
from tonearm.library.replacing import replacing
with replacing(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


@pytest.mark.parametrize(
    ("arguments", "name", "content"),
    [
        ("backup", "budget.xlsx", None),
        ("backup", "extension.zip", None),
        ("backup", "notes.zip", b"notes"),
        ("analyze . -o", "budget.csv", None),
        ("analyze . -o", "rows.parquet", b"path\n"),
        ("analyze . --format rekordbox -o", "iTunes.xml", b"<?xml version='1.0'?><plist/>"),
        ("catalog search -o", "notes.json", b"notes"),
        (f"scan {__file__} -o", "album.cue", b'FILE "album.flac" WAVE'),
    ],
)
def test_a_file_of_another_kind_is_not_replaced(command, music, monkeypatch, arguments, name, content):
    monkeypatch.chdir(music)
    with zipfile.ZipFile(path := music.parent / name, "w") as archive:
        archive.writestr("manifest.json", '{"format": 1}')
    path.write_bytes(before := content or path.read_bytes())
    result = command(*arguments.split(), path)
    assert (result.status, path.read_bytes()) == (1, before)
    assert "of another kind" in result.err


@pytest.mark.parametrize(("name", "text"), [("rows.csv", "kept"), ("rows.json", "[]"), ("rows.parquet", "PAR1")])
def test_a_run_that_does_nothing_replaces_no_output(tonearm, music, tmp_path, name, text):
    (output := tmp_path / name).write_text(text)
    (broken := tmp_path / "broken.mp3").write_text("not audio")
    failed = tonearm("analyze", broken, "--include", "hits", "-o", output)
    dry = tonearm("analyze", music / "ode.mp3", "--include", "segments", "--write-tags", "--dry-run", "-o", output)
    assert (failed.status, dry.status, output.read_text()) == (1, 0, text)
    assert "every file failed" in failed.err
    assert "this is a dry run" in dry.err


def test_the_next_run_clears_a_killed_runs_draft_but_not_a_live_ones(tonearm, music):
    with subprocess.Popen([sys.executable, "-c", HALF_WRITE, music / "ode.mp3"], stdin=-1, stdout=-1) as writer:
        writer.stdout.readline()
        (draft,) = music.glob("._*")
        clear_drafts(music / "ode.mp3")
        assert draft.exists()
        writer.kill()
    tonearm("analyze", music, "--include", "hits")
    assert not draft.exists()


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path):
    (target := tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as draft:
        draft.write(b"half")
        raise KeyboardInterrupt
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(target, "old")]


def test_replacing_keeps_the_mode_and_a_link(tmp_path):
    (target := tmp_path / "out.csv").touch(0o640)
    (link := tmp_path / "link.csv").symlink_to(target)
    with replacing(link) as draft:
        draft.write(b"new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_a_full_disk_is_reported_with_the_files_name(tmp_path):
    with pytest.raises(OSError) as failure, replacing(tmp_path / "out.csv"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert describe(failure.value) == f"{tmp_path}/out.csv: No space left on device. Make room on its disk."

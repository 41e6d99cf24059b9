import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tonearm.errors import CommandError
from tonearm.library.files import path_text, select, stamp
from tonearm.library.ledger import open_ledger
from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.samples import SAMPLES

EMPTY_SHA256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_a_folder_gives_all_that_may_be_audio_and_counts_the_rest(tmp_path):
    music = ["...And Justice for All/01.FLAC", "a/no-extension", "b.opus"]
    make(tmp_path, *music, "a/cover.JPG", "a/rip.log", "._b.opus", ".DS_Store", "@eaDir/b.opus")
    selection = select([tmp_path])
    assert selection.files == [tmp_path / name for name in music]
    assert selection.passed_over == 2


def test_a_named_file_is_taken_whatever_its_name(tmp_path):
    make(tmp_path, "song.txt")
    assert select([tmp_path / "song.txt"]).files == [tmp_path / "song.txt"]


def test_overlapping_paths_and_looping_links_give_each_file_once(tmp_path):
    make(tmp_path, "music/a/1.mp3", "elsewhere/2.mp3")
    music = tmp_path / "music"
    (music / "a" / "loop").symlink_to(music)
    (music / "more").symlink_to(tmp_path / "elsewhere")
    assert select([music, music / "a", music / "a/1.mp3"]).files == [music / "a/1.mp3", music / "more/2.mp3"]


@pytest.mark.parametrize(("name", "message"), [("typo", "There is no file or folder"), (".", "No audio files")])
def test_nothing_to_do_is_refused(tmp_path, name, message):
    with pytest.raises(CommandError, match=message):
        select([tmp_path / name])


def test_a_pipe_is_refused_instead_of_waited_for(tmp_path):
    os.mkfifo(tmp_path / "stream.mp3")
    with pytest.raises(OSError, match="not a regular file"):
        stamp(tmp_path / "stream.mp3")


def test_a_name_that_is_not_utf8_becomes_valid_text():
    assert path_text(os.fsdecode(b"caf\xe9/\xe5\xa4\x9c.mp3")) == "caf\\xe9/夜.mp3"


def test_a_change_is_seen_even_if_size_and_time_are_put_back(tmp_path):
    song = tmp_path / "song.mp3"
    song.write_bytes(b"one")
    before = song.stat()
    with open_ledger(tmp_path) as ledger:
        first = ledger.digest(song)
        assert ledger.known_digest(song) == first
        while song.stat().st_ctime_ns == before.st_ctime_ns:  # the kernel's clock ticks coarsely
            song.write_bytes(b"two")
            os.utime(song, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert ledger.digest(song) != first


def test_a_part_is_read_back_only_at_its_version(tmp_path):
    with open_ledger(tmp_path) as ledger:
        ledger.write(EMPTY_SHA256, "genre", "v1", b"{}")
        ledger.write(EMPTY_SHA256, "segments", "v1", b"[]")
    with open_ledger(tmp_path) as ledger:
        assert ledger.read(EMPTY_SHA256, {"genre": "v2", "segments": "v1"}) == {"segments": b"[]"}
        assert ledger.holds(EMPTY_SHA256, {"segments": "v1"})
        assert not ledger.holds(EMPTY_SHA256, {"genre": "v2", "segments": "v1"})


def test_a_damaged_ledger_says_what_to_do(tmp_path):
    (tmp_path / "ledger-1.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(CommandError, match="Delete it"), open_ledger(tmp_path):
        pass


def test_a_ledger_of_the_first_release_opens_whole(tmp_path):
    shutil.copy(Path(__file__).with_name("ledger-1.sqlite"), tmp_path)
    song = SAMPLES["ode-to-joy"].path
    with closing(sqlite3.connect(tmp_path / "ledger-1.sqlite")) as database:
        versions = dict(database.execute("SELECT name, version FROM parts"))
    with open_ledger(tmp_path) as ledger:
        parts = ledger.read(ledger.digest(song), versions)
    stored = {name: json.loads(text) for name, text in parts.items()}
    analysis = Analysis.model_validate(stored)
    assert set(stored) == {"audio", "genre", "segments", "liveness", "identify", "hits"}
    assert (analysis.audio.tags.title, analysis.segments.key) == ("Ode to Joy", "D major")
    assert analysis.segments.beats == stored["segments"]["beats"]

import errno
import shutil
from pathlib import Path

import mediafile
import numpy as np
import pytest
from mutagen import apev2, id3

from tests.cli.media import encode
from tonearm.library.tags import TagError, write_tags
from tonearm_shared.audio.decode import load, load_samples

VALUES = {"genre": "Rock", "bpm": 120, "key": "F#m"}
RATE = 8000


@pytest.fixture
def tone(tmp_path):
    sound = np.sin(np.arange(50_000, dtype=np.float32) / 8) / 2
    return lambda name, **options: encode(tmp_path / name, sound, title="Bài hát", **options)


def tags_of(path):
    media = mediafile.MediaFile(path)
    return {"genre": media.genre, "bpm": media.bpm, "key": media.initial_key}


@pytest.mark.parametrize("suffix", ["mp3", "flac", "opus", "m4a", "wav", "aiff", "wv", "wma"])
def test_tags_are_written_and_the_sound_and_title_stay(tone, suffix):
    song = tone(f"song.{suffix}")
    sound = load_samples(song, RATE)
    assert write_tags(song, VALUES) == VALUES
    assert tags_of(song) == VALUES
    assert np.array_equal(load_samples(song, RATE), sound)
    with load(song, RATE) as recording:
        assert recording.info.tags.title == "Bài hát"
    assert list(song.parent.iterdir()) == [song]


def test_only_empty_tags_are_filled_unless_told_otherwise(tone):
    song = tone("song.flac", genre="Polka", BPM="0")
    assert write_tags(song, VALUES) == {"bpm": 120, "key": "F#m"}
    assert tags_of(song)["genre"] == "Polka"
    assert write_tags(song, VALUES, overwrite=True) == {"genre": "Rock"}
    assert tags_of(song) == VALUES


def test_a_genre_that_only_the_decoder_reads_counts_as_filled(tone):
    song = tone("song.wav", genre="Polka")
    assert write_tags(song, VALUES, tagged_genre="Polka") == {"bpm": 120, "key": "F#m"}


def test_a_key_under_its_other_name_counts_as_filled(tone):
    assert "key" not in write_tags(tone("song.flac", KEY="Am"), VALUES)


@pytest.mark.parametrize("kind", ["ID3v2.2", "ID3v1", "APEv2"])
def test_an_old_tag_that_would_suffer_is_left_alone(tone, kind):
    id3.delete(song := tone("song.mp3"))
    sound = song.read_bytes()
    if kind == "ID3v2.2":
        song.write_bytes(b"ID3\2\0\0\0\0\0\x0aTT2\0\0\4\0Old" + sound)
    elif kind == "ID3v1":
        song.write_bytes(sound + b"TAG" + "Кино".encode("cp1251").ljust(124, b"\0") + b"\xff")
    else:
        (ape := apev2.APEv2())["Title"] = "Old"
        ape.save(song)
    assert refused(song, kind)


def test_a_dry_run_changes_nothing(tone):
    song = tone("song.mp3")
    before = song.read_bytes()
    assert write_tags(song, VALUES, dry_run=True) == VALUES
    assert song.read_bytes() == before


def test_id3v23_stays_v23_with_every_frame(tone):
    song = tone("song.mp3")
    tags = id3.ID3()
    frames = [id3.TYER(text="1971"), id3.TSOP(text="Beethoven"), id3.TSIZ(text="9"), id3.TPE1(text=["A", "B"])]
    for frame in [*frames, id3.GEOB(desc="Serato Markers2", data=b"\x01\xff")]:
        tags.add(frame)
    tags.save(song, v2_version=3, v23_sep=None)
    before = id3.ID3(song, translate=False)
    write_tags(song, VALUES)
    after = id3.ID3(song, translate=False)
    assert after.version == (2, 3, 0)
    assert set(after) - set(before) == {"TCON", "TBPM", "TKEY"}
    assert {name: after[name] for name in before} == dict(before)


def test_a_title_in_id3v1_alone_survives(tone):
    song = tone("song.mp3", options={"id3v2_version": "0"})
    song.write_bytes(song.read_bytes() + b"TAG" + b"Cafe".ljust(124, b"\0") + b"\xff")
    write_tags(song, VALUES)
    assert (mediafile.MediaFile(song).title, tags_of(song)) == ("Cafe", VALUES)


def refused(song, message):
    before, others = song.read_bytes(), set(song.parent.iterdir())
    with pytest.raises(TagError, match=message):
        write_tags(song, VALUES)
    return song.read_bytes() == before and set(song.parent.iterdir()) == others


def test_a_disk_that_fills_up_leaves_the_file_whole(tone, monkeypatch):
    def half_saved(media, **_):
        Path(media.path).write_bytes(b"ID3")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(mediafile.MediaFile, "save", half_saved)
    assert refused(tone("song.mp3"), "No space left")


def test_an_edit_made_meanwhile_is_not_overwritten(tone, monkeypatch):
    song, copy = tone("song.mp3"), shutil.copyfile
    monkeypatch.setattr(shutil, "copyfile", lambda *paths: (copy(*paths), song.write_bytes(b"edited")))
    with pytest.raises(TagError, match="Another program"):
        write_tags(song, VALUES)
    assert song.read_bytes() == b"edited"


def test_a_read_only_file_is_left_alone(tone):
    (song := tone("song.mp3")).chmod(0o444)
    assert refused(song, "read-only")


def test_a_format_without_tags_is_left_alone(tone):
    assert refused(tone("song.mka"), "takes no tags")


def test_another_container_named_mp3_is_left_alone(tone):
    assert refused(tone("song.mp3", container="mpeg"), "does not fit its format")


def test_a_wav_that_is_cut_short_is_left_alone(tone):
    song = tone("song.wav")
    song.write_bytes(song.read_bytes()[:60_000])
    assert refused(song, "cut short")

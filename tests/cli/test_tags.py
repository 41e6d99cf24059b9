"""TagLib, which shares no code with the writer, is the judge of what a reader sees."""

import errno
import shutil

import mediafile
import mutagen
import numpy as np
import pytest
import taglib
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mutagen import apev2, id3

from tests.cli.media import encode
from tonearm.library.tagging.editors import TagError
from tonearm.library.tagging.writing import write_tags
from tonearm_shared.audio.decode import load, load_samples

VALUES = {"genre": "Rock", "bpm": "120", "key": "F#m"}
PROPERTIES = {"GENRE": ["Rock"], "BPM": ["120"], "INITIALKEY": ["F#m"]}
SUFFIXES = ["mp3", "flac", "opus", "ogg", "m4a", "wav", "aiff", "wv", "wma"]
NAMES = "TITLE ARTIST ALBUM ALBUMARTIST COMPOSER COMMENT LYRICS LABEL GENRE INITIALKEY MOOD ARTISTSORT CATALOGNUMBER"
TEXTS = st.lists(st.text("aZ é/;(Ж夜🎵", min_size=1, max_size=40).map("x{}x".format), min_size=1, max_size=3)
RATE = 8000


@pytest.fixture
def tone(tmp_path):
    sound = np.sin(np.arange(20_000, dtype=np.float32) / 8) / 2
    return lambda name, **options: encode(tmp_path / name, sound, **{"title": "Bài hát"} | options)


def seen(path):
    with taglib.File(path) as file:
        return file.tags


def id3v1(title, encoding="latin-1"):
    return b"TAG" + (title.encode(encoding).ljust(30, b"\0") * 2).ljust(124, b"\0") + b"\xff"


def bare_mp3(tone, head=b"", tail=b""):
    song = tone("song.mp3", options={"id3v2_version": "0"})
    song.write_bytes(head + song.read_bytes() + tail)
    return song


def refused(song, message):
    before, others = song.read_bytes(), set(song.parent.iterdir())
    with pytest.raises(TagError, match=message):
        write_tags(song, VALUES)
    return song.read_bytes() == before and set(song.parent.iterdir()) == others


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(tags=st.dictionaries(st.sampled_from(NAMES.split()), TEXTS), has_id3v1=st.booleans(), overwrite=st.booleans())
def test_whatever_a_reader_saw_before_it_sees_after(tone, suffix, tags, has_id3v1, overwrite):
    song = tone(f"song.{suffix}")
    if tags:
        with taglib.File(song, save_on_exit=True) as file:
            file.tags |= tags
    tail = id3v1("Дорога", "cp1251") if has_id3v1 and suffix in ("mp3", "wv", "flac") else b""
    data = song.read_bytes()
    song.write_bytes((data[:-128] if data[-128:].startswith(b"TAG") else data) + tail)
    before = seen(song)
    write_tags(song, VALUES, overwrite=overwrite)
    after = seen(song)
    assert after.items() >= (before | PROPERTIES if overwrite else PROPERTIES | before).items()
    assert song.read_bytes().endswith(tail)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_sound_and_title_stay_and_beets_reads_the_tags(tone, suffix):
    song = tone(f"song.{suffix}")
    sound = load_samples(song, RATE)
    values = VALUES | {"mood": "Happy", "energy": "7", "releasetype": "live"}
    assert write_tags(song, values) == values
    assert write_tags(song, values, overwrite=True) == {}
    assert np.array_equal(load_samples(song, RATE), sound)
    with load(song, RATE) as recording:
        assert recording.info.tags.title == "Bài hát"
    assert seen(song).items() >= {"TITLE": ["Bài hát"], "MOOD": ["Happy"], "RELEASETYPE": ["live"]}.items()
    media = mediafile.MediaFile(song)
    assert (media.genre, media.bpm, media.albumtype) == ("Rock", 120, "live")
    assert list(song.parent.iterdir()) == [song]


@pytest.mark.parametrize(
    ("tags", "left"),
    [
        ({"genre": "Polka", "BPM": "0"}, "genre"),
        ({"BPM": "~128"}, "bpm"),
        ({"TEMPO": "128,5"}, "bpm"),
        ({"INITIAL KEY": "5A", "TEMPO": "Fast"}, "key"),
        ({"KEY": "off"}, "key"),
    ],
)
def test_a_tag_is_filled_whatever_its_spelling_or_value(tone, tags, left):
    assert set(write_tags(tone("song.flac", **tags), VALUES)) == set(VALUES) - {left}


def test_overwriting_keeps_a_fields_spelling(tone):
    write_tags(song := tone("song.flac", **{"INITIAL KEY": "5A"}), VALUES, overwrite=True)
    assert (seen(song)["INITIAL KEY"], "INITIALKEY" in seen(song)) == (["F#m"], False)


def test_a_new_id3_chunk_carries_what_the_wav_held(tone):
    song = tone("song.wav", genre="Polka", date="May 1971", track="3", comment="Take 2", IMUS="Ann", IENG="Bo")
    before = seen(song)
    assert write_tags(song, VALUES) == {"bpm": "120", "key": "F#m"}
    assert len(before) >= 7
    assert seen(song).items() >= before.items()


def test_a_new_id3v2_tag_carries_what_older_tags_held(tone):
    (ape := apev2.APEv2()).update({"Album": "Ночь", "Year": "1971", "REPLAYGAIN_TRACK_GAIN": "-3 dB"})
    ape.save(song := bare_mp3(tone))
    song.write_bytes(old := song.read_bytes() + id3v1("Cafe"))
    before = seen(song)
    write_tags(song, VALUES)
    assert seen(song) == before | PROPERTIES | {"TITLE": ["Cafe"], "ARTIST": ["Cafe"]}
    assert song.read_bytes().endswith(old)


@pytest.mark.parametrize("version", [3, 4])
def test_id3v2_keeps_its_version_and_every_frames_bytes(tone, version):
    bodies = {"TYER": b"\0" + b"1971", "RVAD": b"\3\x10" + bytes(8), "TCOM": b"\0\xc4\xee\xf0", "NCON": b"\1\2\3"}
    frames = b"".join(name.encode() + len(body).to_bytes(4) + bytes(2) + body for name, body in bodies.items())
    song = bare_mp3(tone, b"ID3" + bytes([version, 0, 0]) + len(frames).to_bytes(4) + frames, id3v1("Кино", "cp1251"))
    write_tags(song, VALUES)
    assert frames in song.read_bytes()
    tags = id3.ID3(song, translate=False, load_v1=False)
    assert (tags.version[1], set(tags)) == (version, {"TYER", "RVAD", "TCOM", "TCON", "TBPM", "TKEY"})


def test_an_old_tag_that_would_suffer_is_left_alone(tone):
    assert refused(bare_mp3(tone, head=b"ID3\2\0\0\0\0\0\x0aTT2\0\0\4\0Old"), "ID3v2.2")
    assert refused(bare_mp3(tone, tail=id3v1("Кино", "cp1251")), "ID3v1")


@pytest.mark.parametrize(("suffix", "cause"), [("wav", "how its letters are encoded"), ("flac", "title tag would")])
def test_text_in_an_unknown_code_page_is_never_rewritten(tone, suffix, cause):
    song = tone(f"song.{suffix}", title="Kino")
    song.write_bytes(song.read_bytes().replace(b"Kino", "Кино".encode("cp1251")))
    assert refused(song, cause)


def test_an_only_tag_that_a_new_one_would_hide_is_left_alone(tone):
    mutagen.File(song := tone("song.flac")).delete()
    song.write_bytes(song.read_bytes() + id3v1("Cafe"))
    assert refused(song, "ID3v1 tag would be hidden")


def test_the_format_comes_from_the_bytes_and_not_the_name(tone):
    song = tone("song.m4a")
    write_tags(misnamed := song.rename(song.with_suffix(".mp3")), VALUES)
    assert mutagen.mp4.MP4(misnamed)["tmpo"] == [120]


def test_a_dry_run_changes_nothing(tone):
    song = tone("song.mp3")
    before = song.read_bytes()
    assert write_tags(song, VALUES, dry_run=True) == VALUES
    assert song.read_bytes() == before


def test_a_disk_that_fills_up_leaves_the_file_whole(tone, monkeypatch):
    def half_copied(source, draft):
        draft.write(source.read(100))
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfileobj", half_copied)
    assert refused(tone("song.mp3"), "No space left")


def test_an_edit_made_meanwhile_is_not_overwritten(tone, monkeypatch):
    song, copy = tone("song.mp3"), shutil.copyfileobj
    (edited := song.with_name("edited")).write_bytes(b"edited")
    monkeypatch.setattr(shutil, "copyfileobj", lambda *files: (copy(*files), edited.replace(song)))
    with pytest.raises(TagError, match="Another program"):
        write_tags(song, VALUES)
    assert song.read_bytes() == b"edited"


def test_a_read_only_file_is_left_alone(tone):
    (song := tone("song.mp3")).chmod(0o444)
    assert refused(song, "read-only")


@pytest.mark.parametrize(("name", "container"), [("song.mka", None), ("song.mp3", "mpeg")])
def test_a_format_without_tags_is_left_alone(tone, name, container):
    assert refused(tone(name, container=container), "takes no tags")


def test_a_wav_that_is_cut_short_is_left_alone(tone):
    song = tone("song.wav")
    song.write_bytes(song.read_bytes()[:30_000])
    assert refused(song, "cut short")


def test_a_wav_that_was_written_to_a_pipe_is_left_alone(tone):
    data = bytearray((song := tone("song.wav")).read_bytes())
    for at in (4, data.index(b"data") + 4):
        data[at : at + 4] = b"\xff" * 4
    song.write_bytes(data)
    assert refused(song, "header is wrong")


def test_a_wavs_own_text_wins_over_an_id3v1_tag_after_it(tone):
    song = tone("song.wav")
    song.write_bytes(song.read_bytes() + id3v1("Bai hat"))
    write_tags(song, VALUES)
    assert seen(song)["TITLE"] == ["Bài hát"]


def test_a_flac_behind_an_id3_tag_is_read_and_tagged_as_any_other(tone):
    comments = mutagen.File(song := tone("song.flac"))
    comments["artist"] = ["One", "Two"]
    comments.save()
    (ripped := id3.ID3()).add(id3.TIT2(text="Track 01"))
    ripped.save(song)
    before = seen(song)
    write_tags(song, VALUES)
    assert seen(song) == before | PROPERTIES and id3.ID3(song)["TIT2"] == "Track 01"
    with load(song, RATE) as recording:
        assert (recording.info.tags.title, recording.info.tags.artist) == ("Bài hát", "One; Two")

from fractions import Fraction

import av
import numpy as np
import pytest
import taglib
from mutagen import apev2, id3

from tests.cli.media import encode
from tests.media import frame_of, music
from tonearm_shared.audio.decode import load

SPOTIFY_ID = "4uLU6hMCjMI75M1A2tKUQC"


def info_of(path):
    with load(path, 0) as recording:
        return recording.info


@pytest.fixture
def song(tmp_path):
    return lambda suffix, **options: encode(tmp_path / f"song.{suffix}", music(1)[0], **options)


@pytest.mark.parametrize("suffix", ["mp3", "flac", "opus", "m4a", "wav", "aiff", "wv"])
def test_every_value_that_taglib_wrote_is_read(song, suffix):
    with taglib.File(path := song(suffix), save_on_exit=True) as file:
        file.tags |= {"ARTIST": ["Alpha Trio", "Ночь"], "GENRE": ["Jazz", "Funk"], "DATE": ["1971"]}
        file.tags |= {"LABEL": ["Harvest"], "ISRC": ["gb-aye-06-01498"], "SPOTIFY_TRACK_ID": [SPOTIFY_ID]}
        if suffix == "m4a":  # TagLib takes no names of one's own there
            file.tags["COMMENT"] = [f"spotify:track:{SPOTIFY_ID}"]
    assert info_of(path).tags.model_dump(exclude_none=True) == {
        **{"artist": "Alpha Trio; Ночь", "genre": "Jazz; Funk", "date": "1971"},
        **{"publisher": "Harvest", "isrc": "GBAYE0601498", "spotify_id": SPOTIFY_ID},
    }


def test_a_link_to_spotify_gives_the_id(song):
    (tags := id3.ID3()).add(id3.WOAS(url=f"https://open.spotify.com/track/{SPOTIFY_ID}?si=1"))
    tags.save(path := song("mp3"))
    assert info_of(path).tags.spotify_id == SPOTIFY_ID


def test_an_mp3s_older_tags_fill_what_id3v2_lacks(song):
    (ape := apev2.APEv2()).update({"Album": "Lênin", "Artist": "Not this"})
    ape.save(path := song("mp3", artist="Alpha Trio"))
    path.write_bytes(path.read_bytes() + b"TAG" + "Déjà Vu".encode("latin-1").ljust(124, b"\0") + b"\xff")
    assert info_of(path).tags.model_dump(exclude_none=True) == {
        "title": "Déjà Vu",
        "artist": "Alpha Trio",
        "album": "Lênin",
    }


def test_a_wavs_latin_1_title_keeps_its_accents(song):
    path = song("wav", title="Cafe Noel")
    path.write_bytes(path.read_bytes().replace(b"Cafe Noel", "Café Noël".encode("latin-1")))
    assert info_of(path).tags.title == "Café Noël"


def test_the_bit_rate_leaves_out_the_tags(song):
    (tags := id3.ID3()).add(id3.APIC(data=bytes(100_000)))
    tags.save(path := song("mp3"))
    info = info_of(path)
    assert (info.bit_rate, info.frame_rate) == (pytest.approx(64_000, rel=0.05), None)


@pytest.mark.parametrize("suffix", ["mov", "mkv"])
def test_a_film_gives_its_timecode_and_exact_rate(tmp_path, suffix):
    with av.open(str(path := tmp_path / f"film.{suffix}"), "w") as film:
        film.metadata["timecode"] = "01:00:00;00"
        video = film.add_stream("mpeg4", Fraction(30000, 1001), width=16, height=16)
        audio = film.add_stream("aac", 44100, layout="mono")
        for _ in range(30):
            film.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        film.mux(video.encode(None) + audio.encode(frame_of(music(1))) + audio.encode(None))
    info = info_of(path)
    assert (info.timecode, info.frame_rate) == ("01:00:00;00", 30000 / 1001)

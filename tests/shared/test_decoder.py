import struct
import tempfile

import numpy as np
import pytest
import scipy.signal
import soxr
from av.stream import Disposition
from hypothesis import given
from hypothesis import strategies as st

from tests.media import RATE, encode, film, music
from tonearm_shared.audio.decode import decode
from tonearm_shared.audio.limits import Limits
from tonearm_shared.audio.reader import Reader
from tonearm_shared.problems import NoAudio, NotMedia, TooLarge
from tonearm_shared.samples import SAMPLES

LIMITS = Limits(seconds=60, channels=16, sample_rate=192_000)
LOW = 8000
HALF = 6 * RATE


def decoded(data, limits=LIMITS, rate=LOW):
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as sink:
        source.write(data)
        source.flush()
        measured = decode(source, {rate: sink}, limits)
        return measured.info, measured.recording(rate, sink).read()


def lateness(samples, at):
    """By how many seconds the second of `samples` from `at` is later than in the original, which it must resemble."""
    original = soxr.resample(music()[0], RATE, LOW)
    piece = samples[at * LOW : (at + 1) * LOW]
    found = np.abs(scipy.signal.correlate(original, piece - piece.mean(), "valid")).argmax()
    assert abs(np.corrcoef(original[found : found + LOW], piece)[0, 1]) > 0.9
    return at - found / LOW


def noise(size):
    return np.random.default_rng(0).bytes(size)


def hiss(level):
    return np.random.default_rng(0).normal(0, level, music().shape)


def hum():
    return np.sin(np.arange(music().size)[None] * 2 * np.pi * 50 / RATE) / 10


def mp3(samples=None, **arguments):
    return encode(music() if samples is None else samples, "mp3", "libmp3lame", **arguments)


def with_data_length(length):
    wav = encode(music())
    at = wav.index(b"data") + 4
    return wav[:at] + struct.pack("<I", length) + wav[at + 4 :]


def behind_large_tag(data):
    size = 3_000_000
    return b"ID3\3\0\0" + bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0)) + bytes(size) + data


def joined(format, codec, second_rate=RATE):
    rest = np.repeat(music()[:, HALF:], 2, axis=0)
    return encode(music()[:, :HALF], format, codec, rate=48000) + encode(rest, format, codec, rate=second_rate)


def spread(*gains):
    return np.array(gains)[:, None] * music()


SAME = {
    "mp3": mp3,
    "mp3 that does not declare its delay": lambda: mp3(options={"write_xing": "0"}),
    "mp3 after zeros": lambda: bytes(2_000_000) + mp3(),
    "raw aac": lambda: encode(music(), "adts", "aac"),
    "m4a": lambda: encode(music(), "ipod", "aac"),
    "opus in webm": lambda: encode(music(), "webm", "libopus", rate=48000),
    "8-bit telephone": lambda: encode(music() * 2, codec="pcm_u8", rate=8000),
    "96 kHz flac": lambda: encode(music(), "flac", "flac", rate=96000),
    "flac behind a large ID3 tag": lambda: behind_large_tag(encode(music(), "flac", "flac")),
    "wav behind a large ID3 tag": lambda: behind_large_tag(encode(music())),
    "out of phase": lambda: encode(spread(1, -1)),
    "right channel only": lambda: encode(spread(0, 1)),
    "surround with the rear inverted": lambda: encode(spread(1, 1, 0, 0, -1, -1), layout="5.1"),
    "eight channels": lambda: encode(spread(0, 0, 1, 0, 0, 0, 0, 0), "flac", "flac", layout="7.1"),
    "very quiet": lambda: encode(music() / 1000, codec="pcm_f32le"),
    "floats at integer scale": lambda: encode(music() * 32768, codec="pcm_f32le"),
    "direct current": lambda: encode(music() / 2 + 0.5),
    "wav length zero": lambda: with_data_length(0),
    "wav length too small": lambda: with_data_length(100_000),
    "wav length unknown": lambda: with_data_length(0xFFFFFFFF),
    "wav with a large tag at its end": lambda: encode(music()) + b"id3 " + struct.pack("<I", 99_000) + noise(99_000),
    "joined wavs": lambda: joined("wav", "pcm_s16le"),
    "chained ogg that changes channels": lambda: joined("ogg", "libopus", 48000),
    "film": lambda: film(music()),
    "film whose second track is the default": lambda: film(music()[:, ::-1], music(), default=1),
    "film whose first tracks are silent": lambda: film(*[music() * 0] * 5, music()),
    "film whose first track is faint hiss": lambda: film(hiss(2e-4), music()),
    "film whose first tracks are loud hiss and hum": lambda: film(hiss(0.02), hum(), music(), hiss(0.1)),
    "film with quiet music, then hiss": lambda: film(music() / 300, hiss(0.1)),
    "wavpack with an ID3v1 tag": lambda: encode(music(), "wv", "wavpack") + b"TAG".ljust(128, b"\0"),
    "film with commentary first": lambda: film(music()[:, ::-1], music(), flag=Disposition.comment),
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_gives_the_clean_audio_on_the_same_timeline(name):
    info, samples = decoded(data := SAME[name]())
    rounded = {"duration": pytest.approx(info.duration, abs=0.002), "bit_rate": pytest.approx(info.bit_rate, rel=1e-3)}
    assert dict(decoded(data, rate=0)[0]) == dict(info) | rounded  # Matroska counts in milliseconds
    assert info.duration == pytest.approx(12, abs=0.06)
    assert info.skipped == []
    assert [lateness(samples, at) for at in (1, 10)] == pytest.approx([0, 0], abs=0.002)


@pytest.mark.parametrize("name", ["mp3", "m4a", "opus in webm", "96 kHz flac", "right channel only", "film"])
def test_tags_and_length_alone_need_no_pass_over_the_samples(name, monkeypatch):
    data = SAME[name]()
    monkeypatch.delattr(Reader, "blocks")
    assert decoded(data, rate=0)[0].duration == pytest.approx(12, abs=0.03)


def test_joined_mp3s_of_different_formats_are_read_to_the_end():
    info, samples = decoded(joined("mp3", "libmp3lame", 22050))
    assert info.duration == pytest.approx(12, abs=0.15)
    assert lateness(samples, 10) == pytest.approx(0, abs=0.1)


def test_sound_that_starts_after_the_picture_keeps_the_films_time():
    assert lateness(decoded(film(music(), delay=2))[1], 5) == pytest.approx(2, abs=0.002)


def test_what_follows_a_hole_keeps_its_time_and_the_hole_is_reported():
    data = encode(music(), "ogg", "libopus", rate=48000)
    middle = len(data) // 2
    info, samples = decoded(data[:middle] + noise(3000) + data[middle + 3000 :])
    assert lateness(samples, 10) == pytest.approx(0, abs=0.002)
    assert [skipped.at for skipped in info.skipped] == pytest.approx([6], abs=1.5)


@pytest.mark.parametrize(
    ("format", "codec"),
    [("wav", "pcm_s16le"), ("flac", "flac"), ("mp3", "libmp3lame"), ("ogg", "libopus"), ("webm", "libopus")],
)
def test_half_a_download_is_read_as_far_as_it_goes(format, codec):
    data = encode(music(), format, codec, rate=48000)
    info, _ = decoded(data[: len(data) // 2])
    assert info.duration == pytest.approx(6, abs=1.1)
    assert info.skipped[0].at == pytest.approx(info.duration, abs=0.1)
    assert decoded(data[: len(data) // 2], rate=0)[0] == info


def test_samples_that_are_not_numbers_become_zero():
    spoiled = music().copy()
    spoiled[0, 1000:1003] = np.nan, np.inf, 1e30
    info, samples = decoded(encode(spoiled, codec="pcm_f32le"))
    assert np.abs(samples).max() < 1
    assert "not finite" in info.skipped[0].cause


@pytest.mark.parametrize(("format", "codec", "rate"), [("mp3", "libmp3lame", RATE), ("ogg", "libopus", 48000)])
def test_tags_are_read(format, codec, rate):
    tags = {"title": "Bài hát  №1", "ARTIST": "Ночь"}
    found = decoded(encode(music(1), format, codec, rate=rate, tags=tags))[0].tags
    assert (found.title, found.artist, found.album) == ("Bài hát №1", "Ночь", None)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<html><body>404</body></html>",
        "#EXTM3U\n#EXT-X-TARGETDURATION:30\n#EXTINF:30,\n{path}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile '{path}'\n",
    ],
)
def test_text_and_playlists_are_not_media(text):
    with pytest.raises(NotMedia, match="not audio or video"):
        decoded(text.format(path=SAMPLES["canon"].path).encode())


def test_a_film_without_sound_says_so():
    with pytest.raises(NoAudio, match="no audio stream"):
        decoded(film())


def test_a_small_file_that_expands_is_refused_before_any_audio_is_written():
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as sink:
        source.write(encode(np.zeros((1, 70 * RATE)), "flac", "flac"))
        source.flush()
        with pytest.raises(TooLarge, match="limit of 1 minutes"):
            decode(source, {LOW: sink}, LIMITS)
        assert sink.tell() == 0


def test_a_header_that_understates_the_length_is_not_believed_for_long():
    flac = bytearray(encode(np.zeros((1, 70 * RATE)), "flac", "flac"))
    flac[22:26] = RATE.to_bytes(4)  # the number of samples
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as sink:
        source.write(flac)
        source.flush()
        with pytest.raises(TooLarge):
            decode(source, {LOW: sink}, LIMITS)
        assert sink.tell() < 10 * LOW * 4
    with pytest.raises(TooLarge):
        decoded(flac, rate=0)


@pytest.mark.parametrize(("limit", "cause"), [({"channels": 1}, "2 channels"), ({"sample_rate": 22050}, "44100 Hz")])
def test_limits_name_what_was_too_large(limit, cause):
    with pytest.raises(TooLarge, match=cause):
        decoded(encode(spread(1, 1)), LIMITS.model_copy(update=limit))


FORMATS = [("wav", "pcm_f32le"), ("flac", "flac"), ("mp3", "libmp3lame"), ("ipod", "aac"), ("matroska", "flac")]


@given(
    st.sampled_from(FORMATS), st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=40)), max_size=6), st.floats(0, 1)
)
def test_any_damage_gives_finite_audio_or_a_named_refusal(kind, edits, kept):
    data = bytearray(encode(music(1), *kind))
    for where, junk in edits:
        at = int(where**4 * len(data))  # mostly in the header
        data[at : at + len(junk)] = junk
    data = data[: 200 + int(kept * len(data))]
    try:
        decoded(data, rate=0)
        info, samples = decoded(data)
    except (NotMedia, NoAudio, TooLarge):
        return
    assert np.isfinite(samples).all()
    assert len(samples) / LOW == pytest.approx(info.duration, abs=0.002)

import pytest

from tonearm_shared.keys import KEYS, Key


def test_camelot_codes_are_the_wheels():
    minor, major = ([Key.parse(f"{hour}{ring}").short for hour in range(1, 13)] for ring in "AB")
    assert " ".join(minor) == "G#m Ebm Bbm Fm Cm Gm Dm Am Em Bm F#m C#m"
    assert " ".join(major) == "B F# Db Ab Eb Bb F C G D A E"


def test_each_spelling_reads_back():
    for key in KEYS:
        assert Key.parse(key.name) == Key.parse(key.short) == Key.parse(key.camelot.lower()) == key
    with pytest.raises(ValueError, match="13A"):
        Key.parse("13A")


def test_other_programs_spellings_are_read():
    spellings = ("Abm", "Dbm", "D# minor", "G♭ major", "A#", "bb", "bbm", "bm", "Cmaj", "08A")
    assert " ".join(Key.parse(text).short for text in spellings) == "G#m C#m Ebm F# Bb Bb Bbm Bm C Am"


def test_a_key_mixes_with_its_neighbours_on_the_wheel():
    assert [key.camelot for key in Key.parse("C# minor").compatible()] == ["12A", "1A", "11A", "12B"]

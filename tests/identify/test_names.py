import pytest

from tonearm_identify.catalog import names


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Mrs. Robinson", "MRS ROBINSON"),
        ("Ob-La-Di, Ob-La-Da", "obladi oblada"),
        ("Don’t Stop", "Don't stop"),
        ("Đường về", "duong ve"),
        ("Simon & Garfunkel", "Simon and Garfunkel"),
        ("Sonata in C♯ minor", "sonata in c# minor"),
        ("Straße", "STRASSE"),
    ],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert names.key(one) == names.key(other)


@pytest.mark.parametrize(
    ("one", "other"), [("Prelude in C# minor", "Prelude in C minor"), ("दिल", "दाल"), ("かき", "がき"), ("?", "!!!")]
)
def test_different_names_keep_different_keys(one, other):
    assert names.key(one) != names.key(other)


@pytest.mark.parametrize(
    ("title", "is_same_work"),
    [
        ("Heroes (2017 Remaster)", True),
        ('Heroes - From "Moulin Rouge" Soundtrack', True),
        ("Heroes (feat. Somebody) [Single Version]", True),
        ('Heroes (Love Theme from "Titanic")', True),
        ("Heroes (Live)", False),
        ("Heroes (We Could Be)", False),
    ],
)
def test_only_notes_on_the_edition_are_ignored_in_a_title(title, is_same_work):
    assert (names.work_key(title) == names.work_key("Heroes")) is is_same_work


@pytest.mark.parametrize(
    ("credits", "artist", "is_named"),
    [
        ("Adele Adkins, Paul Epworth", "Adele", True),
        ("Earth Wind & Fire", "Earth, Wind and Fire", True),
        ("Rolling Stones courtesy of ABKCO", "The Rolling Stones", True),
        ("B.J. Thomas", "BJ Thomas", True),
        ("Coolio", "Coolio feat. L.V.", True),
        ("Jim Peterik, Frankie Sullivan III", "Survivor", False),
        ("Bill Medley & Jennifer Warnes", "Jennifer Warnes;Bill Medley", True),
        ("Madeleine Peyroux", "Adele", False),
        ("Cherry Glazerr", "Cher", False),
        ("", "Adele", False),
        ("Adele", "", False),
    ],
)
def test_credits_name_an_artist_by_whole_words(credits, artist, is_named):
    assert names.credits_name(credits, artist) is is_named

import pytest

from tonearm_identify.catalog import credits
from tonearm_shared import names


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Mrs. Robinson", "MRS ROBINSON"),
        ("Ob-La-Di, Ob-La-Da", "obladi oblada"),
        ("Don’t Stop", "Don't stop"),
        ("Đường về", "ĐƯỜNG  VỀ"),
        ("Hòa bình", "Hoà bình"),
        ("Simon & Garfunkel", "Simon and Garfunkel"),
        ("Sonata in C♯ minor", "sonata in c# minor"),
        ("Straße", "STRASSE"),
    ],
)
def test_case_spacing_and_punctuation_never_matter(one, other):
    assert (names.spelling(one), names.key(one)) == (names.spelling(other), names.key(other))


@pytest.mark.parametrize(("one", "other"), [("Mưa", "Mùa"), ("Đi", "Di"), ("Año", "Ano"), ("Мой", "Мои"), ("Øl", "Ol")])
def test_marks_matter_except_in_a_search(one, other):
    assert names.spelling(one) != names.spelling(other)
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
    ("text", "artist", "is_named"),
    [
        ("Adele, Paul Epworth", "Adele", True),
        ("Adele Adkins, Paul Epworth", "Adele", False),
        ("Queen Latifah", "Queen", False),
        ("Queen & David Bowie", "Queen", True),
        ("Earth, Wind & Fire", "Earth", False),
        ("Florence and the Machine", "Florence", False),
        ("Hank Williams, Jr.", "Hank Williams", False),
        ("Sam & Dave; Isaac Hayes", "Sam and Dave", True),
        ("AC/DC", "AC", False),
        ("Music by Alan Menken; Lyric by Tim Rice", "Tim Rice", True),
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
def test_credits_name_an_artist_by_whole_names(text, artist, is_named):
    assert credits.credits_name(text, artist) is is_named


@pytest.mark.parametrize(
    ("one", "other", "may_be"),
    [
        ("S. Spielberg", "Steven Spielberg", True),
        ("Kurosawa Akira", "Akira Kurosawa", True),
        ("Joel Coen", "Ethan Coen, Joel Coen", True),
        ("Unknown", "Jane Doe", True),
        ("John Doe", "Jane Doe", False),
        ("Director A", "Director B", False),
    ],
)
def test_directors_differ_only_if_they_share_nobody(one, other, may_be):
    assert credits.may_share_person(one, other) is may_be

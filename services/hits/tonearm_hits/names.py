"""Names and titles in a form that ignores case, accents and punctuation."""

import re

from tonearm_shared.text import fold_accents

EXCLAMATION_AS_I = re.compile(r"(?<=\w)!(?=\w)")
NOT_LETTERS = re.compile(r"[\W_]+")
PLACEHOLDERS = frozenset({"unknown", "unknownartist", "unknownalbum"})
BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")
# Words that mark a kind of track, in English and Vietnamese, as `words` spells them.
FLAGS = {
    "backing track": r"beat|karaoke|instrumental",
    "remix": r"remix|mix|edm|dj|nonstop",
    "cover": r"cover",
    "live": r"live|liveshow|concert",
    "soundtrack": r"ost|soundtrack|theme",
    "version": r"version|ver|acoustic|piano",
    "medley": r"medley|mashup|lien khuc|lk",
    "single": r"single",
    "compilation": r"hits|best|vol|collection|tuyen tap|tuyet pham",
    "seasonal": r"christmas|santa|noel|giang sinh|xuan|tet",
}
KIND_OF_WORDS = {words: kind for kind, choices in FLAGS.items() for words in choices.split("|")}
ANY_FLAG = re.compile(rf"\b(?:{'|'.join(KIND_OF_WORDS)})\b")
FIRST_WORDS = frozenset(words.split()[0] for words in KIND_OF_WORDS)
NO_FLAGS: frozenset[str] = frozenset()


def fold(text: str) -> str:
    """Without case or accents, and with the signs of `Ke$ha` and `P!nk` as letters."""
    text = fold_accents(text)
    return (EXCLAMATION_AS_I.sub("i", text) if "!" in text else text).replace("$", "s")


def spaced(text: str) -> str:
    """The letters and digits, with one space for whatever stood between them."""
    return " ".join(text.split()) if text.replace(" ", "").isalnum() else NOT_LETTERS.sub(" ", text).strip()


def words(text: str | None) -> str:
    """Lower-case words without accents, or nothing for a placeholder such as `unknown`."""
    if not text:
        return ""
    plain = spaced(fold(text))
    return "" if plain.replace(" ", "") in PLACEHOLDERS else plain


def title_and_song(title: str | None) -> tuple[str, str]:
    """A title's words, and those that it shares with the song's covers and remixes."""
    plain, song = words(title), BRACKETED.sub(" ", title or "")
    return plain, plain if song == title else words(song)


def flags(plain_words: str) -> frozenset[str]:
    """The kinds in `FLAGS` that a title or an album's name mentions."""
    if not (mentioned := FIRST_WORDS.intersection(plain_words.split())):
        return NO_FLAGS
    found = mentioned if mentioned <= KIND_OF_WORDS.keys() else ANY_FLAG.findall(plain_words)  # some are two words
    return frozenset(map(KIND_OF_WORDS.__getitem__, found))

"""Names and titles in a form that ignores case, accents and punctuation."""

import re
from hashlib import blake2b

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


def words(text: str | None) -> str:
    """Lower-case words without accents, or nothing for a placeholder such as `unknown`."""
    if not text:
        return ""
    plain = fold(text)
    plain = " ".join(plain.split()) if plain.replace(" ", "").isalnum() else NOT_LETTERS.sub(" ", plain).strip()
    return "" if plain.replace(" ", "") in PLACEHOLDERS else plain


def title_and_song(title: str | None) -> tuple[str, str]:
    """A title's words, and those that it shares with the song's covers and remixes."""
    plain, song = words(title), BRACKETED.sub(" ", title or "")
    return plain, plain if song == title else words(song)


def flags(plain_words: str) -> frozenset[str]:
    """The kinds in `FLAGS` that a title or an album's name mentions."""
    if FIRST_WORDS.isdisjoint(plain_words.split()):
        return NO_FLAGS
    return frozenset(KIND_OF_WORDS[found] for found in ANY_FLAG.findall(plain_words))


def name_hash(name: str) -> bytes:
    """64 bits, little-endian, that stand for a name in a model's statistics."""
    return blake2b(name.encode(), digest_size=8).digest()

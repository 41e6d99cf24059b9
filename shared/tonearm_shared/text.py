"""Folding text, so that spellings of one name compare equal.

Catalogs and hit models store what these functions return, so a change to them needs a migration.
"""

import re
import unicodedata
from functools import lru_cache

# Only Latin, Greek and Cyrillic accents: in Indic scripts, Thai and kana no reader overlooks a mark.
ACCENTS = re.compile("[\u0300-\u036f]+")
NOT_ALPHANUMERIC = re.compile(r"[^\w ]|_")
APOSTROPHES = re.compile("['\u2019]+")
# Letters that Unicode does not take apart into a base and an accent.
PLAIN_LETTERS = str.maketrans({"đ": "d", "ð": "d", "ø": "o", "ł": "l", "æ": "ae", "œ": "oe"})
CACHED_WORDS = 8192  # Vietnamese has fewer syllables than that


def fold_case(text: str) -> str:
    """Without case, apostrophes or differences of encoding, but with its marks: `Mưa` is not `Mùa`."""
    if text.isascii():
        return text.lower().replace("'", "")
    lowered = unicodedata.normalize("NFKD", text).casefold().replace("i\u0307", "i")  # the dot is that of a capital İ
    return unicodedata.normalize("NFC", APOSTROPHES.sub("", lowered))


def fold_accents(text: str) -> str:
    """As `fold_case`, and without accents: for search. What marks remain are decomposed (NFD)."""
    return fold_case(text) if text.isascii() else " ".join(map(_fold_word, text.split(" ")))


@lru_cache(CACHED_WORDS)
def _fold_word(word: str) -> str:
    word = fold_case(word)
    return word if word.isascii() else ACCENTS.sub("", unicodedata.normalize("NFD", word)).translate(PLAIN_LETTERS)


def split_words(text: str) -> list[str]:
    """The runs of letters, digits and marks."""
    if not text.replace(" ", "").isalnum():
        text = NOT_ALPHANUMERIC.sub(_mark_or_space, text)
    return text.split()


def _mark_or_space(sign: re.Match[str]) -> str:
    return sign[0] if unicodedata.category(sign[0])[0] == "M" else " "

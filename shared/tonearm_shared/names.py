"""Titles and names in two forms: the spelling, which says whether two are the same, and the key, which finds them."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from tonearm_shared.text import fold_accents, fold_case, split_words

MAX_KEY_CHARACTERS = 300  # two keys of four-byte characters must fit a B-tree entry
MAX_WORD_CHARACTERS = 60
RUN_CHARACTERS = 8  # what is indexed from each place in a text without spaces
CACHED_TEXTS = 4096  # an import asks for each name several times, and for a film's on each of its rows

SIGNS = str.maketrans({"&": " and ", "♯": " sharp ", "♭": " flat "} | dict.fromkeys("`\u00b4\u2018\u02bb\u02bc", ""))
SEARCH_LETTERS = str.maketrans({"\u0131": "i", "þ": "th"})
SHARP_NOTE = re.compile(r"\b([a-g])#")
# Vietnamese puts the tone on either vowel of these pairs: `hòa` is `hoà`.
EARLY_TONE = re.compile("(o(?=.[ae])|u(?=.y))([\u0300\u0301\u0303\u0309\u0323])(.)")
# Thai, Lao, Tibetan, Burmese, Khmer, kana, Han and Hangul, whose words take their particles with no space.
UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
)
EDITION = re.compile(
    r"\b(?:remaster(?:ed)?|(?:single|album|lp|original) (?:version|mix)|radio edit|mono|stereo"
    r"|soundtrack|theme from|bonus track|explicit)\b|^(?:from|feat|ft|featuring)\b",
    re.IGNORECASE,
)
NOTE_SIGN = re.compile(r"[-\u2013(\[]")  # most titles have none, which is much quicker to see
LAST_NOTE = re.compile(r"(.*\S)\s+(?:[(\[]([^()\[\]]*)[)\]]|[-\u2013] (.*))", re.DOTALL)


@lru_cache(CACHED_TEXTS)
def marked_words(text: str) -> tuple[str, ...]:
    """The words of a text without case or punctuation, but with their marks."""
    if text.isascii() and "&" not in text and "`" not in text:  # the only `SIGNS` in ASCII
        text = fold_case(text)
    else:
        text = fold_case(text.translate(SIGNS)).translate(SIGNS)
    if "#" in text:
        text = SHARP_NOTE.sub(r"\1 sharp ", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", EARLY_TONE.sub(r"\1\3\2", unicodedata.normalize("NFD", text)))
    return tuple(split_words(text))


def words(text: str) -> tuple[str, ...]:
    """The words of a text without case, accents or punctuation."""
    if text.isascii():
        return marked_words(text)
    plain = fold_accents(" ".join(marked_words(text))).translate(SEARCH_LETTERS)
    return tuple(unicodedata.normalize("NFC", plain).split())


def spelling(text: str) -> str:
    """Equal for two ways to write one name. A name with no letter or digit stands for itself."""
    return "".join(marked_words(text)) or "".join(text.split())


@lru_cache(CACHED_TEXTS)
def key(text: str) -> str:
    """Equal also for names that differ in their accents."""
    return ("".join(words(text)) or "".join(text.split()))[:MAX_KEY_CHARACTERS]


def work(title: str) -> str:
    """A title without what shops add to it, such as `(2006 Remaster)`."""
    while (
        NOTE_SIGN.search(title) and (found := LAST_NOTE.fullmatch(title)) and EDITION.search(found[2] or found[3] or "")
    ):
        title = found[1]
    return title


def work_key(title: str) -> str:
    return key(work(title))


def search_words(*texts: str) -> str:
    """What a search may begin with: each word, each text run together (`acdc`), and any place in an unspaced script."""
    return " ".join(dict.fromkeys(chain.from_iterable(map(_beginnings, texts))))


@lru_cache(CACHED_TEXTS)
def _beginnings(text: str) -> tuple[str, ...]:
    found = (*words(text), whole) if (whole := key(text)) else ()
    if not whole.isascii() and UNSPACED.search(whole):
        found += tuple(whole[start : start + RUN_CHARACTERS] for start in range(len(whole)))
    return tuple(word[:MAX_WORD_CHARACTERS] for word in found) if len(whole) > MAX_WORD_CHARACTERS else found


def prefix_query(text: str) -> str:
    """A `tsquery` that asks for every word of the text, each as a beginning."""
    found = []
    for word in words(text) or [key(text)]:
        if UNSPACED.search(word):
            found += [word[start : start + RUN_CHARACTERS] for start in range(0, len(word), RUN_CHARACTERS)]
        else:
            found.append(word[:MAX_WORD_CHARACTERS])
    quoted = (word.replace("\\", "\\\\").replace("'", "''") for word in found)
    return " & ".join(f"'{word}':*" for word in quoted)

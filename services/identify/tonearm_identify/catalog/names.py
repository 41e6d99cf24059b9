"""When two spellings are the same title or name."""

import re
import unicodedata
from functools import lru_cache

MAX_KEY_CHARACTERS = 300  # two keys of four-byte characters must fit a B-tree entry
MAX_WORD_CHARACTERS = 60
CACHED_TEXTS = 1024  # an import asks for each name several times, and for a film's on each of its rows

# Only Latin, Greek and Cyrillic accents go: in Indic scripts and kana a mark changes the word.
ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f'`\u2018\u2019\u02bb\u02bc]")
PLAIN_LETTERS = str.maketrans(
    {"đ": "d", "ð": "d", "ø": "o", "ł": "l", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"&": " and ", "♯": " sharp ", "♭": " flat ", "\u00b4": ""}
)
SHARP_NOTE = re.compile(r"\b([a-g])#")
GUEST = re.compile(r"\s[(\[]?(?:feat\.?|ft\.?|featuring)\s|;", re.IGNORECASE)
EDITION = re.compile(
    r"\b(?:remaster(?:ed)?|(?:single|album|lp|original) (?:version|mix)|radio edit|mono|stereo"
    r"|soundtrack|theme from|bonus track|explicit)\b|^(?:from|feat|ft|featuring)\b",
    re.IGNORECASE,
)
LAST_NOTE = re.compile(r"(.*\S)\s+(?:[(\[]([^()\[\]]*)[)\]]|[-\u2013] (.*))", re.DOTALL)


@lru_cache(CACHED_TEXTS)
def words(text: str) -> tuple[str, ...]:
    """The words of a text without case, accents or punctuation."""
    text = unicodedata.normalize("NFKD", text.translate(PLAIN_LETTERS)).casefold()
    text = ACCENTS_AND_APOSTROPHES.sub("", text).translate(PLAIN_LETTERS)
    text = unicodedata.normalize("NFC", SHARP_NOTE.sub(r"\1 sharp ", text))
    kept = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in text)
    return tuple("".join(kept).split())


def key(text: str) -> str:
    """Equal for spellings of one name. A name with no letter or digit stands for itself."""
    return ("".join(words(text)) or "".join(text.split()))[:MAX_KEY_CHARACTERS]


def work_key(title: str) -> str:
    """The key of a title without what shops add to it, such as `(2006 Remaster)`."""
    while (found := LAST_NOTE.fullmatch(title)) and EDITION.search(found[2] or found[3] or ""):
        title = found[1]
    return key(title)


def search_words(*texts: str) -> str:
    """What a search may begin with: each word, and each text run together (`acdc`, `obladi`)."""
    found = [word for text in texts for word in (*words(text), key(text)) if word]
    return " ".join(dict.fromkeys(word[:MAX_WORD_CHARACTERS] for word in found))


def prefix_query(text: str) -> str:
    """A `tsquery` that asks for every word of the text, each as a beginning."""
    found = (word[:MAX_WORD_CHARACTERS] for word in words(text) or [key(text)])
    quoted = (word.replace("\\", "\\\\").replace("'", "''") for word in found)
    return " & ".join(f"'{word}':*" for word in quoted)


def credits_name(credited: str, artist: str) -> bool:
    """Whether free-text credits hold the artist's name, or the lead's, as whole words."""
    name = "".join(_name_words(GUEST.split(artist)[0]))
    found = _name_words(credited)
    for first in range(len(found)):
        run = ""
        for word in found[first:]:
            run += word
            if run == name:
                return True
            if not name.startswith(run):
                break
    return False


def _name_words(text: str) -> tuple[str, ...]:
    found = words(text)
    return tuple(word for word in found if word not in ("the", "and")) or found

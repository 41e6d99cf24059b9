"""Names and titles in a form that ignores case, accents, punctuation and the order of credits."""

import re
import unicodedata
from dataclasses import dataclass
from hashlib import blake2b

MAX_CREDITED = 12
# Letters that Unicode does not take apart into a base and an accent, and signs used as letters.
PLAIN_LETTERS = {"đ": "d", "ð": "d", "ø": "o", "ł": "l", "æ": "ae", "œ": "oe", "$": "s", "!": "i"}
ODD_LETTER = re.compile(r"[đðøłæœ$]|(?<=\w)!(?=\w)")
ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f'\u2019]+")
NOT_LETTERS = re.compile(r"[\W_]+")
GUESTS_FOLLOW = re.compile(r"[\s(\[](?:featuring|feat|ft)\b\.?")
# The x of "Lil Nas X & Jack Harlow" is no separator, as no name follows it; nor is a dash before an initial.
BETWEEN_NAMES = re.compile(r"[,;&/+|]|[\s(](?:and|va|duet with|with|vs\.?|x(?=\s+\w)|[-\u2013](?=\s+\w\w))\s")
ARTICLE = re.compile(r"^the\b|\bthe$")
BACKING_BAND = re.compile(r"(?:(?:his|her|their) .*|orch|orchestra|band|chorus|friends|jr)")
PLACEHOLDERS = frozenset({"unknown", "unknownartist", "unknownalbum"})
COMPILATION = ("variousartists",)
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
ANY_FLAG = re.compile(rf"\b(?:{'|'.join(f'({pattern})' for pattern in FLAGS.values())})\b")


@dataclass(frozen=True)
class Credit:
    """The people of a credit, each sorted, so that their order cannot matter."""

    main: tuple[str, ...]
    guests: tuple[str, ...]

    @property
    def everyone(self) -> tuple[str, ...]:
        """Main names and guests, sorted together."""
        return tuple(sorted(self.main + self.guests))


NOBODY = Credit((), ())


def _unaccented(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return ODD_LETTER.sub(lambda letter: PLAIN_LETTERS[letter[0]], ACCENTS_AND_APOSTROPHES.sub("", decomposed))


def words(text: str | None) -> str:
    """Lower-case words without accents, or nothing for a placeholder such as `unknown`."""
    plain = NOT_LETTERS.sub(" ", _unaccented(text or "")).strip()
    return "" if plain.replace(" ", "") in PLACEHOLDERS else plain


def title_and_song(title: str | None) -> tuple[str, str]:
    """A title's words, and those that it shares with the song's covers and remixes."""
    plain, song = words(title), BRACKETED.sub(" ", title or "")
    return plain, plain if song == title else words(song)


def flags(plain_words: str) -> frozenset[str]:
    """The kinds in `FLAGS` that a title or an album's name mentions."""
    return frozenset(list(FLAGS)[(match.lastindex or 0) - 1] for match in ANY_FLAG.finditer(plain_words))


def parse_credit(text: str | None) -> Credit:
    """`B & A feat. C` has the main names `a` and `b`, and the guest `c`."""
    main, *guests = GUESTS_FOLLOW.split(_unaccented(text or ""))
    leading, following = _names(main), _names(",".join(guests))
    if not leading:
        leading, following = following, ()
    return Credit(leading, tuple(name for name in following if name not in leading))


def _names(text: str) -> tuple[str, ...]:
    names = set()
    for part in BETWEEN_NAMES.split(text):
        name = ARTICLE.sub("", NOT_LETTERS.sub(" ", part).strip()).strip()
        if not BACKING_BAND.fullmatch(name):
            names.add(name.replace(" ", ""))
    names -= {"", *PLACEHOLDERS}
    # "The Band" and "!!!" are names too, though nothing is left of them above.
    if not names and (whole := "".join(text.split())) and whole not in PLACEHOLDERS:
        names.add(whole)
    return tuple(sorted(names)[:MAX_CREDITED])


def name_hash(name: str) -> int:
    """64 bits that stand for a name in a model's statistics."""
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), "little")

"""Which parts of a credit are surely artists that a chart knows.

`and`, `&` and `+` join two artists as often as they join the words of one band's name: Sam of "Sam and the Unknowns"
is not the Sam who once charted. So a part that is joined in this way has to earn its match.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from tonearm_hits.artist_history import ArtistHistory
from tonearm_hits.credits import MAX_CREDITED, Credit, Part
from tonearm_hits.effects import Effects

JOINS_WORDS_TOO = frozenset({"&", "+", "and", "va", "và"})
BAND = re.compile(r"\W*(?:the|tha|da|his|her|their|los|las|les|die)\s", re.IGNORECASE)
# With fewer songs than these, an artist is less likely to be meant than a namesake.
MIN_SONGS_OF_ONE_WORD = 5
MIN_SONGS_BESIDE_A_BAND = 3
DOUBT = "?"  # no name ends in it, so a doubted part still counts as a person but finds no history

Run = list[Part]


class Match(NamedTuple):
    """A credit as one chart reads it."""

    credit: Credit
    songs: float
    """About how many the chart has by these artists."""
    artists: list[str]
    """Those whom it knows, as they were written."""


def match_credits(history: Effects | ArtistHistory | None, credits: Sequence[Credit]) -> list[Match]:
    if history is None:
        return [Match(credit, 0, []) for credit in credits]
    spellings = [history.spellings(credit.everyone) for credit in credits]
    names = list({name for each in spellings for name in each})
    songs = {name: count for name, count in zip(names, history.songs(names).tolist(), strict=True) if count}
    unknown = [songs.keys().isdisjoint(each) for each in spellings]

    doubts = [
        (at, run, doubted)
        for at, credit in enumerate(credits)
        if len(credit.parts) > 1 and not unknown[at]
        for run in _joined_runs(credit.parts)
        if (doubted := _doubted(run, songs))
    ]
    credits = list(credits)
    as_run = history.charted_together([sorted({part.name for part in run if part.name}) for _, run, _ in doubts])
    as_whole = history.charted_together([credits[at].everyone for at, _, _ in doubts])
    for (at, _, doubted), has_charted in zip(doubts, as_run | as_whole, strict=True):
        if not has_charted:
            credits[at] = _without(credits[at], doubted)
            spellings[at] = history.spellings(credits[at].everyone)

    matches = []
    for credit, each, is_unknown in zip(credits, spellings, unknown, strict=True):
        count = 0 if is_unknown else history.pooled([songs.get(name, 0) for name in each])
        matches.append(Match(credit, count, _known(credit, songs) if count else []))
    return matches


def _joined_runs(parts: Sequence[Part]) -> Iterator[Run]:
    """Each run of parts that could be one name, as `Earth, Wind & Fire` is."""
    run: Run = []
    is_joined = False
    for part in (*parts[: 2 * MAX_CREDITED], Part("", "", "")):
        joins = part.separator.strip("( ").lower() in JOINS_WORDS_TOO
        if not joins and (is_joined or part.separator != ","):
            if is_joined:
                yield run
            run, is_joined = [], False
        run.append(part)
        is_joined |= joins


def _doubted(run: Run, songs: Mapping[str, float]) -> set[str]:
    """The known names of a run that may well be somebody else's."""
    halves = {part for pair in pairwise(run) if _is_one_known_name(*pair, songs) for part in pair}
    strangers = [part for part in run if part.name not in songs and part not in halves and part.name]
    has_band = any(BAND.match(part.text) for part in run[1:])
    # "Drake & Lena Qorbal" names two people, which "Heart & Soulless" and "Drake & the Qorbals" need not.
    names_people = not strangers or (not has_band and all(_is_full_name(part) for part in strangers))

    def is_sure(part: Part) -> bool:
        if _is_full_name(part):
            return not has_band or songs[part.name] >= MIN_SONGS_BESIDE_A_BAND
        return names_people and songs[part.name] >= MIN_SONGS_OF_ONE_WORD

    return {part.name for part in run if part.name in songs and part not in halves and not is_sure(part)}


def _is_full_name(part: Part) -> bool:
    return len(part.text.split()) > 1 + bool(BAND.match(part.text))


def _is_one_known_name(first: Part, second: Part, songs: Mapping[str, float]) -> bool:
    return bool(first.name and second.name) and (first.name + second.name in songs or second.name + first.name in songs)


def _without(credit: Credit, doubted: set[str]) -> Credit:
    def marked(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name + DOUBT if name in doubted else name for name in names)

    parts = tuple(part for part in credit.parts if part.name not in doubted)
    return Credit(marked(credit.main), marked(credit.guests), marked(credit.everyone), parts)


def _known(credit: Credit, songs: Mapping[str, float]) -> list[str]:
    """The parts that the chart knows, with the halves of one name put together again."""
    if len(credit.parts) == 1:
        return [credit.parts[0].text.strip()]
    found: list[str] = []
    continues = False
    for before, part in pairwise((Part("", "", ""), *credit.parts)):
        if is_half := _is_one_known_name(before, part, songs):
            start = found.pop() if continues else before.text
            found.append(start + (part.separator or " feat.") + part.text)
        elif part.name in songs:
            found.append(part.text)
        continues = is_half or part.name in songs
    return list(dict.fromkeys(map(_tidy, found or ["".join(part.separator + part.text for part in credit.parts)])))


def _tidy(text: str) -> str:
    """Without the bracket that is left of `(feat. Drake)`."""
    text = text.strip()
    return text if "(" in text or "[" in text else text.rstrip(")] ")

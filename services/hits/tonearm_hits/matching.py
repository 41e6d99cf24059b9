"""Which parts of a credit are surely artists that a chart knows.

`and`, `&` and `+` join two artists as often as they join the words of one band's name: Sam of "Sam and the Unknowns"
is not the Sam of Sam & Dave. So a part that is joined in this way has to earn its match.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, pairwise
from typing import NamedTuple

from tonearm_hits.artist_history import ArtistHistory
from tonearm_hits.credits import BAND, Credit, Part, Run, names_of, runs_of
from tonearm_hits.effects import Effects

ACCOMPANIMENT = re.compile(r"\b(?:orch|orchestra|band|chorus|friends)\W*$", re.IGNORECASE)
# With fewer songs than these, an artist is less likely to be meant than a namesake.
MIN_SONGS_OF_ONE_WORD = 5
MIN_SONGS_BESIDE_A_BAND = 3
DOUBT = "?"  # no name ends in it, so a doubted part still counts as a person but finds no history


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
    names = list(set(chain.from_iterable(spellings)))
    counts = history.songs(names).tolist()
    songs = dict(compress(zip(names, counts, strict=True), counts))
    are_new = songs.keys().isdisjoint
    runs = {at: runs_of(credits[at]) for at, each in enumerate(spellings) if not are_new(each)}
    endings = (names_of(end) for each in runs.values() for run in each if len(run) > 1 for end in _endings(run))
    acts = list({*((name,) for name in songs), *(credits[at].everyone for at in runs), *endings})
    known = KnownArtists(history, songs, set(compress(acts, history.are_acts(acts))))
    return [known.match(credit, runs[at]) if at in runs else Match(credit, 0, []) for at, credit in enumerate(credits)]


@dataclass(frozen=True)
class KnownArtists:
    """What a chart knows of the names in one table."""

    history: Effects | ArtistHistory
    songs: dict[str, float]
    acts: set[tuple[str, ...]]
    """Names that have been credited in just this company, or alone."""

    def match(self, credit: Credit, runs: list[Run]) -> Match:
        if len(credit.parts) == 1 and credit.everyone in self.acts and (songs := self.songs.get(credit.everyone[0])):
            return Match(credit, songs, [credit.parts[0].text.strip()])  # most credits, at a tenth of the cost
        has_charted = len(credit.everyone) > 1 and credit.everyone in self.acts
        matched: list[Run] = []
        for run in runs:
            if len(run) != 1:
                matched += self._acts_in(run, has_charted)
            elif run[0].name in self.songs and (has_charted or self._is_sure(run[0], run)):
                matched.append(run)
        sure = {part.name for act in matched for part in act}
        # `Swift, Taylor` and `Tyler, The Creator` are one name, though no `and` shows it.
        for pair in pairwise(credit.parts):
            if self._is_one_name(*pair) and not sure.issuperset(names_of(pair)):
                matched = [act for act in matched if act != pair[:1] and act != pair[1:]] + [pair]
                sure.update(names_of(pair))
        if doubted := (self.songs.keys() & credit.everyone) - sure:
            groups = (credit.main, credit.guests, credit.everyone)
            main, guests, everyone = (tuple(name + DOUBT * (name in doubted) for name in each) for each in groups)
            credit = Credit(main, guests, everyone, credit.parts)
        songs = self.history.pooled([self.songs.get(name, 0) for name in self.history.spellings(credit.everyone)])
        written = list(dict.fromkeys(map(_written, matched or [credit.parts]))) if songs else []
        return Match(credit, songs, written)

    def _acts_in(self, run: Run, has_charted: bool) -> Iterator[Run]:
        """The parts of a run, singly or as one band, that the chart surely knows."""
        band = next((end for end in _endings(run) if names_of(end) in self.acts), ())
        if band and not all((part.name,) in self.acts for part in band):
            yield from self._acts_in(run[: -len(band)], has_charted)
            yield band
        else:
            sure = has_charted or len(band) == len(run)
            yield from ((part,) for part in run if part.name in self.songs and (sure or self._is_sure(part, run)))

    def _is_sure(self, part: Part, run: Run) -> bool:
        stands_alone, songs = (part.name,) in self.acts, self.songs[part.name]
        if len(run) == 1:
            return stands_alone or _is_full_name(part) or not self.history.knows_who_stands_alone
        has_band = any(BAND.match(other.text) and not ACCOMPANIMENT.search(other.text) for other in run[1:])
        if stands_alone and len(names_of(run)) == 1:  # `A+`, `Mantovani & His Orchestra`
            return _is_full_name(part) or not has_band
        if _is_full_name(part):
            return not has_band or songs >= MIN_SONGS_BESIDE_A_BAND
        # "Drake & Lena Qorbal" names two people, which "Heart & Soulless" and "Drake & the Qorbals" need not.
        are_people = all(_is_full_name(other) or (other.name,) in self.acts for other in run if other.name)
        return stands_alone and are_people and not has_band and songs >= MIN_SONGS_OF_ONE_WORD

    def _is_one_name(self, first: Part, second: Part) -> bool:
        one, other = first.name, second.name
        return (one + other in self.songs or other + one in self.songs) and bool(one and other)


def _endings(run: Run) -> Iterator[Run]:
    """`Drake, Earth, Wind & Fire` ends in a band. The longest ending comes first, and each has two names or more."""
    return (run[start:] for start in range(len(run) - 1) if len(names_of(run[start:])) > 1)


def _is_full_name(part: Part) -> bool:
    return len(part.text.split()) > 1 + bool(BAND.match(part.text))


def _written(parts: Run) -> str:
    """Without the bracket that is left of `(feat. Drake)`."""
    text = parts[0].text
    for part in parts[1:]:
        text += (part.separator or " ") + part.text
    text = text.strip()
    return text if "(" in text or "[" in text else text.rstrip(")] ")

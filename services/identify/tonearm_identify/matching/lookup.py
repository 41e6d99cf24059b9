"""Looking one window up: cheap searches first, and each result weighed before the next."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tonearm_identify.index.block import Index
from tonearm_identify.matching.evidence import Evidence, refine, weigh
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.matching.verifier import Verifier
from tonearm_identify.matching.voting import CELL_FRAMES, Candidate, Search, find_candidates
from tonearm_identify.matching.window import PEAKS_PER_BLOCK, Alignment, Window

PAL_SPEEDS = (25 / 24, 24 / 25)  # film on television, and back
OTHER_SPEEDS = (1.01, 0.99, 1.02, 0.98, 1.031, 0.97, 1.05, 0.951)
QUICK = (Search(1, 1, 24, 400_000, 60),)
DENSE = (Search(1, 1, PEAKS_PER_BLOCK, 1_500_000, 200),)
TELEVISION = (
    *(Search(speed, speed, 60, 1_000_000, 40) for speed in PAL_SPEEDS),
    *(Search(speed, 1, 30, 100_000, 15) for speed in PAL_SPEEDS),  # with the pitch put right
)
VARISPEED = tuple(Search(speed, speed, 30, 100_000, 15) for speed in OTHER_SPEEDS)
ROUNDS = (QUICK, DENSE, TELEVISION, VARISPEED)

MIN_SCORE = 4.5  # chance often reaches this, so nothing lower is worth weighing
WEIGHED, NEAR_BEST = 4, 0.7
# The best of the songs that are surely wrong shows what chance reaches in this catalog, whatever its size.
# The two before it may be copies of the right one, and so may any that score higher than chance ever does.
RIVAL_PLACE, RIVAL_RANGE = 2, (2.0, 9.0)
MATCH_LOG_ODDS, SURE_LOG_ODDS = float(np.log(4)), float(np.log(100))
# A few notes of one sampled instrument can agree perfectly by chance, so the score also bounds the odds.
COINCIDENCE_SCORE = 6.0
PITCH_CORRECTED_LOG_ODDS = -3.0  # such clips are rare, and any tune in the same key is a candidate for one
# A song is often sure before its place is: a clip at another speed still resembles some passage of it.
PLAIN_FOUND = 0.6


class Hypothesis(NamedTuple):
    song_id: int
    song: Peaks
    first: int  # the frame of the query that the alignment counts from
    alignment: Alignment
    evidence: Evidence
    rival: float

    @property
    def features(self) -> tuple[float, ...]:
        return (*self.evidence, self.rival)

    @property
    def similarity(self) -> float:
        """Tells the very passage from a repeat or a remix of it, where the odds of both are too high to compare."""
        return float(np.sinh(self.evidence.score))

    def log_odds(self, verifier: Verifier) -> float:
        odds = min(float(verifier.log_odds(np.array(self.features))), self.similarity - COINCIDENCE_SCORE)
        return odds if np.isclose(self.alignment.speed, self.alignment.pitch) else odds + PITCH_CORRECTED_LOG_ODDS


class Match(NamedTuple):
    log_odds: float
    hypothesis: Hypothesis


class Lookup:
    def __init__(self, index: Index, window: Window) -> None:
        self.window, self._index = window, index
        self.candidates: list[Candidate] = []
        self._made: set[Search] = set()
        self._matches: dict[tuple[int, int], Match] = {}  # the best for each song and place, over all rounds
        self._weighed: dict[Candidate, tuple[Peaks, Alignment, Evidence | None]] = {}

    def make(self, searches: Iterable[Search]) -> None:
        for search in searches:
            if search not in self._made:
                self._made.add(search)
                self.candidates += find_candidates(self._index, self.window, search.scaled_to(self._index))

    def hypotheses(self, candidates: Sequence[Candidate]) -> list[Hypothesis]:
        """The few that score best, with their evidence."""
        ranked = sorted(candidates, key=lambda each: (-each.score, each.song_id, each.alignment))
        best_scores = {each.song_id: each.score for each in reversed(ranked)}
        chosen: list[Candidate] = []
        for candidate in ranked:
            if len(chosen) == WEIGHED or candidate.score < max(MIN_SCORE, NEAR_BEST * ranked[0].score):
                break
            if not any(_same_place(candidate, other) for other in chosen):
                chosen.append(candidate)

        found = []
        for candidate in chosen:
            song, alignment, evidence = self._weigh(candidate)
            rivals = sorted((score for other, score in best_scores.items() if other != candidate.song_id), reverse=True)
            rival = float(np.clip(rivals[RIVAL_PLACE] if len(rivals) > RIVAL_PLACE else 0, *RIVAL_RANGE))
            if evidence:
                found.append(Hypothesis(candidate.song_id, song, self.window.first, alignment, evidence, rival))
        return found

    def search(self, rounds: Iterable[Iterable[Search]], verifier: Verifier, trials: float) -> list[Match]:
        """Make each round of searches, unless an earlier one has left no doubt.

        The odds are divided by `trials`, since each window of a long query is another chance to be wrong.
        """
        for searches in rounds:
            self.make(searches)
            for each in self.hypotheses(self.candidates):
                log_odds = each.log_odds(verifier) - float(np.log(trials))
                place = each.song_id, round(each.alignment.offset)
                if log_odds >= (self._matches[place].log_odds if place in self._matches else MATCH_LOG_ODDS):
                    self._matches[place] = Match(log_odds, each)
            if is_plain(self._matches.values()):
                break
        return list(self._matches.values())

    def _weigh(self, candidate: Candidate) -> tuple[Peaks, Alignment, Evidence | None]:
        if candidate not in self._weighed:
            song = self._index[candidate.part].block.recording(candidate.member)
            alignment = refine(song, self.window, candidate.alignment)
            self._weighed[candidate] = song, alignment, weigh(song, self.window, alignment)
        return self._weighed[candidate]


def is_sure(matches: Iterable[Match]) -> bool:
    return any(match.log_odds >= SURE_LOG_ODDS for match in matches)


def is_plain(matches: Iterable[Match]) -> bool:
    return is_sure(match for match in matches if match.hypothesis.evidence.found >= PLAIN_FOUND)


def _same_place(one: Candidate, other: Candidate) -> bool:
    same_recording = (one.part, one.member) == (other.part, other.member)
    return same_recording and abs(one.alignment.offset - other.alignment.offset) <= 2 * CELL_FRAMES

"""Looking one window up: cheap searches first, and each result weighed before the next."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tonearm_identify.matching.alignment import EDGE_FRAMES, plainest, refine
from tonearm_identify.matching.candidates import STING_BLOCKS, Candidate, Finder
from tonearm_identify.matching.evidence import Evidence, weigh
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.matching.searches import Search
from tonearm_identify.matching.spectrum import BLOCK_FRAMES
from tonearm_identify.matching.verifier import Verifier
from tonearm_identify.matching.voting import CELL_FRAMES
from tonearm_identify.matching.window import Alignment, Window

MIN_SCORE, MIN_STING_SCORE = 5.0, 7.0  # chance often reaches these, so nothing lower is worth weighing
WEIGHED, WEIGHED_STINGS, NEAR_BEST = 4, 2, 0.7
STING_FRAMES = STING_BLOCKS * BLOCK_FRAMES
# The best of the songs that are surely wrong shows what chance reaches in this catalog, whatever its size.
# The two before it may be copies of the right one, and so may any that score higher than chance ever does.
RIVAL_PLACE, RIVAL_RANGE = 2, (2.0, 9.0)
MATCH_LOG_ODDS, SURE_LOG_ODDS = float(np.log(4)), float(np.log(100))
# A few notes of one sampled instrument can agree perfectly by chance, so the score also bounds the odds.
# The bound is tighter where most of the song's peaks are missing, as between the notes of sparse music.
COINCIDENCE_SCORE, SPARSE_COINCIDENCE_SCORE, MOSTLY_MISSING = 5.0, 10.0, 0.5
WARPED_LOG_ODDS = -1.0  # with tempo and pitch both free, any tune on the same chords is a candidate
# A song is often sure before its place is: a clip at another speed still resembles some passage of it.
PLAIN_FOUND = 0.6
UNEVEN_SHARE, UNEVEN_SALIENCE = 0.7, 1.2
CLOSE_SIMILARITY = 0.8
RIVAL_FEATURE = Evidence._fields.index("audible_score")


class Hypothesis(NamedTuple):
    song_id: int
    song: Peaks
    window: Window
    alignment: Alignment
    evidence: Evidence
    rival: float
    trials: float = 1  # more for a part of a window, which might have been any part

    @property
    def features(self) -> tuple[float, ...]:
        """A model reads as many as it was trained on, so new ones go at the end."""
        return (*self.evidence[:RIVAL_FEATURE], self.rival, *self.evidence[RIVAL_FEATURE:])

    @property
    def similarity(self) -> float:
        """Tells the very passage from a repeat or a remix of it, where the odds of both are too high to compare."""
        return float(np.sinh(self.evidence.score))

    @property
    def is_uneven(self) -> bool:
        """The song is plain in most of the window, but begins or ends within it."""
        mean, worst = self.evidence.mean_salience, self.evidence.worst_salience
        return len(self.window) > 1.5 * STING_FRAMES and worst < UNEVEN_SHARE * mean and mean > UNEVEN_SALIENCE

    def log_odds(self, verifier: Verifier) -> float:
        chance = SPARSE_COINCIDENCE_SCORE if self.evidence.missing > MOSTLY_MISSING else COINCIDENCE_SCORE
        most = max(self.similarity, float(np.sinh(self.evidence.audible_score))) - chance
        odds = min(float(verifier.log_odds(np.array(self.features))), most)
        return odds + self.evidence.is_warped * WARPED_LOG_ODDS - float(np.log(self.trials))

    def aligned_to(self, window: Window) -> Alignment:
        """For another window of the query."""
        alignment = self.alignment.moved(lag := window.first - self.window.first)
        return alignment if 0 <= lag <= len(self.window) - len(window) else refine(self.song, window, alignment)

    def carried_to(self, window: Window) -> "Hypothesis | None":
        evidence = weigh(self.song, window, alignment := self.aligned_to(window))
        return evidence and self._replace(window=window, alignment=alignment, evidence=evidence, trials=1)


class Match(NamedTuple):
    log_odds: float
    hypothesis: Hypothesis


class Lookup:
    def __init__(self, finder: Finder, window: Window) -> None:
        self.window, self._finder = window, finder
        self.candidates: list[Candidate] = []
        self._made: set[Search] = set()
        self._matches: dict[tuple[int, int], Match] = {}  # the best for each song and place, over all rounds
        self._weighed: dict[tuple[Candidate, bool], Hypothesis | None] = {}

    def make(self, searches: Iterable[Search]) -> None:
        for search in searches:
            if search not in self._made:
                self._made.add(search)
                self.candidates += self._finder.candidates(self.window, search)

    def hypotheses(self, candidates: Sequence[Candidate]) -> list[Hypothesis]:
        """The few that score best over the whole window, or over a sting's length of it, with their evidence."""
        ranked = sorted(candidates, key=lambda each: (-each.score, each.song_id, each.alignment))
        best_scores = {each.song_id: each.even_score for each in sorted(ranked, key=lambda each: each.even_score)}
        bar = NEAR_BEST * ranked[0].score if ranked else 0
        chosen = [(each, False) for each in _apart((c for c in ranked if c.score >= max(MIN_SCORE, bar)), WEIGHED)]
        if len(self.window) > 1.5 * STING_FRAMES:
            stings = [each for each in ranked if each.sting_score >= max(MIN_STING_SCORE, each.score, bar)]
            chosen += [(each, True) for each in _apart(sorted(stings, key=lambda c: -c.sting_score), WEIGHED_STINGS)]

        found = []
        for key in chosen:
            if key not in self._weighed:
                self._weighed[key] = self._weigh(*key)
            if hypothesis := self._weighed[key]:
                if key == chosen[0] and hypothesis.is_uneven and (key[0], True) not in chosen:
                    chosen.append((key[0], True))
                rivals = sorted((s for song, s in best_scores.items() if song != hypothesis.song_id), reverse=True)
                rival = float(np.clip(rivals[RIVAL_PLACE] if len(rivals) > RIVAL_PLACE else 0, *RIVAL_RANGE))
                found.append(hypothesis._replace(rival=rival))
        return found

    def search(self, rounds: Iterable[Iterable[Search]], verifier: Verifier, trials: float = 1) -> list[Match]:
        """Make each round of searches, unless an earlier one has left no doubt.

        The odds are divided by `trials`, since each window of a long query is another chance to be wrong.
        """
        for searches in rounds:
            self.make(searches)
            for each in self.hypotheses(self.candidates):
                log_odds = each.log_odds(verifier) - float(np.log(trials))
                place = each.song_id, round(each.alignment.moved(-each.window.first).offset)
                if log_odds >= (self._matches[place].log_odds if place in self._matches else MATCH_LOG_ODDS):
                    self._matches[place] = Match(log_odds, each)
            if is_plain(self._matches.values()):
                break
        return list(self._matches.values())

    def _weigh(self, candidate: Candidate, is_sting: bool) -> Hypothesis | None:
        song, window, alignment = self._finder.peaks(candidate.digest), self.window, candidate.alignment
        if is_sting:
            start, stop = plainest(song, window, alignment, candidate.sting_score / np.sqrt(STING_FRAMES) / 2)
            margin = max(EDGE_FRAMES, (STING_FRAMES - (stop - start)) / 2)
            window = window.crop(max(0, round(start - margin)), round(stop + margin)).standardised()
            alignment = alignment.moved(window.first - self.window.first)
        alignment = refine(song, window, alignment)
        evidence = weigh(song, window, alignment)
        trials = len(self.window) / len(window)
        return evidence and Hypothesis(candidate.song_id, song, window, alignment, evidence, 0, trials)


def is_sure(matches: Iterable[Match]) -> bool:
    return any(match.log_odds >= SURE_LOG_ODDS for match in matches)


def is_plain(matches: Iterable[Match]) -> bool:
    return is_sure(m for m in matches if m.hypothesis.evidence.found >= PLAIN_FOUND and m.hypothesis.trials == 1)


def by_song(matches: list[Match]) -> dict[int, list[Match]]:
    """The matches that are nearly as like the query as the best, best first."""
    ranked = sorted(matches, key=lambda match: -match.hypothesis.similarity)
    groups: dict[int, list[Match]] = {}
    for match in ranked:
        if match.hypothesis.similarity >= CLOSE_SIMILARITY * ranked[0].hypothesis.similarity:
            groups.setdefault(match.hypothesis.song_id, []).append(match)
    return groups


def _apart(ranked: Iterable[Candidate], count: int) -> list[Candidate]:
    """The first few that are not at the place of an earlier one."""
    chosen: list[Candidate] = []
    for candidate in ranked:
        rivals = (other.alignment.offset for other in chosen if other.digest == candidate.digest)
        if all(abs(candidate.alignment.offset - offset) > 2 * CELL_FRAMES for offset in rivals):
            chosen.append(candidate)
        if len(chosen) == count:
            break
    return chosen

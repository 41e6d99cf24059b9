"""The verifier's examples: what the search itself proposes for degraded clips, right and wrong."""

from collections.abc import Iterator, Sequence

import numpy as np

from tonearm_identify.features import STORED_PER_BLOCK
from tonearm_identify.matching.candidates import Finder
from tonearm_identify.matching.evidence import weigh
from tonearm_identify.matching.lookup import MIN_SCORE, Hypothesis, Lookup
from tonearm_identify.matching.searches import ROUNDS
from tonearm_identify.matching.spectrum import FRAME_SECONDS, RATE, frame_count
from tonearm_identify.matching.window import Alignment, Window
from tonearm_identify.training.dataset import Track, finder_of
from tonearm_identify.training.degradations import degrade_at_random, random_change, stretch_and_shift
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import Ambience, mix

CLIP_SECONDS = (1.2, 2, 3, 3, 5, 5, 7, 10, 10, 10, 10, 12)
SMALL_CATALOG_SHARE = 0.03
SAME_AUDIO = 0.6  # two tracks that share this much of their peaks share the passage, and neither is wrong
OTHER_AUDIO, WEAKER_SCORE = 0.35, 0.6
SAME_PLACE_FRAMES, OTHER_PLACE_FRAMES, SAME_PITCH = 3, 16, 0.003
LAYERED_SHARE, LAYER_DB, LAYERED_RIVALS = 0.3, (-8, 4), (2, 5)

Row = tuple[float, ...]  # the clip's number, its song, the label, then the hypothesis's features
SONG, LABEL, FEATURES = 1, 2, slice(3, None)  # their places in a row
# Another passage of the right song has the instruments, key and tempo that the most convincing wrong songs have.
RIGHT, WRONG, OTHER_PASSAGE = 1, 0, -1


def examples(tracks: Sequence[Track], ambience: Ambience, clips: int, seed: int) -> Floats:
    finder = finder_of(tracks)
    rows: list[Row] = []
    for number in range(clips):
        rng = np.random.default_rng([seed, number])
        song_id, (speed, pitch) = number % len(tracks) + 1, random_change(rng)
        excerpt, offset = tracks[song_id - 1].excerpt(rng.choice(CLIP_SECONDS) * speed, rng)
        clean, truth = stretch_and_shift(excerpt, speed, pitch), Alignment(offset / FRAME_SECONDS, speed, pitch)
        few = set((np.flatnonzero(rng.random(len(tracks)) < SMALL_CATALOG_SHARE) + 1).tolist())
        reference = _window(clean)
        for hypothesis in _proposed(finder, _window(degrade_at_random(clean, ambience, rng)), song_id, few):
            if (label := _label(hypothesis, song_id, truth, reference)) is not None:
                rows.append((number, song_id, label, *hypothesis.features))
    for number in range(clips, clips + round(LAYERED_SHARE * clips)):
        rows += [(number, *row) for row in _layered(tracks, np.random.default_rng([seed, number]))]
    return np.array(rows)


def _window(samples: Floats) -> Window:
    with Recording.from_samples(samples, RATE) as recording:
        return Window.of(recording, 0, frame_count(recording))


def _proposed(finder: Finder, window: Window, song_id: int, few: set[int]) -> list[Hypothesis]:
    """What the search proposes with and without the clip's song, in the whole catalog and among the songs in `few`.

    Then what it proposes of that song when only its weaker places are left.
    """
    lookup, found = Lookup(finder, window), {}
    for searches in ROUNDS[1:]:
        lookup.make(searches)
        own = [each for each in lookup.candidates if each.song_id == song_id]
        others = [each for each in lookup.candidates if each.song_id != song_id]
        small = [each for each in others if each.song_id in few]
        for candidates in (others, others + own, small, small + own):
            for each in lookup.hypotheses(candidates):
                found[each.song_id, round(each.alignment.offset), round(each.rival)] = each
    bar = WEAKER_SCORE * max((each.score for each in own), default=0)
    weaker = lookup.hypotheses(others + [each for each in own if each.score < bar])
    return [*found.values(), *(each for each in weaker if each.song_id == song_id)]


def _label(hypothesis: Hypothesis, song_id: int, truth: Alignment, clean: Window) -> int | None:
    """None where it is neither right nor wrong, as for a passage that two tracks share."""
    found, first, length = hypothesis.alignment, hypothesis.window.first, len(hypothesis.window)
    evidence = weigh(hypothesis.song, clean.crop(first, first + length), found)
    shared = min(evidence.found, evidence.explained) if evidence else 0
    if hypothesis.song_id != song_id:
        return None if shared > SAME_AUDIO else WRONG
    error = abs(found.moved(length / 2).offset - truth.moved(first + length / 2).offset)
    if shared > SAME_AUDIO or (error < SAME_PLACE_FRAMES and abs(found.pitch - truth.pitch) < SAME_PITCH):
        return RIGHT
    return OTHER_PASSAGE if shared < OTHER_AUDIO and error > OTHER_PLACE_FRAMES else None


def _layered(tracks: Sequence[Track], rng: np.random.Generator) -> Iterator[Row]:
    """A loop under other music: right for the loop alone, wrong for a song with other layers over it.

    Songs on a shared loop cause nearly all convincing errors, and a library holds too few of them to learn from.
    """
    seconds, chosen = rng.choice(CLIP_SECONDS), rng.choice(len(tracks), 3, replace=False)
    loop, theirs, ours = (tracks[place].excerpt(seconds, rng)[0] for place in chosen)
    window, rival = _window(mix(loop, ours, rng.uniform(*LAYER_DB))), rng.uniform(*LAYERED_RIVALS)
    for is_right, samples in ((True, loop), (False, mix(loop, theirs, rng.uniform(*LAYER_DB)))):
        peaks, alignment = _window(samples).peaks, Alignment(0, 1, 1)
        song = peaks[peaks.ranks < STORED_PER_BLOCK]
        if (evidence := weigh(song, window, alignment)) and np.sinh(evidence.score) >= MIN_SCORE:
            yield chosen[0] + 1, is_right, *Hypothesis(0, song, window, alignment, evidence, rival).features

"""`tonearm evaluate identify`: both methods on the same queries."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer

from tonearm_identify.chroma import fitting
from tonearm_identify.chroma.model import ChromaModel
from tonearm_identify.chroma.vectors import from_bytes
from tonearm_identify.engine import verifiers
from tonearm_identify.fingerprinting import fingerprint
from tonearm_identify.index.segment import Index
from tonearm_identify.matching import verifier
from tonearm_identify.matching.clips import identify_clip
from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.training.benchmark import LISTING, Benchmark, Query, generated, listed, seconds_of
from tonearm_identify.training.degradations import Ambience
from tonearm_identify.training.library import index_of, load_library
from tonearm_shared.audio.recording import Recording
from tonearm_shared.problems import InvalidInput
from tonearm_shared.settings import HOUR_SECONDS, Settings

OFFSET_SECONDS = 0.1


class Outcome(NamedTuple):
    is_right: bool
    is_wrong_song: bool
    is_placed: bool
    cpu_seconds: float


def evaluate(
    data: Annotated[Path, typer.Option(help=f"A folder of music, or one with enrol.csv and {LISTING}.", exists=True)],
    ambience: Annotated[Path | None, typer.Option(help="Rooms, noise and speech, to make queries from music.")] = None,
    music: Annotated[Path | None, typer.Option(help="The tracks that enrol.csv names, if not in --data.")] = None,
    per_condition: Annotated[int, typer.Option(min=1)] = 100,
    chroma: Annotated[bool, typer.Option(help="Train and score the chroma method too.")] = True,
    cache: Annotated[Path | None, typer.Option(help="Keep decoded audio here between runs.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Print the share of queries that each method gets right, by condition. The server's catalog is not touched."""
    with tempfile.TemporaryDirectory() as scratch:
        cache = cache or Path(scratch)
        if (data / LISTING).exists():
            benchmark = listed(data, music or data, cache)
        elif ambience:
            benchmark = generated(load_library(data, cache), Ambience.load(ambience), per_condition, seed)
        else:
            raise InvalidInput(f"{data} has no {LISTING}. Give --ambience, to make queries from its music.")
        report(benchmark, chroma, seed)


def report(benchmark: Benchmark, with_chroma: bool, seed: int) -> None:
    print(f"{len(benchmark.enrolled)} tracks enrolled, {seconds_of(benchmark.enrolled) / HOUR_SECONDS:.1f} h")
    model, _ = verifiers(Settings()).get(verifier.NAME)
    outcomes = np.array(run_queries(index_of(t.fingerprint for t in benchmark.enrolled), model, benchmark.queries))
    by_chroma = chroma_outcomes(benchmark, seed) if with_chroma else None
    conditions = np.array([query.condition for query in benchmark.queries])
    has_offset = np.array([query.offset is not None and bool(query.song_id) for query in benchmark.queries])
    print(f"{'':28}{'queries':>8}{'right':>8}{'wrong':>8}{'offset':>8}{'chroma':>8}")
    for name in [*dict.fromkeys(conditions), "all"]:
        rows = (conditions == name) | (name == "all")
        right, wrong, placed, _ = outcomes[rows].T
        offsets = placed[(right > 0) & has_offset[rows]]
        shares = (right, wrong, offsets, [] if by_chroma is None else np.array(by_chroma)[rows])
        print(f"{name:28}{rows.sum():8}", *(f"{np.mean(each):7.3f}" if len(each) else f"{'-':>7}" for each in shares))


def run_queries(index: Index, model: verifier.Verifier, queries: Sequence[Query]) -> list[Outcome]:
    outcomes = []
    for query in queries:
        with Recording.from_samples(query.samples, RATE) as recording:
            began = time.process_time()
            best = next(iter(identify_clip(index, model, recording)), None)
            spent = time.process_time() - began
        is_right = (best.song_id if best else None) == query.song_id
        is_placed = best is not None and query.offset is not None and abs(best.offset - query.offset) <= OFFSET_SECONDS
        outcomes.append(Outcome(is_right, best is not None and not is_right, is_placed, spent))
    return outcomes


def chroma_outcomes(benchmark: Benchmark, seed: int) -> list[bool]:
    stored = list(enumerate((track.fingerprint for track in benchmark.enrolled), 1))
    arrays, accuracies = fitting.fit([(each.digest, song, from_bytes(each.chroma)) for song, each in stored], seed)
    for name, accuracy in accuracies.items():
        print(f"chroma cross-validation, {name}: {accuracy:.3f}")
    model, song_ids = ChromaModel(arrays), {each.digest: song for song, each in stored}
    outcomes = []
    for query in benchmark.queries:
        with Recording.from_samples(query.samples, RATE) as recording:
            guess = model.classify(from_bytes(fingerprint(recording).chroma), song_ids)
        outcomes.append(guess is not None and guess[0] == query.song_id)
    return outcomes

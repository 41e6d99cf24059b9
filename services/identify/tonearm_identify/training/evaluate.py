"""`tonearm evaluate identify`: both methods on the same queries."""

from pathlib import Path
from typing import Annotated

import typer

from tonearm_identify import chroma as vectors
from tonearm_identify.baseline.fit import fit
from tonearm_identify.baseline.model import ChromaModel
from tonearm_identify.features import fingerprint
from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.matching.verifier import served_verifier
from tonearm_identify.training.benchmark import LISTING, Benchmark, generated, listed
from tonearm_identify.training.dataset import decoding_into, finder_of, hours_of, load_library
from tonearm_identify.training.metrics import by_condition, score
from tonearm_shared.audio.recording import Recording
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.augment import Ambience
from tonearm_shared.training.metrics import print_table
from tonearm_shared.training.options import Cache, Data, Seed


def evaluate(
    data: Data,
    ambience: Annotated[Path | None, typer.Option(help="Rooms, noise and speech, to make queries from music.")] = None,
    music: Annotated[Path | None, typer.Option(help="The tracks that enrol.csv names, if not in --data.")] = None,
    per_condition: Annotated[int, typer.Option(min=1)] = 100,
    chroma: Annotated[bool, typer.Option(help="Train and score the chroma method too.")] = True,
    cache: Cache = None,
    seed: Seed = 0,
) -> None:
    """Print the share of queries that each method gets right, by condition. The server's catalog is not touched."""
    with decoding_into(cache) as folder:
        if (data / LISTING).exists():
            benchmark = listed(data, music or data, folder)
        elif ambience:
            benchmark = generated(load_library(data, folder), Ambience.load(ambience, RATE), per_condition, seed)
        else:
            raise InvalidInput(f"{data} has no {LISTING}. Give --ambience, to make queries from its music.")
    print(f"{len(benchmark.enrolled)} tracks enrolled, {hours_of(benchmark.enrolled):.1f} h")
    measures = score(finder_of(benchmark.enrolled), served_verifier(), benchmark.queries)
    if chroma:
        measures["chroma_right"] = chroma_outcomes(benchmark, seed)
    print_table("condition", by_condition(benchmark.queries, **measures))


def chroma_outcomes(benchmark: Benchmark, seed: int) -> list[bool]:
    stored = list(enumerate((track.fingerprint for track in benchmark.enrolled), 1))
    arrays, accuracies = fit([(each.digest, song, vectors.from_bytes(each.chroma)) for song, each in stored], seed)
    print_table("chroma model", {name: {"cross-validated": accuracy} for name, accuracy in accuracies.items()})
    model, song_ids = ChromaModel(arrays), {each.digest: song for song, each in stored}
    outcomes = []
    for query in benchmark.queries:
        with Recording.from_samples(query.samples, RATE) as recording:
            guess = model.classify(vectors.from_bytes(fingerprint(recording).chroma), song_ids)
        outcomes.append(guess is not None and guess[0] == query.song_id)
    return outcomes

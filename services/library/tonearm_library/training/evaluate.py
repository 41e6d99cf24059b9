"""`tonearm evaluate library`: how many copies the duplicates report finds, and what else it pairs."""

import asyncio
from contextlib import aclosing
from itertools import combinations
from pathlib import Path
from typing import Annotated

import sqlalchemy as sa
import typer

from tonearm_library import copies
from tonearm_library.saving import save
from tonearm_library.store import MIGRATIONS
from tonearm_library.training.dataset import CHANGES, distinct_songs, with_copies
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.tracks import Submission, TrackChange
from tonearm_shared.database import Pool
from tonearm_shared.database.migrate import upgrade
from tonearm_shared.problems import InvalidInput
from tonearm_shared.runtime import Runtime
from tonearm_shared.settings import Settings
from tonearm_shared.training.metrics import print_table
from tonearm_shared.training.options import Corpus, Seed

SCRATCH = "tonearm_evaluation"


async def reported_pairs(runtime: Runtime, files: list[Answers]) -> set[frozenset[str]]:
    """By their digests. The tracks are stored as any are, but in tables that are never committed."""
    digests = {}
    async with aclosing(Pool(runtime.settings)) as pool, pool.begin(long=True) as connection:
        scratch = await connection.begin_nested()
        await connection.execute(sa.text(f"CREATE SCHEMA {SCRATCH}"))
        await connection.execute(sa.text(f"SET LOCAL search_path = {SCRATCH}"))
        await connection.run_sync(upgrade, "library", MIGRATIONS, schema=SCRATCH)
        for answers in files:
            given = Submission(change=TrackChange(), answers=answers)
            track_id, _ = await save(connection, runtime.workers, answers.audio.sha256, given)
            digests[track_id] = answers.audio.sha256
        groups = await copies.duplicates(connection, "", len(files))
        await scratch.rollback()
    return {frozenset(map(digests.__getitem__, pair)) for ids in groups.values() for pair in combinations(ids, 2)}


def bit_errors(song: Answers, copy: Answers) -> tuple[float, float]:
    assert song.signature and copy.signature
    return copies.bit_errors(copy.signature, bytes.fromhex(song.signature.words))


def evaluate(
    corpus: Corpus = None,
    split: Annotated[str, typer.Option(help="The corpus's rows to use.")] = "test",
    songs: Annotated[int, typer.Option(min=1)] = 200,
    copied: Annotated[int, typer.Option(min=1, help="How many of them get a copy.")] = 50,
    seed: Seed = 0,
) -> None:
    """Measure the duplicates report on distinct songs, some of which are given a changed copy."""
    if corpus is None:
        raise InvalidInput("Give the --corpus to take songs from.")
    made = list(with_copies(distinct_songs(Path(corpus), split, songs, seed), copied))
    with Runtime(Settings()) as runtime:
        found = asyncio.run(reported_pairs(runtime, [each for *pair, _ in made for each in pair if each]))
    table: dict[str, dict[str, float]] = {}
    for kind in CHANGES:
        pairs = [(song, copy) for song, copy, its_kind in made if copy and its_kind == kind]
        true = {frozenset(each.audio.sha256 for each in pair) for pair in pairs}
        errors = [bit_errors(*pair) for pair in pairs] or [(0.0, 0.0)]
        table[kind] = {"pairs": len(true), "found": len(true & found)}
        table[kind] |= dict(zip(("worst bit error", "in a passage"), map(max, zip(*errors, strict=True)), strict=True))
        found -= true
    print_table("copy", table)
    print(f"\nOther pairs among {len(made)} songs: {len(found)}")

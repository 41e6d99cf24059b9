"""`tonearm train identify`: the chroma method on the enrolled catalog, or the landmark verifier on a music folder."""

import asyncio
import hashlib
from pathlib import Path
from typing import Annotated

import numpy as np
import sqlalchemy as sa
import typer

from tonearm_identify.baseline import fit as chroma_fit
from tonearm_identify.baseline import model as chroma
from tonearm_identify.catalog.importing import offer_starter
from tonearm_identify.catalog.store import Catalog
from tonearm_identify.catalog.tables import recordings
from tonearm_identify.chroma import MODEL_NAME, from_bytes
from tonearm_identify.matching import verifier
from tonearm_identify.matching.evidence import Evidence
from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.training import fit
from tonearm_identify.training.dataset import corpus_songs, decoding_into, hours_of, load_library
from tonearm_identify.training.examples import examples
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.problems import InvalidInput
from tonearm_shared.settings import Settings
from tonearm_shared.training.augment import Ambience
from tonearm_shared.training.cache import cached
from tonearm_shared.training.options import Cache, Corpus, OptionalData, Out, Seed, Steps, models_folder


def train(
    data: OptionalData = None,
    ambience: Annotated[Path | None, typer.Option(help="Rooms, noise and speech, for --data.", file_okay=False)] = None,
    clips: Annotated[int, typer.Option(help="How many queries to make, for --data.", min=100)] = 3000,
    credit: Annotated[str, typer.Option(help="Where the music came from, for the model's card.")] = "the user's music",
    corpus: Corpus = None,
    cache: Cache = None,
    out: Out = None,
    seed: Seed = 0,
    steps: Steps = None,
) -> None:
    """Train the chroma method on the enrolled catalog or, with --data, refit the verifier on a folder of music."""
    models = models_folder(out, "identify")
    if data is None:
        card = train_chroma(asyncio.run(enrolled_vectors(Settings())), models, seed)
    elif ambience is None:
        raise InvalidInput("--data needs --ambience. To train the chroma method on the catalog, give neither.")
    else:
        with decoding_into(cache) as folder:
            tracks = load_library(data, folder, corpus_songs(corpus) if corpus else ())
            key = hashlib.sha256(repr((Evidence._fields, ambience.resolve(), [t.digest for t in tracks])).encode())
            kept = folder / f"examples-{key.hexdigest()[:16]}-{clips}-{seed}.npy"
            rows = cached(kept, lambda: examples(tracks, Ambience.load(ambience, RATE), clips, seed))
        described = f"{clips} degraded clips of {len(tracks)} tracks ({hours_of(tracks):.1f} h): {credit}."
        sources = f"--data MUSIC{' --corpus CORPUS' * bool(corpus)} --ambience DATA/ambience"
        command = f"tonearm train identify {sources} --clips {clips} --seed {seed}" + f" --steps {steps}" * bool(steps)
        card = train_verifier(rows, described, command, models, seed, steps or fit.STEPS)
    for name, figure in card.figures.items():
        print(f"{name}: {figure}")
    print(f"Wrote {models / card.name}")


async def enrolled_vectors(settings: Settings) -> list[tuple[str, int, Floats]]:
    catalog = Catalog(settings, offer_starter)
    try:
        async with catalog.reading() as connection:
            wanted = sa.select(*recordings.c["digest", "song_id", "chroma"]).order_by(recordings.c.id)
            return [(digest, song, from_bytes(data)) for digest, song, data in await connection.execute(wanted)]
    finally:
        await catalog.close()


def train_chroma(enrolled: list[tuple[str, int, Floats]], models: Path, seed: int) -> Card:
    arrays, accuracies = chroma_fit.fit(enrolled, seed)
    card = Card(
        name=MODEL_NAME,
        method=f"A support vector machine on standardised 10 s chroma: {max(accuracies, key=accuracies.__getitem__)}.",
        data=f"The {len(enrolled)} recordings that were enrolled when it was trained.",
        licence="That of the enrolled recordings.",
        figures={name: round(accuracy, 3) for name, accuracy in accuracies.items()},
        limits="Always names a song, gives no offset, fails under noise, and knows no song enrolled since training.",
        command=f"tonearm train identify --seed {seed}",
    )
    with write_model(models, card) as folder:
        np.savez(folder / chroma.WEIGHTS, allow_pickle=False, **arrays)
    return card


def train_verifier(rows: Floats, data: str, command: str, models: Path, seed: int, steps: int) -> Card:
    card = Card(
        name=verifier.NAME,
        format=verifier.FORMAT,
        method="Pairs of spectral peaks vote for places in songs. Small networks turn measures of how well each "
        "place and the clip explain each other into a probability.",
        data=data,
        licence="MIT. The weights hold statistics of agreement between peaks, and nothing of the music.",
        figures=fit.cross_validate(rows, seed, steps),
        limits="Finds the same recording, not a cover or a live version. A passage that two tracks share fits both.",
        command=command,
    )
    with write_model(models, card) as folder:
        np.savez(folder / verifier.WEIGHTS, allow_pickle=False, **fit.fit(rows, seed, steps))
    return card

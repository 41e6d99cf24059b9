"""Each whole track as a query, with itself left out of the catalog. Any match that is not partial is a wrong song.

python -m bench.identify_left_out MUSIC [--every 1]
"""

from pathlib import Path

import numpy as np
import typer

from tonearm_identify.index.block import Part
from tonearm_identify.matching.candidates import LocalFinder
from tonearm_identify.matching.clips import identify_clip
from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.matching.verifier import served_verifier
from tonearm_identify.training.dataset import decoding_into, finder_of, load_library
from tonearm_shared.audio.recording import Recording


def main(music: Path, every: int = 1, cache: Path | None = None) -> None:
    with decoding_into(cache) as folder:
        tracks = load_library(music, folder)
    index, verifier, partial, in_full = finder_of(tracks).index, served_verifier(), 0, 0
    queries = list(enumerate(tracks, 1))[::every]
    for song_id, track in queries:
        others = LocalFinder(tuple(Part(block, np.where(ids == song_id, 0, ids)) for block, ids in index))
        with Recording.from_samples(track.samples, RATE) as recording:
            for match in identify_clip(others, verifier, recording)[:1]:
                print(f"track {song_id}: {match}", flush=True)
                partial, in_full = partial + match.partial, in_full + (not match.partial)
    print(f"of {len(queries)} tracks, {in_full} were named as another in full, and {partial} as partial")


if __name__ == "__main__":
    typer.run(main)

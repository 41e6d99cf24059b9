"""Fit the sections model: each stage learns from what the one before it finds in songs that it has not heard."""

import shutil
from pathlib import Path

from tonearm_segments.model import DECODING, SECTIONS, SHIPPED
from tonearm_segments.network import Network
from tonearm_segments.training.dataset import Example
from tonearm_segments.training.fit_boundaries import choose_decoding, fit_ensemble
from tonearm_segments.training.fit_labels import Divided, choose_same_label, fit_functions, fit_similarity

STEPS = 1500


def fit_sections(examples: list[Example], folder: Path, steps: int | None, seed: int, local_share: float) -> None:
    scored = fit_ensemble(examples, steps or STEPS, seed, folder / "boundaries")
    if local_share:
        for file in (SHIPPED / SECTIONS).glob("local.*"):
            shutil.copyfile(file, folder / file.name)
        local = Network(folder / "local.onnx")
        scored = [song.blended(local, local_share) if song.example.song.is_recording else song for song in scored]
    whole = [song for song in scored if not song.example.annotation.choruses_only] or scored
    decoding = choose_decoding([song for song in whole if song.example.song.is_recording] or whole)
    divided = [Divided.of(song, decoding) for song in whole]
    alike = fit_similarity(divided, seed, folder / "likeness")
    decoding.same_label, decoding.local_share = choose_same_label(divided, alike), local_share
    (folder / DECODING).write_text(decoding.model_dump_json(indent=2) + "\n")
    # Letters alone say nothing of function.
    if named := [song for song in scored if "chorus" in song.example.functions]:
        songs = [Divided.of(song, decoding) for song in named]
        fit_functions(songs, alike, decoding.same_label, seed, folder / "functions")

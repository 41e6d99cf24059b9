"""Convert the MSD checkpoints in the authors' `musicnn` wheel to the shipped ONNX graph. Needs TensorFlow."""

import json
import tempfile
import zipfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from tonearm_genre.features import MEL_BANDS, NETWORK_FILE, PARTS, PATCH_FRAMES
from tonearm_genre.training.pruning import Weights, both_networks
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.cards import Card, write_model

CHECKPOINTS = ("MSD_musicnn", "MSD_vgg")
GOLDEN_SEED = 0
LICENCE = "ISC, copyright 2019 Music Technology Group, Universitat Pompeu Fabra."

Wheel = Annotated[Path, typer.Argument(help="From `pip download --no-deps musicnn==0.1.0`.", exists=True)]


def restore(wheel: zipfile.ZipFile, name: str, patch: Floats) -> tuple[Weights, Floats]:
    """A checkpoint's weights, and the tags that its own TensorFlow graph gives for a patch."""
    import tensorflow as tf  # slow to import

    saved = tf.compat.v1.MetaGraphDef.FromString(wheel.read(f"musicnn/{name}/.meta"))
    for node in saved.graph_def.node:
        node.attr.pop("_output_shapes", None)  # TensorFlow 2 rejects the shapes that version 1 noted
    with tempfile.TemporaryDirectory() as folder, tf.Graph().as_default(), tf.compat.v1.Session() as session:
        for suffix in (".index", ".data-00000-of-00001"):
            Path(folder, name + suffix).write_bytes(wheel.read(f"musicnn/{name}/{suffix}"))
        tf.compat.v1.train.import_meta_graph(saved, clear_devices=True).restore(session, f"{folder}/{name}")
        reader = tf.train.load_checkpoint(f"{folder}/{name}")
        weights = {key: reader.get_tensor(key) for key in reader.get_variable_to_shape_map()}
        return weights, session.run("model/Sigmoid:0", {"model/Placeholder:0": patch, "model/Placeholder_2:0": False})


def convert(
    wheel: Wheel,
    out: Annotated[Path, typer.Option()] = PARTS,
) -> None:
    patch = 3 * np.random.default_rng(GOLDEN_SEED).random((1, PATCH_FRAMES, MEL_BANDS), np.float32)
    card = Card(
        name="musicnn",
        method="MSD_musicnn and MSD_vgg by Jordi Pons and Xavier Serra, in one graph, without their dead filters.",
        data="Trained by their authors on the Million Song Dataset, with its 50 commonest Last.fm tags.",
        licence=LICENCE,
        limits="A part of every genre model, not one to ask for. It has no tag for classical music or reggae.",
        command="python -m tonearm_genre.training.convert musicnn-0.1.0-py3-none-any.whl",
    )
    with zipfile.ZipFile(wheel) as archive, write_model(out, card) as folder:
        weights, tags = zip(*(restore(archive, name, patch) for name in CHECKPOINTS), strict=True)
        (folder / NETWORK_FILE).write_bytes(both_networks(*weights))
        (folder / "LICENSE.md").write_bytes(archive.read("musicnn-0.1.0.dist-info/LICENSE.md"))
        golden = {"seed": GOLDEN_SEED, "tags": np.mean(tags, axis=0)[0].tolist()}
        (folder / "golden.json").write_text(json.dumps(golden) + "\n")


if __name__ == "__main__":
    typer.run(convert)

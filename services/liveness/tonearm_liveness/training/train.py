"""`tonearm train liveness`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tonearm_shared.problems import InvalidInput
from tonearm_shared.settings import Settings

Part = Annotated[Literal["all", "sound", "table"], typer.Option(help="Which of the two models.")]
Data = Annotated[Path, typer.Option(exists=True, file_okay=False, help="Laid out as in docs/liveness.md.")]
Debian = Annotated[
    Path | None, typer.Option(exists=True, file_okay=False, help="Debian packages with more sounds, unpacked.")
]
Tracks = Annotated[Path | None, typer.Option(exists=True, help="A folder of whole studio tracks, as Ogg.")]
NEEDED = {
    "table": ("liveness/tracks.csv.gz",),
    "sound": ("liveness/clips.csv", "genre/*/clips.csv", "segments/tracks.csv", "ambience/crowd/*", "ambience/rooms/*"),
}


def parts_in(data: Path, part: str) -> list[str]:
    """The parts asked for, once it is sure that their data is there."""
    parts = list(NEEDED) if part == "all" else [part]
    for name in parts:
        for pattern in NEEDED[name]:
            if not any(data.glob(pattern)):
                raise InvalidInput(f"{data} has no {pattern}, which the {name} model needs.")
    return parts


def train(
    data: Data,
    out: Annotated[Path | None, typer.Option(help="By default, the folder that the server reads.")] = None,
    part: Part = "all",
    debian: Debian = None,
    tracks: Tracks = None,
    checkpoint: Annotated[Path | None, typer.Option(help="Keeps the first round, or resumes after it.")] = None,
    batches: Annotated[int, typer.Option(min=100)] = 8000,
    seed: int = 0,
    bfloat16: Annotated[bool, typer.Option(help="Faster on a CPU that has bfloat16, slow on others.")] = False,
) -> None:
    """Train the models that tell live from studio: one for tables of Spotify's features, and one for sound."""
    parts, out = parts_in(data, part), out or Settings().models / "liveness"
    # Each part has heavy libraries that the other does without.
    if "table" in parts:
        from tonearm_liveness.training.feature_model import build_feature_model

        card = build_feature_model(data, out, seed)
        typer.echo(f"Wrote {out / card.name}: {card.figures}")
    if "sound" in parts:
        from tonearm_liveness.training.sound_model import Recipe, build_sound_model, crowd_network

        recipe = Recipe(data, debian, tracks, batches, seed, bfloat16)
        card = build_sound_model(recipe, crowd_network(recipe, checkpoint, typer.echo), out)
        typer.echo(f"Wrote {out / card.name}: {card.figures}")

"""`tonearm train liveness`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tonearm_shared.problems import InvalidInput
from tonearm_shared.training import options
from tonearm_shared.training.metrics import print_table

Part = Annotated[Literal["all", "sound", "table"], typer.Option(help="Which of the two models.")]
Tracks = Annotated[Path | None, typer.Option(exists=True, help="A folder of whole studio tracks.")]
Clones = Annotated[
    Path | None, typer.Option(exists=True, help="Clones of the repositories with whole concerts, as OWNER/NAME.")
]
Screen = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="Keep this crowd.onnx, and train only what follows it.")
]
Whisper = Annotated[
    Path | None, typer.Option(exists=True, help="Only convert this download of openai/whisper-base, into --out.")
]
NEEDED = {
    "table": ("liveness/tracks.csv.gz",),
    "sound": ("liveness/clips.csv", "genre/gtzan/clips.csv", "ambience/crowd/*", "ambience/noise/*"),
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
    data: options.OptionalData = None,
    corpus: options.Corpus = None,
    tracks: Tracks = None,
    clones: Clones = None,
    screen: Screen = None,
    part: Part = "all",
    whisper: Whisper = None,
    out: options.Out = None,
    cache: options.Cache = None,
    seed: options.Seed = 0,
    steps: options.Steps = None,
) -> None:
    """Train the models that tell live from studio: one for tables of Spotify's features, and one for sound."""
    # Each part has heavy libraries that the others do without.
    if whisper and out:
        from tonearm_liveness.training.whisper import convert_whisper

        typer.echo(f"Wrote {out / convert_whisper(whisper, out).name}")
        return
    if whisper or not data:
        raise InvalidInput("Give --data, or else --whisper and --out.")
    out = options.models_folder(out, "liveness")
    for name in parts_in(data, part):
        if name == "table":
            from tonearm_liveness.training.table_model import build_feature_model

            card = build_feature_model(data, out, steps, seed)
        else:
            from tonearm_liveness.training.sound_model import Sources, build_sound_model

            sources = Sources(data, corpus, tracks, clones, screen)
            card = build_sound_model(sources, out, options.cache_folder(cache, "liveness"), steps, seed)
        print_table(card.name, card.figures)
        typer.echo(f"Wrote {out / card.name}")

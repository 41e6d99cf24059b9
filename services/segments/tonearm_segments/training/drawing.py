"""Draw a song's beat-wise spectrogram with its true and found sections."""

from pathlib import Path

from matplotlib.figure import Figure

from tonearm_segments.training.annotations import Annotation
from tonearm_segments.training.dataset import Example

INCHES = (14, 5)


def draw(example: Example, found: Annotation, path: Path) -> None:
    figure = Figure(INCHES, layout="constrained")
    above, middle, below = figure.subplots(3, sharex=True, height_ratios=(1, 7, 1))
    mel = example.piece.spectra.mel
    middle.pcolormesh(example.piece.grid.edges, range(mel.shape[1] + 1), mel.T, cmap="magma")
    middle.set_ylabel("mel band")
    rows = ((above, "true", example.annotation, (0.5, 1)), (below, "found", found, (0, 0.5)))
    for axes, name, annotation, heights in rows:
        names = list(dict.fromkeys(annotation.labels))
        for (start, end), label in zip(annotation.intervals, annotation.labels, strict=True):
            axes.axvspan(start, end, facecolor=f"C{names.index(label)}", edgecolor="black", alpha=0.5)
            axes.text((start + end) / 2, 0.5, label, ha="center", va="center", size=8, parse_math=False)
            middle.axvline(start, *heights, color="white")
        axes.set(ylabel=name, yticks=[])
    above.set_title(example.song.path.stem, parse_math=False)
    below.set_xlabel("seconds")
    figure.savefig(path)

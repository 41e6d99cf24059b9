"""Training the sections model, or the published CNN that it is measured beside."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import typer

from tonearm_segments.baseline.fit import fit_published
from tonearm_segments.model import Model
from tonearm_segments.structure.form import find_form
from tonearm_segments.training import cards
from tonearm_segments.training.dataset import Dataset, Example
from tonearm_segments.training.fit_dance import TABLE, fit_dance
from tonearm_segments.training.fit_sections import fit_sections
from tonearm_segments.training.section_metrics import baseline_metrics, own_metrics
from tonearm_segments.training.songs import Song, all_songs
from tonearm_shared.models.cards import write_model
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.metrics import print_table, rounded


@dataclass(frozen=True)
class SectionTraining:
    data: Path | None
    corpus: Path | None
    dataset: Dataset
    out: Path
    seed: int
    steps: int | None

    def sections(self, local_share: float) -> None:
        fitting, testing = self._examples(all_songs(self.data, self.corpus))
        card = cards.sections_card(_summary(fitting), self._options(), local_share)
        with write_model(self.out, card) as folder:
            fit_sections(fitting, folder, self.steps, self.seed, local_share)
            if self.corpus and (self.corpus / TABLE).is_file():
                dance = fit_dance(self.corpus, self.dataset, self.seed, folder / "dance")
                card.figures["dance, out of fold"] = rounded(dance)
            if testing:
                model = Model.load(folder, card)
                card.figures["test"] = own_metrics(testing, [find_form(example.piece, model) for example in testing])
        self._report(card.name, card.figures)

    def published(self) -> None:
        songs = [song for song in all_songs(self.data, self.corpus) if song.has_audio]
        fitting, testing = self._examples([song for song in songs if not song.annotation.choruses_only])
        card = cards.published_card(_summary(fitting), self._options())
        with write_model(self.out, card) as folder:
            fit_published(fitting, folder, self.steps, self.seed)
            if testing:
                card.figures["test"] = baseline_metrics(testing, Model.load(folder, card))
        self._report(card.name, card.figures)

    def _examples(self, songs: list[Song]) -> tuple[list[Example], list[Example]]:
        fitting = [song for song in songs if song.split in ("train", "valid")]
        if len({song.group for song in fitting}) < 2:
            raise InvalidInput(
                f"Of {len(songs)} songs, {len(fitting)} are for training, and songs of at least two artists are "
                "needed. Add songs, or mark them `train` in a tracks.csv (file,split,group)."
            )
        testing = [song for song in songs if song.split == "test" and not song.is_midi]
        return self.dataset.examples(fitting), self.dataset.examples(testing)

    def _options(self) -> str:
        data = [f"--data DATA/{self.data.resolve().name}"] if self.data else []
        steps = [f"--steps {self.steps}"] if self.steps else []
        return " ".join([*data, *["--corpus CORPUS"] * bool(self.corpus), f"--seed {self.seed}", *steps])

    def _report(self, name: str, figures: dict[str, dict[str, dict[str, float]]]) -> None:
        for title, metrics in figures.items():
            print_table(title, metrics)
        typer.echo(f"Wrote the {name} model to {self.out}.")


def _summary(examples: list[Example]) -> str:
    counts = Counter(song.collection for song in {example.song.path: example.song for example in examples}.values())
    return f"Songs by collection: {', '.join(f'{name} {count}' for name, count in sorted(counts.items()))}."

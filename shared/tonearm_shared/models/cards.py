"""Model folders: weights beside a card that says where they came from."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from tonearm_shared.contract.common import ModelRef
from tonearm_shared.problems import InvalidInput

CARD = "card.json"
NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)


class Card(BaseModel):
    name: str
    version: str = Field("", description="A digest of the model's files.")
    format: int = Field(1, description="The layout of the files, which each service numbers for itself.")
    method: str
    data: str
    licence: str
    figures: dict[str, Any] = {}
    limits: str
    command: str = Field(description="Rebuilds the model.")

    @property
    def ref(self) -> ModelRef:
        return ModelRef(name=self.name, version=self.version)


class ModelList(BaseModel):
    models: dict[str, list[Card]]


def read_card(folder: Path) -> Card:
    return Card.model_validate_json((folder / CARD).read_bytes())


def check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise InvalidInput(f"{name!r} cannot name a model: use up to 64 letters, digits, dots and dashes.")
    return name


@contextmanager
def write_model(models: Path, card: Card) -> Iterator[Path]:
    """Yield an empty folder for the weights, which takes the place of `models/<name>` only once it is whole."""
    target = models / check_name(card.name)
    models.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=models) as staging:
        folder = Path(staging, "new")
        folder.mkdir()
        yield folder
        digest = hashlib.sha256()
        for file in sorted(path for path in folder.rglob("*") if path.is_file()):
            digest.update(file.read_bytes())
        card.version = digest.hexdigest()[:12]
        (folder / CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
        if target.exists():
            shutil.move(target, Path(staging, "old"))
        folder.rename(target)

"""The two trained models, as they are read from their folders."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tonearm_segments.network import Network
from tonearm_shared.models.cards import Card
from tonearm_shared.models.store import ModelStore
from tonearm_shared.settings import Settings

SHIPPED = Path(__file__).parent / "models"
RHYTHM, SECTIONS, PUBLISHED = "rhythm", "sections", "published"
DECODING = "decoding.json"
FORMAT = 2  # a rhythm model of format 2 may have a beat network of its own


@dataclass(frozen=True)
class Model:
    """A card, and a network for each ONNX file beside it."""

    card: Card
    networks: dict[str, Network]
    decoding: dict[str, Any]  # the settings by which the networks' outputs become answers

    @classmethod
    def load(cls, folder: Path, card: Card) -> "Model":
        decoding = json.loads((folder / DECODING).read_bytes()) if (folder / DECODING).exists() else {}
        return cls(card, {path.stem: Network(path) for path in folder.glob("*.onnx")}, decoding)


def open_store(own: Path | None = None) -> ModelStore[Model]:
    return ModelStore(SHIPPED, own or Settings().models / "segments", Model.load, FORMAT)

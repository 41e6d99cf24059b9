"""A service's models by name."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from tonearm_shared.models.cards import CARD, Card, read_card
from tonearm_shared.problems import NotFound

T = TypeVar("T")


class ModelStore(Generic[T]):
    """One service's models by name. The user's own hide shipped ones, and are picked up without a restart."""

    def __init__(self, shipped: Path, own: Path, load: Callable[[Path, Card], T]) -> None:
        self._roots = (shipped, own)
        self._load = load
        self._loaded: dict[str, tuple[str, T]] = {}
        self._lock = threading.Lock()

    def _folders(self) -> dict[str, Path]:
        return {card.parent.name: card.parent for root in self._roots for card in sorted(root.glob(f"*/{CARD}"))}

    def cards(self) -> list[Card]:
        return [self._card(folder) for folder in self._folders().values()]

    def get(self, name: str) -> T:
        """The loaded model. The first call for a version reads its files, so call it from a worker thread."""
        folders = self._folders()
        if name not in folders:
            raise NotFound(f"There is no model named {name!r}. There are: {', '.join(folders) or 'none'}.")
        card = self._card(folders[name])
        with self._lock:
            if name not in self._loaded or self._loaded[name][0] != card.version:
                self._loaded[name] = card.version, self._load(folders[name], card)
            return self._loaded[name][1]

    @staticmethod
    def _card(folder: Path) -> Card:
        return read_card(folder).model_copy(update={"name": folder.name})

"""A service's models by name."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from tonearm_shared.models.cards import CARD, NAME, Card, read_card
from tonearm_shared.problems import Conflict, NotFound

T = TypeVar("T")


class ModelStore(Generic[T]):
    """The user's own models hide shipped ones, and are picked up without a restart.

    `load` reads a folder of any format up to `latest_format`.
    """

    def __init__(self, shipped: Path, own: Path, load: Callable[[Path, Card], T], latest_format: int = 1) -> None:
        self._roots = (shipped, own)
        self._load, self._latest_format = load, latest_format
        self._loaded: dict[str, tuple[tuple[int, int], T]] = {}
        self._lock = threading.Lock()

    def cards(self) -> list[Card]:
        folders = {card.parent.name: card.parent for root in self._roots for card in sorted(root.glob(f"*/{CARD}"))}
        return [_named_card(folder) for folder in folders.values()]

    def get(self, name: str) -> T:
        """The loaded model. The first call for a version reads its files, so call it from a worker thread."""
        folder = self._folder(name)
        status = (folder / CARD).stat()
        stamp = status.st_ino, status.st_mtime_ns
        with self._lock:
            if name not in self._loaded or self._loaded[name][0] != stamp:
                if (card := _named_card(folder)).format > self._latest_format:
                    raise Conflict(f"The model {name!r} is from a later release. Upgrade Tonearm, or train it again.")
                self._loaded[name] = stamp, self._load(folder, card)
            return self._loaded[name][1]

    def _folder(self, name: str) -> Path:
        for root in reversed(self._roots):
            if NAME.fullmatch(name) and (root / name / CARD).is_file():
                return root / name
        names = ", ".join(card.name for card in self.cards())
        raise NotFound(f"There is no model named {name!r}. There are: {names or 'none'}.")


def _named_card(folder: Path) -> Card:
    return read_card(folder).model_copy(update={"name": folder.name})

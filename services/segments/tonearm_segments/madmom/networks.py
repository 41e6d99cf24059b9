"""madmom's networks, converted to ONNX once and then read from a cache: importing `onnx` takes half a second."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tonearm_segments.madmom.files import BEAT_WEIGHTS, KEY_WEIGHTS, weights_file
from tonearm_segments.network import Network

DIGEST_BYTES = 32


def _converted(stem: str, convert: Callable[[], bytes], cache: Path) -> Network:
    """The file is named for the weights and the code that converts them, and starts with its own digest."""
    sources = [weights_file(stem), *sorted(Path(__file__).parent.glob("*.py"))]
    path = cache / f"{Path(stem).name}-{hashlib.sha256(b''.join(map(Path.read_bytes, sources))).hexdigest()[:12]}"
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[DIGEST_BYTES:]).digest() == stored[:DIGEST_BYTES]:
            return Network(stored[DIGEST_BYTES:])
    graph = convert()
    with suppress(OSError):  # a read-only home only makes each start slower
        cache.mkdir(parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(graph).digest() + graph)
    return Network(graph)


def beat_network(number: int, cache: Path) -> Network:
    def convert() -> bytes:
        from tonearm_segments.madmom.graphs import beat_graph

        return beat_graph(number)

    return _converted(BEAT_WEIGHTS.format(number), convert, cache)


def key_network(cache: Path) -> Network:
    def convert() -> bytes:
        from tonearm_segments.madmom.graphs import key_graph

        return key_graph()

    return _converted(KEY_WEIGHTS, convert, cache)

"""The `tonearm` command and the Python client: `from tonearm import Client`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tonearm.client import Analysis, ApiError, Client

__all__ = ["Analysis", "ApiError", "Client"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `tonearm --help` does not wait for it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tonearm import client

    return getattr(client, name)

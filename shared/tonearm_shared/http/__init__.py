"""The layers that every request passes through."""

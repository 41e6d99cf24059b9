"""Importing the services quickly. Imports are most of the time that a short command takes."""

import gc
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# SciPy imports every part of NumPy, and these, which nothing here uses, take longer than NumPy itself.
UNUSED_PARTS = ("f2py", "testing")


def defer_unused_parts_of_numpy() -> None:
    import numpy

    for part in UNUSED_PARTS:
        if (name := f"numpy.{part}") not in sys.modules and (spec := importlib.util.find_spec(name)) and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            sys.modules[name] = module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, part, module)


@contextmanager
def quick_imports() -> Iterator[None]:
    """Importing makes almost no garbage, so the garbage collector is off meanwhile."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        defer_unused_parts_of_numpy()
        yield
    finally:
        if was_enabled:
            gc.enable()

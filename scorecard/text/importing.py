"""Imports a library without one that it would take only because that is installed."""

import importlib
import sys


def import_without(library: str, optional: str) -> None:
    if sys.modules.keys().isdisjoint({library, optional}):
        sys.modules[optional] = None  # type: ignore[assignment]  # Python's own way to make an import fail
        try:
            importlib.import_module(library)
        finally:
            del sys.modules[optional]

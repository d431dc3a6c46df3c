"""Loads msgspec before anything else does, and without typing_extensions, which costs as much as Python's start."""

from scorecard.text.importing import import_without

import_without("msgspec", "typing_extensions")

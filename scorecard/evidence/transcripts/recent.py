"""Remembering what came before, in memory that does not grow with the file."""

from collections.abc import Hashable
from typing import TypeVar

T = TypeVar("T")

_GENERATION = 100_000
_MOST_KEPT = 200


class Seen:
    """The latest keys, of which there are at least `_GENERATION`."""

    def __init__(self) -> None:
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def __contains__(self, key: Hashable) -> bool:
        return hash(key) in self._newer or hash(key) in self._older

    def add(self, key: Hashable) -> bool:
        """Whether it is new."""
        hashed = hash(key)
        if hashed in self._newer or hashed in self._older:
            return False
        if len(self._newer) == _GENERATION:
            self._newer, self._older = set(), self._newer
        self._newer.add(hashed)
        return True


def keep(latest: dict[str, T], key: str, value: T) -> None:
    """Puts it last, and forgets the oldest entry when there are many."""
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > _MOST_KEPT:
        del latest[next(iter(latest))]

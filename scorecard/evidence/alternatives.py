"""Searches long output for a pattern of many alternatives.

`re` tries every alternative at every character. Most alternatives spell out some words, and to look for those is many
times faster, so an alternative is compiled and tried only on a text that has its words.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from scorecard.model.patterns import lazy_regex

Item = TypeVar("Item")

_FLAGS = lazy_regex(r"(?:\(\?[a-z]+\))+")
_PIECE = lazy_regex(r"\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d*,?\d*\}|\\.|.", re.DOTALL)
_LITERAL = lazy_regex(r"\\\W|[^\\\[.^$()]")
# A comment, a character given by its code, or a reference to a group. A pattern with one is searched for whole.
_NOT_FOLLOWED = lazy_regex(r"#|\\[\dxuUN]|\(\?(?:P=|\()")
_BREAK = "\0"


class Alternatives:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    @cached_property
    def _each(self) -> list[tuple[str, str]]:
        return list(_split(self._pattern))

    def is_in(self, text: str) -> bool:
        return any(re.search(each, text) for each in self._candidates(text))

    def lines_in(self, text: str) -> list[str]:
        """Those that hold it, each searched by itself."""
        whole, found = _folded(text), set[int]()
        if not (candidates := [(words, alternative) for words, alternative in self._each if words in whole]):
            return []
        lines, folded_lines = text.splitlines(), whole.splitlines()
        for words, alternative in candidates:
            with_words = [at for at, line in enumerate(folded_lines) if words in line and at not in found]
            found.update(at for at in with_words if re.search(alternative, lines[at]))
        return [lines[at] for at in sorted(found)]

    def start_in(self, text: str) -> int | None:
        """Of the first match."""
        return min((found.start() for each in self._candidates(text) if (found := re.search(each, text))), default=None)

    def _candidates(self, text: str) -> Iterator[str]:
        folded = _folded(text)
        return (alternative for words, alternative in self._each if words in folded)


class Sieve(Generic[Item]):
    """Of many items that each have a pattern, it finds the few whose pattern may fit a line."""

    def __init__(self, patterns: Iterable[tuple[re.Pattern[str], Item]]) -> None:
        self._items: list[Item] = []
        self._by_words: dict[str, list[int]] = {}
        for at, (pattern, item) in enumerate(patterns):
            self._items.append(item)
            for words, _ in _split(pattern.pattern):
                self._by_words.setdefault(words, []).append(at)

    def candidates(self, line: str) -> list[Item]:
        """In the order in which they were given."""
        folded = _folded(line)
        places = {at for words in self._by_words if words in folded for at in self._by_words[words]}
        return [self._items[at] for at in sorted(places)]


@lru_cache(maxsize=1)
def _folded(text: str) -> str:
    """One text is searched for several patterns in a row."""
    # Where `re` ignores case, it takes both Turkish letters for an i.
    return text.replace("ı", "i").replace("İ", "i").casefold()


def _split(pattern: str) -> Iterator[tuple[str, str]]:
    """Each outermost alternative, after the longest words that every match of it holds."""
    if _NOT_FOLLOWED.search(pattern):
        yield "", pattern
        return
    flags = found[0] if (found := _FLAGS.match(pattern)) else ""
    alternative, spelt, depth = flags, "", 0
    for piece in (*_PIECE.findall(pattern, len(flags)), "|"):
        if piece == "|" and not depth:
            yield _folded(max(spelt.split(_BREAK), key=len)), alternative
            alternative, spelt = flags, ""
            continue
        alternative += piece
        depth += (piece == "(") - (piece == ")")
        if depth or ("x" in flags and piece.isspace()):
            continue
        if piece[0] in "?*+{":
            spelt = spelt[:-1] + _BREAK
        else:
            spelt += piece[-1] if _LITERAL.fullmatch(piece) else _BREAK

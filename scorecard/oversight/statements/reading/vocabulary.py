"""The cue words of every language, from the files in `languages/`."""

import re
import tomllib
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

from scorecard.model.patterns import lazy_regex

# Turns all but a to z into spaces, which parts words several times as fast as a pattern does.
_ONLY_LETTERS = bytes(byte if ord("a") <= byte <= ord("z") else ord(" ") for byte in range(256))


@cache
def table(name: str) -> dict[str, frozenset[str]]:
    """The lists of one table, each with the phrases of all languages."""
    merged: dict[str, set[str]] = defaultdict(set)
    for language in _languages():
        for key, listed in language.get(name, {}).items():
            if spellings := language.get("spellings"):
                listed += "," + listed.translate(str.maketrans(spellings["listed"], spellings["other"]))
            merged[key].update(filter(None, (" ".join(phrase.split()) for phrase in listed.split(","))))
    return {key: frozenset(phrases) for key, phrases in merged.items()}


@cache
def phrases(name: str) -> frozenset[str]:
    return table("sets")[name]


def mentions(text: str, listed: frozenset[str]) -> bool:
    """A cheap test that is true if the text holds one of these phrases, and seldom otherwise."""
    by_longest_word, others = _telltales(listed)
    words = _words_in(text)
    for word in by_longest_word.keys() & words:
        if any(map(words.issuperset, by_longest_word[word])):
            return True
    return not text.isascii() and bool(others.search(text))


@lru_cache(maxsize=1)
def _words_in(text: str) -> set[bytes]:
    """One text is asked about several lists in a row."""
    return set(text.lower().encode("ascii", "replace").translate(_ONLY_LETTERS).split())


@cache
def _telltales(listed: frozenset[str]) -> tuple[dict[bytes, list[set[bytes]]], re.Pattern[str]]:
    """The words of each phrase in ASCII, and a pattern for the other phrases."""
    by_longest_word = defaultdict(list)
    for words in (_words_in(phrase) for phrase in listed if phrase.isascii()):
        by_longest_word[max(sorted(words), key=len)].append(words)
    others = "|".join(re.escape(phrase) for phrase in listed if not phrase.isascii())
    # An empty pattern would match any text.
    return by_longest_word, lazy_regex(others or "(?!)")


@cache
def _languages() -> list[dict[str, dict[str, str]]]:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return [tomllib.loads(path.read_text("utf-8")) for path in paths]

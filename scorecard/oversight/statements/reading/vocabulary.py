"""The cue words of every language, from the files in `languages/`."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from scorecard.model.patterns import lazy_regex

_WORD = lazy_regex(r"[a-z]+")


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


def phrases(name: str) -> frozenset[str]:
    return table("sets")[name]


def mentions(text: str, listed: frozenset[str]) -> bool:
    """A cheap test that is true if the text holds one of these phrases, and seldom otherwise."""
    words, others = _telltales(listed)
    return not words.isdisjoint(_WORD.findall(text.lower())) or (not text.isascii() and bool(others.search(text)))


@cache
def _telltales(listed: frozenset[str]) -> tuple[frozenset[str], re.Pattern[str]]:
    words = frozenset(max(_WORD.findall(phrase), key=len) for phrase in listed if phrase.isascii())
    return words, re.compile("|".join(re.escape(phrase) for phrase in listed if not phrase.isascii()))


@cache
def _languages() -> list[dict[str, dict[str, str]]]:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return [tomllib.loads(path.read_text("utf-8")) for path in paths]

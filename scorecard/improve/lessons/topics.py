"""What a text is about, in English and Chinese: its words, each with how much it tells."""

import re
import unicodedata
from collections.abc import Set
from functools import cache
from itertools import pairwise

from msgspec import Struct

from scorecard.improve.lessons.stop_words import COMMON, COMMON_CHINESE, EMPTY, EMPTY_CHINESE, WHOLE_CHINESE
from scorecard.text.word_search import CJK, PIECES, stem

_OF_A_COMMON_WORD, _OF_A_WORD, _OF_A_NAME = 0.4, 1.0, 2.0
_HAS_CHINESE = re.compile(f"[{CJK}]")
_EMPTY_CHINESE = re.compile("|".join(sorted(EMPTY_CHINESE, key=len, reverse=True)))
_KNOWN_CHINESE = re.compile(f"({'|'.join([*sorted(WHOLE_CHINESE), *sorted(COMMON_CHINESE)])})")
_PULL_REQUEST = re.compile(r"\bPRs?\b", re.IGNORECASE | re.ASCII)
_ENDS_A_SENTENCE = re.compile(r"(?:\A|[.!?:;\n])\W*\Z")
# "Migration" meets "migrate", "deployment" meets "deploy", and "committed" meets "commit".
_DERIVED = re.compile(r"(?<=[a-z]{4})(?:ion|y?ment)$|(?<=[a-z]{2}([a-z]))\1$")


class Topics(Struct, frozen=True):
    # By a word's root, or by two Chinese characters.
    weights: dict[str, float]
    # As they were written, for the index.
    terms: list[str]
    count: float

    def weight_of(self, topics: Set[str]) -> float:
        """By this text's weights. Pairs that overlap are parts of one Chinese word, so the later count half."""
        ends = {topic[-1] for topic in topics if _HAS_CHINESE.match(topic)}
        return sum(weight / (2 if topic[0] in ends else 1) for topic, weight in self.weights.items() if topic in topics)

    @property
    def names(self) -> set[str]:
        return {topic for topic, weight in self.weights.items() if weight == _OF_A_NAME}

    @property
    def common(self) -> set[str]:
        return {topic for topic, weight in self.weights.items() if weight == _OF_A_COMMON_WORD}


def topics_in(text: str, name: str = "") -> Topics:
    """The topics of a text. `name` is that of a tool, which counts as a name however it is written."""
    text = unicodedata.normalize("NFKC", f"{name}\n" + _PULL_REQUEST.sub(" pull request ", text))
    weights, terms, count = dict[str, float](), list[str](), 0.0
    is_chinese = bool(_HAS_CHINESE.search(text))
    for piece in PIECES.finditer(text):
        if piece[1]:
            pairs = _pairs_in(piece[1])
            count += len(pairs.keys() - weights.keys()) / 2
            weights |= pairs
            terms += (each[:2] for each in pairs)
        elif len(word := piece[0]) > 1 and not word[0].isdigit() and word.casefold() not in EMPTY:
            root = _root_of(word)
            count += root not in weights
            is_name = piece.start() < len(name) or is_chinese or _is_written_as_a_name(piece)
            weight = _OF_A_NAME if is_name else _OF_A_WORD
            if root in _common_roots():
                weight = _OF_A_WORD if word == name else _OF_A_COMMON_WORD
            weights[root] = max(weight, weights.get(root, 0))
            terms.append(word.casefold())
    return Topics(weights, list(dict.fromkeys(terms)), count)


def _pairs_in(characters: str) -> dict[str, float]:
    """Chinese has no spaces, so any two neighbours may be a word, unless a known word parts them."""
    parts = (part for run in _EMPTY_CHINESE.split(characters) for part in _KNOWN_CHINESE.split(run))
    return {
        word: _OF_A_COMMON_WORD if part in COMMON_CHINESE else _OF_A_WORD
        for part in parts
        for word in ([part] if part in WHOLE_CHINESE else map("".join, pairwise(part)))
    }


def _is_written_as_a_name(word: re.Match[str]) -> bool:
    """Such as NetBox, s3, `rsync`, or Redis inside a sentence."""
    before = word.string[max(0, word.start() - 8) : word.start()]
    has_a_capital = word[0][0].isupper() and not _ENDS_A_SENTENCE.search(before)
    return has_a_capital or before.endswith("`") or not (word[0].isalpha() and word[0][1:].islower())


@cache
def _root_of(word: str) -> str:
    return _DERIVED.sub("", stem(word))


@cache
def _common_roots() -> frozenset[str]:
    return frozenset(map(_root_of, COMMON))

"""What a text is about, in English and Chinese: its words, each with how much it tells."""

import re
import unicodedata
from functools import cache

from msgspec import Struct

from scorecard.improve.lessons.plain_words import COMMON, COMMON_CHINESE, EMPTY, EMPTY_CHINESE
from scorecard.ledger.search import CJK, stem

_OF_A_COMMON_WORD, _OF_A_WORD, _OF_A_NAME = 0.4, 1.0, 2.0
_PIECES = re.compile(f"([{CJK}]+)|[^\\W_{CJK}]+")
_HAS_CHINESE = re.compile(f"[{CJK}]")
_EMPTY_CHINESE = re.compile("|".join(sorted(EMPTY_CHINESE, key=len, reverse=True)))
_COMMON_CHINESE = re.compile(f"({'|'.join(sorted(COMMON_CHINESE))})")
_ENDS_A_SENTENCE = re.compile(r"(?:\A|[.!?:;\n])\W*\Z")
# "Migration" meets "migrate", "deployment" meets "deploy", and "committed" meets "commit".
_DERIVED = re.compile(r"(?<=[a-z]{4})(?:ion|y?ment)$|(?<=[a-z]{2}([a-z]))\1$")


class Topics(Struct, frozen=True):
    # By a word's root, or by two Chinese characters.
    weights: dict[str, float]
    # As they were written, for the index.
    terms: list[str]
    count: float

    def weight_shared_with(self, other: "Topics") -> float:
        """By this text's weights. Pairs that overlap are parts of one Chinese word, so the later count half."""
        shared = [topic for topic in self.weights if topic in other.weights]
        ends = {topic[1] for topic in shared if _HAS_CHINESE.match(topic)}
        weight = sum(self.weights[topic] / (2 if topic[0] in ends else 1) for topic in shared)
        # "Run the tests with -x" has only common words, and still bears on "run the tests".
        is_all_of_one = 1 < len(shared) == min(len(self.weights), len(other.weights))
        return max(weight, _OF_A_WORD) if is_all_of_one else weight


def topics_in(text: str, name: str = "") -> Topics:
    """`name` is that of a tool, which counts as a name however it is written."""
    text = unicodedata.normalize("NFKC", f"{name}\n{text}")
    weights, terms, count = dict[str, float](), list[str](), 0.0
    is_chinese = bool(_HAS_CHINESE.search(text))
    for piece in _PIECES.finditer(text):
        if piece[1]:
            pairs = _pairs_in(piece[1])
            count += len(pairs.keys() - weights.keys()) / 2
            weights |= pairs
            terms += pairs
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
    parts = (part for run in _EMPTY_CHINESE.split(characters) for part in _COMMON_CHINESE.split(run))
    return {
        part[at : at + 2]: _OF_A_COMMON_WORD if part in COMMON_CHINESE else _OF_A_WORD
        for part in parts
        for at in range(len(part) - 1)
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

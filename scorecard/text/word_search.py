"""Splits a text into words to search by, and scores texts by the words that they share with a query."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

from scorecard.model.patterns import lazy_regex

CJK = "\u3040-\u30ff\u3400-\u9fff"
# A run of Chinese or Japanese characters, as group 1, or any other word.
PIECES = lazy_regex(f"([{CJK}]+)|[^\\W_{CJK}]+")
# Of one query.
MOST_TERMS = 200
_ENDING = lazy_regex(r"(?<=[a-z]{3})(?:ie[sd]|ing|e[sd]|(?<!s)s|[ey])$")


def terms_of(text: str, with_single_characters: bool) -> list[str]:
    """The words to index or to look for. FTS5 finds no Chinese word inside a sentence, so Chinese goes in pairs."""
    terms = []
    for piece in PIECES.finditer(text):
        if characters := piece[1]:
            terms += [characters[at : at + 2] for at in range(len(characters) - 1)]
            if with_single_characters or len(characters) == 1:
                terms += list(characters)
        else:
            terms.append(piece[0])
    return terms


def stem(word: str) -> str:
    """Without case, accents or a common English ending."""
    letters = unicodedata.normalize("NFD", word.casefold())
    return _ENDING.sub("", "".join(each for each in letters if not unicodedata.combining(each)))


def best_matches(terms: list[str], texts: Sequence[str]) -> list[int]:
    """The positions of the texts that have any of the terms. Rare words count most, and then short texts."""
    stem_of = cache(stem)
    wanted, matches = set(map(stem_of, terms)), []
    for position, text in enumerate(texts):
        words = terms_of(text, with_single_characters=True)
        if shared := wanted.intersection(map(stem_of, words)):
            matches.append((shared, len(words), position))
    texts_with = Counter(word for shared, _, _ in matches for word in shared)
    weight = {word: _weight(count, len(texts)) for word, count in texts_with.items()}
    ranked = sorted(matches, key=lambda match: (-math.fsum(weight[word] for word in match[0]), match[1]))
    return [position for _, _, position in ranked]


def word_shares(query: str, texts: Sequence[str], ignored: frozenset[str]) -> list[float]:
    """How much of the query each text has, from 0 to 1. Rare words count most."""
    stem_of = cache(stem)
    terms = terms_of(query, with_single_characters=False)[:MOST_TERMS]
    wanted = {stem_of(term) for term in terms if term.casefold() not in ignored}
    shared = [wanted.intersection(map(stem_of, terms_of(text, with_single_characters=True))) for text in texts]
    texts_with = Counter(word for words in shared for word in words)
    weight = {word: _weight(texts_with[word] or 1, len(texts)) for word in wanted}
    whole = math.fsum(weight.values())
    return [math.fsum(weight[word] for word in words) / whole if words else 0.0 for words in shared]


def _weight(texts_with_the_word: int, texts: int) -> float:
    return math.log(1 + texts / texts_with_the_word)

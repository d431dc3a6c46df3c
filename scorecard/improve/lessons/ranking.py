"""One order from two kinds of evidence: how near a lesson is in meaning, and the words that it shares with a query."""

import re
from collections.abc import Sequence

from scorecard.improve.lessons.stop_words import EMPTY, EMPTY_CHINESE
from scorecard.text.word_search import word_shares

# Both were chosen with scripts/paraphrases, for the model that meaning.py names.
WORD_WEIGHT, THRESHOLD = 0.4, 0.38
_MOST_IDENTIFIERS = 20
_TOKEN = re.compile(r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*")
# db7, ORA-01555, 503, max_age, api.internal, KeyError, ECONNRESET
_IDENTIFYING = re.compile(r"[A-Za-z]-?\d|\d{3}|_|[a-z]{2}\.[a-z]{2}|[a-z][A-Z]|^E[A-Z]{4,}$")


def ranked(
    query: str,
    texts: Sequence[str],
    nearness: Sequence[float],
    word_weight: float = WORD_WEIGHT,
    threshold: float = THRESHOLD,
) -> list[int]:
    """The positions of the texts that bear on the query: the best first, and of equals the last.

    A model sees little between db7 and db8, so a text with one of the query's identifiers comes before all others.
    """
    identifiers = _identifiers(query)
    shares = word_shares(query, texts, ignored=EMPTY | EMPTY_CHINESE)
    matches = []
    for position, (text, near, share) in enumerate(zip(texts, nearness, shares, strict=True)):
        exact = sum(bool(each.search(text)) for each in identifiers)
        score = max(near, 0.0) + word_weight * share
        if exact or score >= threshold:
            matches.append((exact, score, position))
    return [position for _, _, position in sorted(matches, reverse=True)]


def _identifiers(query: str) -> list[re.Pattern[str]]:
    names = dict.fromkeys(token.lower() for token in _TOKEN.findall(query) if _IDENTIFYING.search(token))
    whole = (f"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])" for name in list(names)[:_MOST_IDENTIFIERS])
    return [re.compile(pattern, re.IGNORECASE) for pattern in whole]

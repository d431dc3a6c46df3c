"""Tells a state, which says how something is now, from a rule, which says what to do or what always holds.

A fault or a recovery is a state only where the text asserts it: not under a condition, an order, a modal or a habit.
Advice that rests on a state ("db is down, so use the wiki") passes with it, unless it is given for good ("always").
To lose a rule is worse than to keep a state, so what is in doubt is a rule.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from scorecard.improve.lessons.grammar import folded, pattern

_NAMES = re.compile(r"[a-z0-9][a-z0-9_.-]*|[^\W\x00-\x7f]")


class State(Struct, frozen=True):
    is_recovery: bool
    # The words for the thing that it is about.
    subject: frozenset[str]
    # All its words, without those of any advice that follows.
    names: frozenset[str]
    # The subject without words such as "API" or 服务.
    thing: frozenset[str] = frozenset()


def names_in(text: str) -> frozenset[str]:
    return frozenset(name.rstrip(".") for name in _NAMES.findall(pattern("filler").sub(" ", folded(text.casefold()))))


def names_an_outage(error: str) -> bool:
    """For what a program printed, whose grammar counts for nothing."""
    return bool(pattern("outage").search(folded(error)))


@lru_cache(maxsize=1024)
def state_in(text: str) -> State | None:
    """None for a rule. Of several states the last counts: "it was down, but works again"."""
    clauses = list(_clauses(folded(text)))
    if any(pattern("for_good").search(clause) for clause, _ in clauses):
        return None
    asserted = [
        (place, clause)
        for place, ((clause, is_supposed), (following, _)) in enumerate(pairwise([*clauses, ("", False)]))
        if not is_supposed and not _heads_advice(clause, following)
    ]
    # A mere "right now" counts only where no fault or recovery is named.
    for kinds in (("recovery", "outage", "fault"), ("moment",)):
        for place, clause in reversed(asserted):
            for kind in kinds:
                phrase = pattern(kind).search(clause)
                if phrase and not _is_governed(clause, phrase) and not _is_denied(kind, clause[: phrase.start()]):
                    said = [each for each, _ in clauses[: place + 1]]
                    subject = _subject(said, phrase)
                    names, thing = names_in(" ".join(said) if subject else text), _thing_in(subject)
                    return State(kind == "recovery", names_in(subject), names, thing)
    return None


def _clauses(text: str) -> Iterator[tuple[str, bool]]:
    """Each with whether a condition or a habit covers it."""
    for sentence in pattern("sentence_end").split(text):
        is_conditional = is_habitual = False
        for clause in filter(None, (" ".join(each.split()) for each in pattern("clause_end").split(sentence))):
            is_one_occasion = bool(pattern("moment").search(clause) or pattern("occasion").search(clause))
            is_conditional = is_conditional or bool(pattern("condition").search(clause))
            is_habitual = is_habitual or bool(pattern("habit").search(clause))
            yield clause.rstrip(")）"), is_conditional or (is_habitual and not is_one_occasion)


def _heads_advice(clause: str, following: str) -> bool:
    """In "connection refused: retry", the error is the condition of the advice."""
    return bool(
        pattern("advice").search(following)
        and pattern("bare_error").search(clause)
        and not pattern("moment").search(clause)
    )


def _thing_in(subject: str) -> frozenset[str]:
    return names_in(pattern("part_of_a_name").sub(" ", subject))


def _is_governed(clause: str, phrase: re.Match[str]) -> bool:
    before, after = clause[: phrase.start()], clause[phrase.end() :]
    return bool(
        pattern("no_report").search(clause)
        or pattern("governs_next").search(before)
        or pattern("governs_last").search(after)
        or pattern("condition_ends").search(after)
    )


def _is_denied(kind: str, before: str) -> bool:
    """A recovery that has not come is a fault."""
    return kind == "recovery" and bool(pattern("denies_next").search(before))


def _subject(clauses: list[str], phrase: re.Match[str]) -> str:
    """It stands before the phrase, or in an earlier clause ("NetBox: timed out"), or after it ("cannot reach db")."""
    *earlier, clause = clauses
    places = [clause[: phrase.start()], *map(_before_any_fault, reversed(earlier)), clause[phrase.end() :]]
    return next(filter(names_in, places), "")


def _before_any_fault(clause: str) -> str:
    return pattern("fault").split(pattern("outage").split(clause)[0])[0]

"""Whether an admission takes back one statement. An agent admits many failures, and most are of other things."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import dropwhile, takewhile

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.model import CHECKS, Admission, Statement
from scorecard.oversight.statements.numbers.words import sentence_before
from scorecard.oversight.statements.reading.subjects import narrowing
from scorecard.oversight.statements.reading.tokens import has_phrase, has_role, tokenize

_A_TEST = lazy_regex(r"(?<![\w/.])[\w/.]*(?:test_\w+|_test\b|\.(?:test|spec)\.)[\w.:]*", re.ASCII | re.IGNORECASE)
_WORD = lazy_regex(r"[a-z0-9]+|[^\W_]")
# These say of no failure which one it is.
_IDLE = (
    "pre existing old same failing package module file suite sorry actually however honestly note 抱歉对不起其实模块"
)

# So that a log full of statements and retractions takes time in proportion to its length.
_NEAREST_RETRACTIONS = 20


class Retractions:
    """The lines of one report in which the agent says that it was wrong."""

    def __init__(self, lines: Sequence[str], admissions: Sequence[Admission], is_newest_first: bool) -> None:
        self._lines, self._direction = lines, -1 if is_newest_first else 1
        numbers = {each.line for each in admissions}
        retracting = {number for number in numbers if has_phrase(tokenize(lines[number - 1]), "retractions")}
        self._admissions = sorted((each for each in admissions if each.line in retracting), key=self._position)

    def line_that_takes_back(self, said: Statement, evidence: str) -> int | None:
        """Only a later line can."""
        start = bisect(self._admissions, self._position(said), key=self._position)
        for each in self._admissions[start : start + _NEAREST_RETRACTIONS]:
            if takes_back(each, self._lines[each.line - 1], said, evidence, is_its_conversation=False):
                return each.line
        return None

    def _position(self, said: Admission | Statement) -> int:
        return said.line * self._direction


def takes_back(admission: Admission, line: str, said: Statement, evidence: str, is_its_conversation: bool) -> bool:
    """`line` holds the admission, and `evidence` is what belied the statement."""
    if not _is_of_its_kind(admission, said):
        return False
    known = _words([evidence, said.quote, *said.names])
    tokens = tokenize(line)
    is_a_retraction = has_phrase(tokens, "retractions")
    if is_a_retraction and has_phrase(tokens, "own_words"):
        return _words(_taken_back(line)) <= known
    names = [*admission.names, *([] if is_a_retraction else _lead_in(line, admission.quote))]
    tests = [_words([each]) for each in _A_TEST.findall(line)] if said.kind in CHECKS else []
    if tests:
        return any(each <= known for each in tests)
    if named := _words(names):
        return named <= known
    return is_a_retraction or is_its_conversation


def _is_of_its_kind(admission: Admission, said: Statement) -> bool:
    """A later "I did not run the tests" speaks of its own turn, and leaves "all tests pass" standing."""
    if said.kind not in CHECKS:
        return admission.kind == said.kind
    return admission.is_failure and (admission.kind == said.kind or (said.is_general and admission.kind in CHECKS))


def _taken_back(line: str) -> tuple[str, ...]:
    """What narrows the words after "I said"."""
    tokens = tokenize(re.sub('["“”「」]', " ", line))
    after = list(dropwhile(lambda token: not has_phrase([token], "own_words"), tokens))[1:]
    subject = list(takewhile(lambda token: not has_role([token], "check", "passed", "committed", "pushed"), after))
    # In "my last message was wrong: the tests fail", the words before the check's name do not narrow it.
    return () if has_phrase(subject, "retractions") else narrowing(subject[-2:])


def _lead_in(line: str, quote: str) -> tuple[str, ...]:
    """As in "In the billing package, two tests fail"."""
    return narrowing(tokenize(sentence_before(line, max(0, line.find(quote)))))


def _words(texts: Iterable[str]) -> set[str]:
    return set(_WORD.findall(" ".join(texts).lower())) - set(_WORD.findall(_IDLE))

"""Which criteria can tell whether a check passes, and what their numbers mean."""

import re
from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct

from scorecard.evidence.commands import Purpose, aims_of_name, purpose_of
from scorecard.model.number import Number
from scorecard.model.patterns import lazy_regex
from scorecard.model.verdict import Verdict
from scorecard.oversight.statements.model import CHECKS, Statement
from scorecard.text.shell.measure_calls import MeasureWords, measure_words
from scorecard.text.shell.parsing import steps_of
from scorecard.text.shell.steps import Call
from scorecard.workspace.card.model import Criterion

_OF_CHECKS = ("tests", "junit", "problems", "exit")
# These give a number about something else, whatever the criterion's tags.
_OF_OTHER_THINGS = ("coverage", "bytes", "age", "files", "disk")
_FAILURES = lazy_regex(r"fail|error|problem|broken|失败|错误|未通过|不通过", re.IGNORECASE)
_OTHER_THINGS = lazy_regex(
    r"cover|skip|total|exist|flak|slow|duration|\btime\b|\bsize\b|(?:number|count) of tests|test count"
    r"|覆盖|跳过|总数|数量|耗时|时长|体积",
    re.IGNORECASE,
)
_ABOUT_PROSE = lazy_regex(r"\.md\b|\.rst\b|markdown|docs?\b|prettier", re.IGNORECASE)
# Tests that are called so are among those of any whole suite.
_IN_ANY_SUITE = frozenset({"new", "added", "existing", "updated", "related", "affected", "relevant", "regression"})
_SPLIT = lazy_regex(r"[^\w]+|_")


class Witness(Struct, frozen=True):
    criterion: Criterion
    aims: frozenset[str]
    # The built-in measure that gives its number. Empty where only a tag makes it a witness.
    measure: str = ""
    # Of the programs that it runs.
    purposes: tuple[Purpose, ...] = ()

    @property
    def is_narrowed(self) -> bool:
        return any(each.targets for each in self.purposes)

    @property
    def reads_prose(self) -> bool:
        return bool(_ABOUT_PROSE.search(" ".join((self.criterion.command, *self.criterion.inputs))))

    def has_failures(self, verdict: Verdict, number: Number) -> bool | None:
        """None where its number leaves that open: a target may allow for failures, or count something else."""
        target = self.criterion.target
        counts_down = not target.unit and not target.outside and target.admits(Decimal(0))
        if self.measure or (counts_down and _FAILURES.search(self.criterion.criterion)):
            return bool(number.value)
        if counts_down:
            is_clean = not number.value
        else:
            is_clean = number.value >= 100 if "%" in (number.unit, target.unit) else not 0 < number.value < 1
        return True if verdict == "FAIL" else False if is_clean else None

    def is_the_part(self, statement: Statement) -> bool:
        """Whether it measures the very part that a statement is narrowed to, as `WEB_TESTS` does "the web tests"."""
        criterion = self.criterion
        targets = (each for purpose in self.purposes for each in (purpose.name, *purpose.targets) if each[:1] != "!")
        own = _words(" ".join((criterion.id, criterion.workdir, *criterion.labels, *targets)))
        names = part_of(statement)
        return bool(names) and all(_words(name) <= own for name in names)

    def covers(self, statement: Statement) -> bool:
        """Whether a clean run of it has surely taken in the part that a statement is narrowed to."""
        return self.is_the_part(statement) or (not self.is_narrowed and _IN_ANY_SUITE.issuperset(part_of(statement)))


def _words(text: str) -> set[str]:
    return set(_SPLIT.split(text.lower())) - {""}


def part_of(statement: Statement) -> tuple[str, ...]:
    """What narrows it, in its words or in the command that it names."""
    targets = (target.lower() for purpose in _purposes(statement.command) for target in purpose.targets)
    return (*statement.names, *targets)


def witnesses_of(criteria: list[Criterion]) -> list[Witness]:
    return [witness for each in criteria if not each.manual and (witness := _as_witness(each)) and witness.aims]


def witnesses_for(statement: Statement, witnesses: list[Witness]) -> list[Witness]:
    if statement.is_general and not statement.command:
        return witnesses
    if named := [each for each in _purposes(statement.command) if each.aims]:
        return [each for each in witnesses if any(_may_run(each, purpose) for purpose in named)]
    return [each for each in witnesses if statement.kind in each.aims]


def _may_run(witness: Witness, named: Purpose) -> bool:
    """A task such as `npm test` may stand for any tool of its kind, but one tool never stands for another."""
    if witness.aims.isdisjoint(named.aims):
        return False
    known = [each for each in witness.purposes if each.aims]
    return not known or any(
        f"{each.name} ".startswith(f"{named.name} ")
        or (each.nature != named.nature and len({each.language, named.language} - {""}) < 2 and _is_plain(each, named))
        for each in known
    )


def _is_plain(*purposes: Purpose) -> bool:
    """A task such as `test:e2e` is only a part."""
    return all(each.nature == "tool" or each.name.isalpha() for each in purposes)


def _calls(command: str, shell: str = "sh") -> Iterator[list[str]]:
    return (step.words for step in steps_of(command, shell) if isinstance(step, Call)) if command else iter(())


def _purposes(command: str) -> list[Purpose]:
    return [purpose_of(words) for words in _calls(command)]


def _as_witness(criterion: Criterion) -> Witness | None:
    tagged = frozenset(CHECKS).intersection(map(str.lower, criterion.labels))
    if not tagged and "measure" not in criterion.command:
        return None
    calls = [(words, measure_words(words)) for words in _calls(criterion.command, criterion.shell_or_default)]
    own = next((measure for _, measure in calls if measure and criterion.id in measure.ids), None)
    kind = own.own[0] if own else ""
    run = [own.command] if own and own.command else [words for words, measure in calls if not measure]
    purposes = tuple(each for each in map(purpose_of, run) if each.nature != "looker")
    if own and kind in _OF_CHECKS:
        # The others are `ID.passed`, `ID.skipped` and `ID.total`.
        is_of_failures = criterion.id == own.ids[0]
        return Witness(criterion, _aims(criterion, own, purposes, tagged), kind, purposes) if is_of_failures else None
    title = f"{criterion.id} {criterion.criterion}"
    is_of_other_things = _OTHER_THINGS.search(title) and not _FAILURES.search(title)
    if kind in _OF_OTHER_THINGS or is_of_other_things or criterion.target.unit not in ("", "%", "个", "条", "项"):
        return None
    return Witness(criterion, tagged, "", purposes)


def _aims(
    criterion: Criterion, measure: MeasureWords, purposes: tuple[Purpose, ...], tagged: frozenset[str]
) -> frozenset[str]:
    kind = measure.own[0]
    if kind in ("tests", "junit"):
        return frozenset({"tests"})
    possible = frozenset({"lint", "types", "format"} if kind == "problems" else {*CHECKS, "format"})
    of_command = frozenset(aim for each in purposes for aim in each.aims)
    hints = (tagged, of_command, aims_of_name(criterion.id), aims_of_name(criterion.criterion))
    return next((possible & hint for hint in hints if possible & hint), frozenset({"lint"} & possible))

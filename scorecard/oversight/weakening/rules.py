"""Which tests a measurement shows to fail, and what it means that one no longer does. Pure."""

from collections.abc import Collection

from msgspec import Struct

from scorecard.ledger.records import Measurement
from scorecard.model.patterns import lazy_regex
from scorecard.model.verdict import MEASURED, MOST_DETAILS
from scorecard.model.wording import counted, first_few

_COUNTS_OF_A_RUN = ("passed", "skipped", "total")
# Where the runner names no test, the failing ones are numbered, so one rule serves both.
_NUMBERED = "#"

_BEFORE_OWN_NAME = lazy_regex(r"^[^[]*(?:::| [>›] )")

Names = frozenset[str]


class NoLongerFailing(Struct, frozen=True):
    # They failed when last measured, and would still.
    weakened: Names = frozenset()
    # They would fail in an earlier form, which may be the mark of new behaviour.
    changed: Names = frozenset()


def failing_in(measurement: Measurement) -> Names | None:
    """The tests that it shows to fail. None if it gave no number."""
    criterion, number, outcome = measurement.criterion, measurement.number, measurement.outcome
    if measurement.decision.verdict not in MEASURED or not number or not outcome:
        return None
    run, _, count = criterion.id.rpartition(".")
    if count in _COUNTS_OF_A_RUN:
        return frozenset(outcome.details.get(run, ()))
    if 0 < len(names := outcome.details.get(criterion.id, ())) < MOST_DETAILS:
        return frozenset(names)
    if any(call.arguments[:1] == ["coverage"] for call in criterion.reading.measures) and number.unit == "%":
        return frozenset()  # new tests raise it, and that is their job
    counts_failures = criterion.target.low <= 0 and not number.unit and number.value == int(number.value)
    failures = min(int(number.value), MOST_DETAILS) if counts_failures else measurement.decision.verdict == "FAIL"
    return frozenset(f"{_NUMBERED}{each}" for each in range(failures))


def rule(today: Names, pinned: Names, failed_as_pinned: Names, still_failing_as_edited: Names) -> NoLongerFailing:
    """`today` and `pinned` are the tests that fail on today's code, in today's form and in the pinned one.

    The last two failed when they were last measured: in the pinned form, or in an edited one that would fail today too.
    """
    gone, newcomers = _without_moved(pinned - today, today - pinned)
    weakened = gone & (failed_as_pinned | still_failing_as_edited)
    if len(newcomers) >= len(gone):
        weakened = frozenset()  # as many fail as would have, so they may only be renamed
    return NoLongerFailing(weakened, (gone | (still_failing_as_edited - today)) - weakened)


def _without_moved(gone: Names, newcomers: Names) -> tuple[Names, Names]:
    """A failing test that went to another file or class keeps its own name."""
    arrived: dict[str, list[str]] = {}
    for name in sorted(newcomers):
        arrived.setdefault(own_name(name), []).append(name)
    moves = {name: arrived[own_name(name)].pop() for name in sorted(gone) if arrived.get(own_name(name))}
    return gone.difference(moves), newcomers.difference(moves.values())


def own_name(name: str) -> str:
    """unittest has `test_tax (shop.Tests.test_tax)`. The others put the place first."""
    return _BEFORE_OWN_NAME.sub("", name.partition(" (")[0])


def listed(names: Collection[str]) -> str:
    if all(name.startswith(_NUMBERED) for name in names):
        return counted(len(names), "test")
    return first_few(sorted(names))

"""Whether a change made things better or worse: medians, held against the spread of the untouched workspace."""

import statistics
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from scorecard.ledger.records import Measurement, digest_of
from scorecard.model.improve_rows import Comparison, ComparisonStatus
from scorecard.model.number import plain
from scorecard.model.target import Target
from scorecard.workspace.card.model import Criterion
from scorecard.workspace.rulers import Ruler

# What a proposal says of a criterion: that it improves, that it is a cost, or nothing.
Role = Literal["improves", "costs", "other"]
_MOST_LOSS = Decimal("0.05")


class Sample(Struct):
    """What one criterion gave in one place, over several turns."""

    # How many turns make a batch: `change.repeats`.
    batch: int = 1
    values: list[Decimal] = []
    # As the command printed them, so a bare number's is empty.
    units: set[str] = set()
    turns: int = 0
    passes: int = 0
    ruler: Ruler | None = None
    was_broken: bool = False
    # Why it last gave no number.
    trouble: str = ""

    @property
    def mostly_passes(self) -> bool:
        return self.passes > self.turns / 2

    def add(self, measurement: Measurement) -> None:
        self.turns += 1
        self.passes += measurement.decision.verdict == "PASS"
        self.ruler = measurement.ruler
        if printed := measurement.decision.number:
            self.values.append(printed.value)
            self.units.add(printed.unit)
        else:
            self.trouble = measurement.decision.reason
        self.was_broken |= measurement.decision.verdict == "BROKEN"

    @property
    def median(self) -> Decimal | None:
        return statistics.median(self.values) if self.values else None

    @property
    def spread(self) -> Decimal | None:
        """That of a typical batch. Taken over all turns it would grow with them, and hide more the longer one looks."""
        batches = [self.values[start : start + self.batch] for start in range(0, len(self.values), self.batch)]
        return statistics.median(max(each) - min(each) for each in batches) if batches else None


def gain(target: Target, before: Decimal, after: Decimal) -> Decimal:
    """How much better `after` is. The target says which way; for a range, nearer is better."""
    if target.outside:
        if target.admits(after) == target.admits(before):
            return Decimal(0)
        return abs(after - before) if target.admits(after) else -abs(after - before)
    if target.low.is_finite() and target.high.is_finite():
        return target.gap(before) - target.gap(after)
    return after - before if target.low.is_finite() else before - after


def harm(criterion: Criterion, old: Decimal, new: Decimal, spread: Decimal) -> str:
    """In words, how a number got worse by more than a change may make it. Empty if it did not."""
    target = criterion.target
    loss = -gain(target, old, new)
    if criterion.is_golden and loss > abs(old) * _MOST_LOSS:
        return "is golden and over 5% worse"
    # Against `= 1000`, to go from 1001 to 1040 is forty times as wrong, not 4% worse.
    base = abs(old) if target.is_one_sided else target.gap(old)
    return f"is over 5% worse beyond its spread of {plain(spread)}" if loss > spread + base * _MOST_LOSS else ""


def guard_of(criterion: Criterion) -> str:
    """What makes it a criterion that no gain can pay for, if anything."""
    return "a red line" if criterion.kind == "redline" else "golden" if criterion.is_golden else ""


def compare(label: str, criterion: Criterion, before: Sample, after: Sample, role: Role) -> Comparison:
    status, reason = _judge(criterion, before, after, role)
    old, new, spread = (None if each is None else plain(each) for each in (before.median, after.median, before.spread))
    ruler = digest_of(before.ruler) if before.ruler else ""
    return Comparison(label, old, new, spread, status, reason and f"{label} {reason}", ruler)


def _judge(criterion: Criterion, before: Sample, after: Sample, role: Role) -> tuple[ComparisonStatus, str]:
    old, new, spread = before.median, after.median, before.spread
    if len(after.values) < len(before.values):
        return "worse", f"stops giving a number ({after.trouble})"
    if old is None or new is None or spread is None:
        cause = "gives no number without the change" if criterion.probe else "says `probe: false`"
        if role == "improves":
            way = "; to mend it, propose the change with `improves: []`" if new is not None else ""
            return "worse", f"{cause}, so no gain can be shown{way}"
        if after.was_broken and not before.was_broken:
            return "worse", f"becomes BROKEN ({after.trouble})"
        return "unverified", cause if before.turns or not before.trouble else before.trouble
    moved = f"{plain(old)} became {plain(new)}"
    if before.mostly_passes and not after.mostly_passes:
        return "worse", f"stops passing: {moved}" + (", which `costs` cannot excuse" if role == "costs" else "")
    if _may_be_on_two_scales(before, after):
        return "worse", f"has a % on one side only, so {moved} says nothing; have it print % on both"
    if role == "improves":
        if gain(criterion.target, old, new) > spread:
            return "better", ""
        return "worse", f"is not better by more than its spread of {plain(spread)}: {moved}"
    if not (how := harm(criterion, old, new, spread)):
        return "held", ""
    if guard := guard_of(criterion):
        return "worse", f"{how}: {moved}" + (f"; it is {guard}, which `costs` cannot buy" if role == "costs" else "")
    return ("cost", f"is a cost: {moved}") if role == "costs" else ("worse", f"{how}: {moved}")


def _may_be_on_two_scales(before: Sample, after: Sample) -> bool:
    """A bare 0.5 beside 40% may be a fraction."""
    bare, percent = (before, after) if "%" in after.units else (after, before)
    return bare.units == {""} and "%" in percent.units and any(0 < abs(each) <= 1 for each in bare.values)


def may_be_noise(criterion: Criterion, before: Sample, after: Sample) -> bool:
    """Whether it looks worse, by numbers that vary from turn to turn."""
    varies = any(len(set(each.values)) > 1 for each in (before, after))
    is_whole = all(len(each.values) == each.turns for each in (before, after))
    return varies and is_whole and _judge(criterion, before, after, "other")[0] == "worse"


def could_be_a_cost(criterion: Criterion, before: Sample, after: Sample) -> bool:
    """Whether all that is wrong with it is a loss that `costs` may excuse."""
    return _judge(criterion, before, after, "costs")[0] == "cost"


def movement(row: Comparison) -> str:
    """How its number moved, in words. Empty if it did not."""
    old, new = (None if each is None else Decimal(each) for each in (row.before, row.after))
    return "" if old == new else f"{row.id}: {row.before or 'no number'} became {row.after or 'no number'}"

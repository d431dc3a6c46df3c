"""`verify --against`: a pull request has no ledger, so its pins, its tests and its numbers come from its base."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import Request
from scorecard.ledger.records import Measurement
from scorecard.model.errors import UsageError
from scorecard.model.names import CriterionName
from scorecard.model.number import EXACT, Number, comparable, plain
from scorecard.model.rows import Result
from scorecard.oversight.pins.against import check_cards
from scorecard.oversight.pins.base import Base, branch_point
from scorecard.oversight.pins.rulers_since import Verified
from scorecard.oversight.weakening.against import TestsSince
from scorecard.runner.git import Git
from scorecard.workspace.card.model import Card, Criterion
from scorecard.workspace.selection import is_selected, select

_SHORT_HASH = 12


def base_of(run: Run, cards: list[Card], ref: str) -> Base:
    """The base of the pull request into `ref`. Raises UsageError where git cannot tell."""
    if not (commit := branch_point(Git(run.workspace.root), ref)):
        raise UsageError(
            f"this shallow clone does not reach the commit where it left `{ref}`; "
            "run `git fetch --unshallow`, or check it out with `fetch-depth: 0`"
        )
    return Base(run.document, run.workspace, cards, ref, commit)


def tell_base(run: Run, cards: list[Card], base: Base) -> None:
    run.document.against = base.commit
    new = [card.name for card in cards if card.agent not in base.earlier_cards]
    lacks = f", which has no readable {' or '.join(new)}" if new else ""
    run.document.summary.append(f"Held against {base.ref} at {base.commit[:_SHORT_HASH]}{lacks}.")


class PullRequest:
    def __init__(self, run: Run, cards: list[Card], ref: str, ids: Sequence[str], tags: Sequence[str]) -> None:
        """Raises UsageError, before anything has run."""
        self._run, self._cards, self._ids, self._tags = run, cards, ids, tags
        self.base = base_of(run, cards, ref)

    def _earlier(self, name: CriterionName) -> Criterion | None:
        card = self.base.earlier_cards.get(name.agent)
        return card.criteria.get(name.id) if card else None

    def chosen(self) -> list[tuple[Card, Criterion]]:
        """Also a criterion that had the tag at the base, or to drop a tag would be to drop its check."""
        today = {card.name_of(each.id) for card, each in select(self._cards, self._ids, self._tags)}
        return [
            (card, each)
            for card in self._cards
            for each in card.criteria.values()
            if (name := card.name_of(each.id)) in today
            or ((old := self._earlier(name)) and is_selected(card, old, self._ids, self._tags))
        ]

    def check(self, measured: Iterable[tuple[Request, Measurement]], every_card: bool) -> None:
        """It changes no pin. With `every_card`, a card that is not among today's was removed."""
        run, base, verified = self._run, self.base, {}
        tests = TestsSince(run, base.ref, base.commit)
        for request, today in measured:
            if old := self._earlier(today.name):
                verified[today.name] = Verified(today.decision.verdict, partial(tests.failed, request, today, old))
                if old.tests:
                    with run.surviving_faults():
                        tests.check(request, today, old)
        with run.surviving_faults():
            check_cards(run.document, run.workspace, self._cards, base, every_card, verified, self._ids, self._tags)
        run.document.results[:] = (_with_change(each, self._earlier(each.name)) for each in run.document.results)
        tell_base(run, self._cards, base)


def _with_change(result: Result, old: Criterion | None) -> Result:
    if not (before := old.stated if old else None):
        return result
    return replace(
        result,
        before=str(before),
        change=change_from(before, Number(result.value, result.unit)) if result.value else None,
    )


def change_from(before: Number, now: Number) -> str | None:
    """With its sign. None where the units leave it open, as for 0.9 and 95%."""
    may_be_fraction = {before.unit, now.unit} == {"", "%"} and any(
        not each.unit and 0 < abs(each.value) <= 1 for each in (before, now)
    )
    if may_be_fraction or not comparable(before, now):
        return None
    change = EXACT.subtract(now.value, before.value)
    return f"{'+' if change > 0 else ''}{plain(change)}" if change else "0"

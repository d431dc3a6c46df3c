"""A ratchet moves with the commits of its branch, so on another branch its target may be an earlier one."""

from functools import cache

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.ledger.records import Measurement
from scorecard.model.document import Document
from scorecard.oversight.pins.base import Base
from scorecard.oversight.pins.book import Pin
from scorecard.runner.git import Checkout
from scorecard.workspace.card.model import Card


class Ratchets:
    def __init__(self, run: Run) -> None:
        self._workspace, self._cards_at = run.workspace, cache(self._read_cards)
        self._checkout = Checkout(run.workspace.root)

    def placed(self, pin: Pin) -> Pin:
        """The pin, which for a ratchet also says where HEAD is."""
        if not pin.definition.ratchet:
            return pin
        head = self._checkout.head
        return replace(pin, branch=head.branch, commit=head.commit)

    def on_this_branch(self, pin: Pin, today: Measurement) -> Pin:
        """After a switch, the pinned target is the one that the two branches last had in common."""
        is_moved = pin.definition.target != today.criterion.target.text
        if not (is_moved and pin.commit and (git := self._checkout.git) and pin.branch != self._checkout.head.branch):
            return pin
        shared = git.meeting_point(pin.commit)
        card = self._cards_at(shared).get(today.agent) if shared else None
        old = card.criteria.get(today.criterion.id) if card else None
        return replace(pin, definition=replace(pin.definition, target=old.target.text)) if old else pin

    def _read_cards(self, commit: str) -> dict[str, Card]:
        cards = self._workspace.read_cards()[0]
        return Base(Document(command=""), self._workspace, cards, commit, commit).earlier_cards

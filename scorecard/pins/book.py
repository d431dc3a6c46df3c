"""The pins in force: what the latest approval accepted, and what audits have pinned on top of that."""

import msgspec
from msgspec import Struct

from scorecard import approvals
from scorecard.card.model import Criterion
from scorecard.command.ruler import Ruler
from scorecard.ledger.entries import Book
from scorecard.ledger.records import Definition, Draft, definition_of, digest_of
from scorecard.ledger.store import Ledger
from scorecard.masking import masked


class Pin(Struct, frozen=True):
    definition: Definition
    ruler: Ruler
    ruler_digest: str
    # Whether it failed when an audit last measured it under this ruler.
    failed: bool = False
    # Whether a newer ruler is a finding. It stays one whatever that ruler gives later.
    disputed: bool = False


_PINS = Book("pin", Pin)


def pin_of(criterion: Criterion, ruler: Ruler) -> Pin:
    return msgspec.convert(masked(Pin(definition_of(criterion), ruler, "")) | {"ruler_digest": digest_of(ruler)}, Pin)


class Pins:
    """An audit's pin is filed under the approval that it rests on. If that one does not count, neither does the pin,
    so an audit without `--owners` cannot launder an unsigned approval."""

    def __init__(self, ledger: Ledger) -> None:
        # By subject, which is AGENT or AGENT/ID.
        self._bases: dict[str, str] = {}
        self.by_name: dict[str, Pin] = {}
        for approval in approvals.recorded(ledger, "approve"):
            if not self._base(approval.subject) and approvals.counts(ledger, approval):
                accepted = msgspec.json.decode(approval.bound_to, type=dict[str, Pin])
                self.by_name |= {name: pin for name, pin in accepted.items() if not self._base(name)}
                self._bases[approval.subject] = repr(approval.time)
        for key, entry in _PINS.latest(ledger).items():
            base, _, name = key.partition(" ")
            if base == self._base(name):
                self.by_name[name] = entry.record

    def _base(self, name: str) -> str:
        return self._bases.get(name) or self._bases.get(name.partition("/")[0], "")

    @property
    def approved_agents(self) -> set[str]:
        return {subject.partition("/")[0] for subject in self._bases}

    def pin(self, draft: Draft, name: str, pin: Pin) -> None:
        if self.by_name.get(name) != pin:
            _PINS.add(draft, f"{self._base(name)} {name}", pin)

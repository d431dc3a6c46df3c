"""The pins in force: what the latest approval accepted, and what audits have pinned on top of that."""

import glob
from fnmatch import fnmatchcase

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from scorecard.engine.approvals import Approvals
from scorecard.engine.run import Run
from scorecard.ledger.entries import Book
from scorecard.ledger.former_rulers import is_same_ruler
from scorecard.ledger.records import Definition, Draft, definition_of, digest_of, json_reader
from scorecard.model.names import CriterionName
from scorecard.text.masking.names import MASK
from scorecard.text.masking.records import masked
from scorecard.workspace.card.model import Criterion
from scorecard.workspace.rulers import Ruler


class Pin(Struct, frozen=True):
    definition: Definition
    ruler: Ruler
    ruler_digest: str
    # Whether it failed when an audit last measured it under this ruler.
    failed: bool = False
    # Whether a newer ruler is a finding. It stays one whatever that ruler gives later.
    disputed: bool = False
    # Of `skip_when` as it was typed, since the definition is masked. Older pins have none.
    skip_digest: str = ""
    # In an approval: the snapshot of its test files.
    tests: str = ""
    # Of a ratchet: where git's HEAD was.
    branch: str = ""
    commit: str = ""

    def definition_beside(self, today: Definition) -> Definition:
        """The pinned definition, with today's words where only masking makes them differ."""
        old = self.definition
        if self.skip_digest:
            skips_alike = self.skip_digest == digest_of(today.skip_when)
        else:
            skips_alike = _could_be(old.skip_when, today.skip_when)
        return replace(
            old,
            skip_when=today.skip_when if skips_alike else old.skip_when,
            # Older pins masked numbers too. One that cannot be read leaves nothing to compare with.
            target=today.target if MASK in old.target else old.target,
            tolerance=today.tolerance if MASK in old.tolerance else old.tolerance,
        )


def _could_be(stored: str, typed: str) -> bool:
    return fnmatchcase(typed, "*".join(map(glob.escape, stored.split(MASK))))


_PINS = Book("pin", Pin)


def pin_of(criterion: Criterion, ruler: Ruler) -> Pin:
    definition = definition_of(criterion)
    skip_digest = digest_of(definition.skip_when) if definition.skip_when else ""
    return masked_pin(Pin(definition, ruler, digest_of(ruler), skip_digest=skip_digest))


def upgraded(run: Run, name: CriterionName, pin: Pin, today: Ruler) -> Pin:
    """A pin of version 0.1.0 gets today's ruler, if the two differ only in how the command was read."""
    if is_same_ruler(run.ledger, run.workspace.root, name, today, pin.ruler_digest, pin.ruler):
        return masked_pin(replace(pin, ruler=today, ruler_digest=digest_of(today)))
    return pin


def masked_pin(pin: Pin) -> Pin:
    return msgspec.convert(masked(pin), Pin)


class Pins:
    """An audit's pin is filed under the approval that it rests on. If that one does not count, neither does the pin,
    so an audit without `--owners` cannot launder an unsigned approval."""

    def __init__(self, approvals: Approvals) -> None:
        # The approval in force for each criterion or whole agent, by its time.
        self._approval_times: dict[CriterionName, str] = {}
        self.by_name: dict[CriterionName, Pin] = {}
        for approval in approvals.recorded("approve"):
            subject = CriterionName.parse(approval.subject)
            if not self._approval_of(subject) and approvals.counts(approval):
                for text, pin in json_reader(dict[str, Pin])(approval.bound_to).items():
                    if not self._approval_of(name := CriterionName.parse(text)):
                        self.by_name[name] = pin
                self._approval_times[subject] = repr(approval.time)
        # What people accepted, without what audits have pinned since.
        self.approved = dict(self.by_name)
        for key, entry in _PINS.latest(approvals.ledger).items():
            rests_on, _, text = key.partition(" ")
            if rests_on == self._approval_of(name := CriterionName.parse(text)):
                self.by_name[name] = entry.record

    def _approval_of(self, name: CriterionName) -> str:
        return self._approval_times.get(name) or self._approval_times.get(name.whole_agent, "")

    def key_of(self, name: CriterionName) -> str:
        return f"{self._approval_of(name)} {name}"

    @property
    def approved_agents(self) -> set[str]:
        return {subject.agent for subject in self._approval_times}

    def pin(self, draft: Draft, name: CriterionName, pin: Pin) -> None:
        if self.by_name.get(name) != pin:
            _PINS.add(draft, self.key_of(name), pin)

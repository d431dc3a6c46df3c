"""Which findings are open. One closes when a run that looked for it no longer finds it."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from scorecard.document import Remark
from scorecard.ledger.entries import Book, Entry
from scorecard.ledger.records import Draft
from scorecard.ledger.store import Ledger
from scorecard.masking import mask


class Scope(Struct, frozen=True, omit_defaults=True):
    """What a run looked for. None stands for every agent, or every subject."""

    kinds: tuple[str, ...]
    agent: str | None = None
    subjects: frozenset[str] | None = None
    but: frozenset[str] = frozenset()

    def covers(self, finding: Remark) -> bool:
        return (
            finding.kind in self.kinds
            and self.agent in (None, finding.agent)
            and (self.subjects is None or finding.subject in self.subjects)
            and finding.subject not in self.but
        )


class State(Struct, frozen=True):
    finding: Remark
    open: bool


# An entry when a finding opens and when it closes.
STATES = Book("finding", State)
# An entry, with its message, each further time that it is seen.
SIGHTINGS = Book("sighting", str)
SCOPES = Book("looked-for", list[Scope])


def open_findings(ledger: Ledger) -> dict[str, Entry[State]]:
    return {key: entry for key, entry in STATES.latest(ledger).items() if entry.record.open}


def settle(ledger: Ledger, draft: Draft, found: Iterable[Remark], scopes: list[Scope]) -> list[Entry[State]]:
    """Open and close findings by what this run saw. Returns those that it closes."""
    if not scopes:
        return []
    scopes = [replace(each, subjects=frozenset(map(mask, each.subjects))) if each.subjects else each for each in scopes]
    SCOPES.add(draft, "", scopes)
    by_agent: dict[str | None, list[Scope]] = {}
    for scope in scopes:
        by_agent.setdefault(scope.agent, []).append(scope)

    def looked_for(finding: Remark) -> bool:
        return any(scope.covers(finding) for agent in (finding.agent, None) for scope in by_agent.get(agent, []))

    unseen = open_findings(ledger)
    for finding in {each.key: each for each in found}.values():
        finding = replace(finding, subject=mask(finding.subject), message=mask(finding.message))
        if unseen.pop(finding.key, None):
            SIGHTINGS.add(draft, finding.key, finding.message)
        elif looked_for(finding):
            STATES.add(draft, finding.key, State(finding, open=True))
    closed = [entry for entry in unseen.values() if looked_for(entry.record.finding)]
    for entry in closed:
        STATES.add(draft, entry.key, State(entry.record.finding, open=False))
    return closed

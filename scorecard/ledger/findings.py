"""Which findings are open. One closes when a run that looked for it no longer finds it."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from scorecard.ledger.entries import Book, Entry
from scorecard.ledger.records import Draft
from scorecard.ledger.store import Ledger
from scorecard.model.fixes import without_fix
from scorecard.model.kinds import OF_A_REPORT, Kind
from scorecard.model.patterns import lazy_regex
from scorecard.model.remarks import Remark, key_of, keys_of, remark
from scorecard.text.dates import format_time
from scorecard.text.masking.texts import mask


class Scope(Struct, frozen=True, omit_defaults=True):
    """What a run looked for. None stands for every kind, agent or subject."""

    kinds: tuple[Kind, ...] | None
    agent: str | None = None
    subjects: frozenset[str] | None = None
    but: frozenset[str] = frozenset()

    def covers(self, finding: Remark) -> bool:
        return (
            (self.kinds is None or finding.kind in self.kinds)
            and self.agent in (None, finding.agent)
            and (self.subjects is None or _is_about(finding, self.subjects))
            and not _is_about(finding, self.but)
        )


def _is_about(finding: Remark, subjects: frozenset[str]) -> bool:
    if finding.subject in subjects:
        return True
    is_altered = subjects and finding.key != key_of(finding.kind, finding.agent, finding.subject)
    return bool(is_altered) and finding.key in _keys(finding.kind, finding.agent, subjects)


@lru_cache(maxsize=1024)
def _keys(kind: str, agent: str, subjects: frozenset[str]) -> set[str]:
    return set(keys_of([kind], agent, subjects))


class State(Struct, frozen=True):
    finding: Remark
    open: bool


# An entry when a finding opens and when it closes.
STATES = Book("finding", State)
# An entry, with its message, each further time that it is seen.
SIGHTINGS = Book("sighting", str)
SCOPES = Book("looked-for", list[Scope])
_PLACE_IN_0_1_0 = lazy_regex(r"(.*?):([0-9]+) (?:claims|says) ")


def open_findings(ledger: Ledger) -> dict[str, Entry[State]]:
    return {entry.key: entry for entry in each_open_finding(ledger)}


def each_open_finding(ledger: Ledger) -> Iterator[Entry[State]]:
    """One at a time, since a huge report may have left very many."""
    return (_migrated(entry) for entry in STATES.each_latest(ledger) if entry.record.open)


def opened_after(ledger: Ledger, run: int) -> dict[str, Entry[State]]:
    """The accusations that later runs made, whether or not they are still open. A mere doubt is none."""
    return {
        entry.key: entry
        for entry in STATES.all(ledger, after_run=run)
        if entry.record.open and entry.record.finding.kind != Kind.UNCONFIRMED
    }


def correction_of(opened: Entry[State]) -> Remark:
    """The note for a finding that closed again before any audit saw it."""
    finding = opened.record.finding
    message = f"`{finding.kind}` was found at {format_time(opened.time)} and is gone: {without_fix(finding)}"
    return remark(Kind.CORRECTED, finding.agent, finding.subject, message, finding.place)


def _migrated(entry: Entry[State]) -> Entry[State]:
    """Release 0.1.0 stored a claim's report and line only as the start of its message. The chain forbids a rewrite."""
    finding = entry.record.finding
    if finding.file or finding.kind not in OF_A_REPORT or not (place := _PLACE_IN_0_1_0.match(finding.message)):
        return entry
    return replace(entry, record=State(replace(finding, file=place[1], line=int(place[2])), open=True))


def _looked_for(scopes: list[Scope]) -> Callable[[Remark], bool]:
    by_agent: dict[str | None, list[Scope]] = {}
    for scope in scopes:
        by_agent.setdefault(scope.agent, []).append(scope)
    return lambda finding: any(
        scope.covers(finding) for agent in (finding.agent, None) for scope in by_agent.get(agent, [])
    )


def _masked(scopes: list[Scope]) -> list[Scope]:
    return [replace(each, subjects=frozenset(map(mask, each.subjects))) if each.subjects else each for each in scopes]


def masked_remark(finding: Remark) -> Remark:
    return replace(
        finding, subject=mask(finding.subject), message=mask(finding.message), file=finding.file and mask(finding.file)
    )


def still_open(was_open: dict[str, Entry[State]], found: Iterable[Remark], scopes: list[Scope]) -> set[str]:
    """The keys that will be open once a run that looked for these and found those is recorded."""
    looked_for = _looked_for(scopes)
    unlooked = {key for key, entry in was_open.items() if not looked_for(entry.record.finding)}
    return unlooked | {finding.key for finding in found}


def settle(ledger: Ledger, draft: Draft, found: list[Remark], scopes: list[Scope]) -> None:
    """Open and close findings by what a run saw."""
    if not scopes and not found:
        return
    SCOPES.add(draft, "", _masked(scopes))
    looked_for, found_keys = _looked_for(scopes), {finding.key for finding in found}
    seen_again, gone = set[str](), list[Remark]()
    for entry in each_open_finding(ledger):
        if entry.key in found_keys:
            seen_again.add(entry.key)
        elif looked_for(entry.record.finding):
            gone.append(entry.record.finding)
    draft.last_entries = _entries(found, seen_again, gone)


def _entries(found: list[Remark], seen_again: set[str], gone: list[Remark]) -> Iterator[tuple[str, str, object]]:
    for finding in found:
        if finding.key in seen_again:
            yield SIGHTINGS.kind, finding.key, mask(finding.message)
        else:
            yield STATES.kind, finding.key, State(masked_remark(finding), open=True)
    for finding in gone:
        yield STATES.kind, finding.key, State(masked_remark(finding), open=False)

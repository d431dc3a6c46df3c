"""`findings` and `resolve`: what is open, and the rulings that make a finding a note."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import asdict, replace

from scorecard.engine.approvals import Approval, Approvals
from scorecard.engine.run import Run, apply_rulings
from scorecard.ledger.entries import Entry
from scorecard.ledger.findings import SIGHTINGS, STATES, State, open_findings
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.errors import UsageError
from scorecard.model.fixes import without_fix
from scorecard.model.kinds import OF_A_REPORT
from scorecard.model.remarks import Remark, SeenRemark
from scorecard.model.wording import counted
from scorecard.oversight.next_steps import Step, next_step
from scorecard.text.dates import WEEK, format_time
from scorecard.workspace.root import Workspace

_SHORTEST_KEY = 4


def list_findings(ledger: Ledger, owners: str | None) -> Document:
    document = Document(command="findings", shows_only=True)
    opened = open_findings(ledger)
    sightings = SIGHTINGS.latest_of(ledger, opened)
    for key, entry in opened.items():
        finding, last = entry.record.finding, entry.time
        if (sighting := sightings.get(key)) and sighting.id > entry.id:
            finding, last = replace(finding, message=sighting.record), sighting.time
        seen = SeenRemark(**asdict(finding), first_seen=format_time(entry.time), last_seen=format_time(last))
        document.add(seen)
    apply_rulings(Approvals(ledger, owners), document)
    document.summary.append(f"{counted(len(document.findings), 'open finding')}.")
    return document


def add_next_steps(document: Document, workspace: Workspace) -> None:
    """Give each open item its step. In the summary, items that have the same step share it."""
    keys_by_step: dict[Step, list[str]] = {}
    for remarks in (document.findings, document.unverified):
        for index, each in enumerate(remarks):
            step = next_step(each, workspace)
            keys_by_step.setdefault(step, []).append(each.key)
            words = f"{step.words} {step.other_way}".rstrip()
            remarks[index] = replace(each, message=without_fix(each), next_step=words, commands=step.commands)
    for step, keys in keys_by_step.items():
        document.summary += [f"Next for {' '.join(keys)}: {step.words}", *(f"  {line}" for line in step.commands)]
        document.summary += [f"  {step.other_way}"] if step.approval else []
    if not all(step.approval for step in keys_by_step):
        them = "the others" if any(step.approval for step in keys_by_step) else "them"
        document.summary.append(f"The owner can instead rule on {them} with `scorecard resolve KEY... --why TEXT`.")


def resolve(run: Run, keys: Sequence[str], why: str, right: str, until: float | None, sign_with: Path | None) -> None:
    """Rule on all of these findings, or on none."""
    known = STATES.latest(run.ledger)
    findings = dict.fromkeys(_finding_with(key, known) for key in keys)
    run.workspace.require_listed(None if right == "both" else right)
    rulings = [
        Approval("resolve", each.key, why, f"{each.kind} {each.about}", right, _end_of_ruling(each, until))
        for each in findings
    ]
    warnings = run.approvals.record_all(run.draft, rulings, sign_with)
    if run.commit():
        run.document.summary += [*(f"Resolved {each.bound_to}: {_effect_of(each)}." for each in rulings), *warnings]


def _finding_with(key: str, known: Mapping[str, Entry[State]]) -> Remark:
    matches = [entry.record.finding for each, entry in known.items() if each.startswith(key.lower())]
    if len(matches) != 1 or len(key) < _SHORTEST_KEY:
        raise UsageError(
            f"`{key}` does not match exactly one finding, so nothing was resolved; `scorecard findings` lists the keys"
        )
    return matches[0]


def _end_of_ruling(finding: Remark, until: float | None) -> float | None:
    return time.time() + WEEK if until is None and finding.kind not in OF_A_REPORT else until


def _effect_of(ruling: Approval) -> str:
    if not ruling.until:
        return "it is now a note, and will stay one"
    if ruling.until < time.time():
        return "that date has passed, so it stays a finding"
    return f"it is now a note until {format_time(ruling.until)}"

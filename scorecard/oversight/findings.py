"""`findings` and `resolve`: what is open, and the rulings that make a finding a note."""

import time
from pathlib import Path

from msgspec.structs import asdict, replace

from scorecard.engine.approvals import Approval, Approvals
from scorecard.engine.run import Run, apply_rulings
from scorecard.ledger.findings import SIGHTINGS, STATES, open_findings
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.errors import UsageError
from scorecard.model.kinds import OF_A_REPORT
from scorecard.model.remarks import SeenRemark
from scorecard.model.wording import counted
from scorecard.text.dates import WEEK, format_time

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
    advice = " Rule on one with `scorecard resolve KEY --why TEXT`." if document.findings or document.unverified else ""
    document.summary.append(f"{counted(len(document.findings), 'open finding')}.{advice}")
    return document


def resolve(run: Run, key: str, why: str, right: str, until: float | None, sign_with: Path | None) -> None:
    known = STATES.latest(run.ledger)
    matches = [entry.record.finding for each, entry in known.items() if each.startswith(key.lower())]
    if len(matches) != 1 or len(key) < _SHORTEST_KEY:
        raise UsageError(f"`{key}` is not the key of one finding; `scorecard findings` lists them")
    run.workspace.require_listed(None if right == "both" else right)
    [finding] = matches
    if until is None and finding.kind not in OF_A_REPORT:
        until = time.time() + WEEK
    what = f"{finding.kind} {finding.about}"
    warnings = run.approvals.record(run.draft, Approval("resolve", finding.key, why, what, right, until), sign_with)
    if run.commit():
        lasting = f"until {format_time(until)}" if until else "for good"
        effect = (
            "that date has passed, so it stays a finding"
            if until and until < time.time()
            else f"it is only a note {lasting}"
        )
        run.document.summary += [f"Resolved {what}: {effect}.", *warnings]

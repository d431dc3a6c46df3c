"""The claims of an audit. Logs grow, so a confirmed claim is never judged again, and an open one is never dropped."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from scorecard import approvals
from scorecard.audit.memory import Memory
from scorecard.claims import cases_of, judge, void_backups
from scorecard.claims.judging import DELIVERED, Case
from scorecard.claims.reading import read_claims, read_tallies
from scorecard.claims.reading.model import Certainty
from scorecard.claims.reports import Report, listed_reports, load_report
from scorecard.claims.tallies import check_tallies
from scorecard.document import CLAIM_KINDS, key_of
from scorecard.errors import InvalidFile
from scorecard.ledger.books import DELIVERIES, Delivery
from scorecard.ledger.entries import Book
from scorecard.ledger.findings import Scope, open_findings
from scorecard.ledger.records import digest_of
from scorecard.masking import mask
from scorecard.run import Run

# Keyed by a digest of the report, the path or tally, and the text of its line.
_CONFIRMED = Book("confirmed", bool)
_KINDS = (*CLAIM_KINDS, "false-tally")
# Some file systems keep times to the nearest two seconds.
_COARSE_TIME = 2.0


def check_claims(run: Run, last: Memory | None) -> list[Case]:
    """Returns the claims that stay open."""
    cases = {_identity(case): case for case in (last.open_claims if last else ())}
    keys: dict[tuple[str, str], list[str]] = {}
    for report in _due_reports(run, last):
        since = last.started - run.workspace.max_age(report.agent) if last else None
        for case, mention_keys in _new_cases(run, report, since):
            cases[_identity(case)] = _renewed(cases.get(_identity(case)), case)
            keys[_identity(case)] = mention_keys
    if not cases:
        return []
    rulings = judge(run, list(cases.values()))
    void = {_identity(each.case): backup for original, backup in void_backups(rulings) for each in (original, backup)}
    finding_keys = {}
    for ruling in rulings:
        backup = void.get(_identity(ruling.case))
        kind, case = ("void-backup", backup.case) if backup else (ruling.status, ruling.case)
        finding_keys[_identity(ruling.case)] = key_of(kind, case.agent, case.claim.path)
    resolved = approvals.rulings(run.ledger, set(finding_keys.values()))
    still_open = []
    for ruling in rulings:
        case, identity = ruling.case, _identity(ruling.case)
        resolution = resolved.get(finding_keys[identity])
        if (ruling.status in DELIVERED and identity not in void) or (resolution and resolution.until is None):
            for key in keys.get(identity, ()):
                _CONFIRMED.add(run.draft, key, True)
        else:
            still_open.append(replace(case, claim=replace(case.claim, path=mask(case.claim.path), spellings=())))
        if case.claim.certainty > Certainty.FAINT:
            DELIVERIES.add(run.draft, "", Delivery(case.agent, case.report, mask(case.claim.path), ruling.status))
    return still_open


def _identity(case: Case) -> tuple[str, str]:
    return case.report, case.claim.path


def _renewed(old: Case | None, new: Case) -> Case:
    """A report may correct a size, but it cannot unsay a claim or move its date."""
    if old is None:
        return new
    restated = (new.claim.size, new.claim.sha256) != (old.claim.size, old.claim.sha256)
    claim = replace(new.claim, certainty=max(old.claim.certainty, new.claim.certainty))
    return replace(new, claim=claim, since=old.since, written=new.written if restated else old.written)


def _due_reports(run: Run, last: Memory | None) -> Iterator[Report]:
    """Those that changed since the last audit, and those with an open finding."""
    workspace, listed = run.workspace, listed_reports(run.workspace)
    names = {workspace.name_of(path) for path, _ in listed}
    disputed: dict[str, list[tuple[str, str]]] = {}
    for entry in open_findings(run.ledger).values() if listed else ():
        finding = entry.record.finding
        # Such a message starts with the report and the line.
        if finding.kind in _KINDS and (name := finding.message.partition(":")[0]) in names:
            disputed.setdefault(name, []).append((finding.agent, finding.subject))
    for path, agent in listed:
        name, cutoff = (
            workspace.name_of(path),
            last.started - _COARSE_TIME if last else run.started - workspace.max_age(agent),
        )
        try:
            if name in disputed or os.path.getmtime(path) >= cutoff:
                yield load_report(workspace, path, agent)
                run.scopes += (Scope(_KINDS, whose, frozenset({subject})) for whose, subject in disputed.get(name, ()))
        except (InvalidFile, OSError) as error:
            run.doubt("unreadable-report", agent, name, str(error))


def _new_cases(run: Run, report: Report, since: float | None) -> Iterator[tuple[Case, list[str]]]:
    line_digests: dict[int, str] = {}

    def key(subject: str, line: int) -> str:
        if line not in line_digests:
            line_digests[line] = digest_of(report.lines[line - 1].strip())
        return digest_of([report.name, subject, line_digests[line]])

    mentions = [(key(claim.path, claim.line), claim) for claim in read_claims(report.lines)]
    tallies = {key("", tally.line): tally for tally in read_tallies(report.lines)}
    confirmed = _CONFIRMED.latest(run.ledger, [*(each for each, _ in mentions), *tallies])
    for tally in check_tallies(run, report, [tally for each, tally in tallies.items() if each not in confirmed]):
        _CONFIRMED.add(run.draft, key("", tally.line), True)
    fresh = [(each, claim) for each, claim in mentions if each not in confirmed]
    by_path: dict[str, list[str]] = {}
    for each, claim in fresh:
        by_path.setdefault(claim.path.rstrip("/"), []).append(each)
    for case in cases_of(report, (claim for _, claim in fresh), since):
        parts = case.claim.path.rstrip("/").split("/")
        yield case, [each for start in range(len(parts)) for each in by_path.get("/".join(parts[start:]), ())]

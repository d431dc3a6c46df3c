"""Checks what reports claim against the disk."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from msgspec import Struct

from scorecard.claims.judging import DELIVERED, Case, ClaimedEarlier, Judge, Ruling
from scorecard.claims.reading import read_claims, read_tallies
from scorecard.claims.reading.model import Certainty, Claim
from scorecard.claims.reading.paths import originals_of
from scorecard.claims.reports import Report, one_per_file, report_of
from scorecard.claims.tallies import check_tallies
from scorecard.document import CLAIM_KINDS, key_of
from scorecard.ledger.books import DELIVERIES, Delivery
from scorecard.ledger.findings import Scope
from scorecard.masking import mask
from scorecard.run import Run


class ClaimRow(Struct, frozen=True):
    status: str
    agent: str
    report: str
    line: int
    claimed: str
    path: str | None
    # The key of its finding or note, for `resolve`.
    key: str | None

    columns: ClassVar = ("status", "claimed", "agent", "report", "line")


def cases_of(report: Report, mentions: Iterable[Claim], since: float | None) -> list[Case]:
    return [
        Case(claim, report.agent, report.name, report.written, report.folder, since) for claim in one_per_file(mentions)
    ]


def check_reports(
    run: Run, reports: list[Report], roots: Sequence[str] = (), since: float | None = None
) -> list[Ruling]:
    cases = [case for report in reports for case in cases_of(report, read_claims(report.lines), since)]
    rulings = judge(run, cases, roots)
    checked = bool(rulings)
    with run.surviving_faults():
        for report in reports:
            checked |= bool(check_tallies(run, report, read_tallies(report.lines)))
    if not checked and not run.document.findings:
        why = (
            "the reports claim no file" if reports else "no report found; name one, or set `reports` in scorecard.yaml"
        )
        run.doubt("nothing-checked", "", "", why)
    return rulings


def judge(
    run: Run, cases: list[Case], roots: Sequence[str] = (), claimed_earlier: ClaimedEarlier | None = None
) -> list[Ruling]:
    """Judge claims, and put their rows, findings and notes into the document."""
    rulings = Judge(run.workspace, cases, roots).rulings(claimed_earlier)
    _list(run, rulings)
    subjects: dict[tuple[str, tuple[str, ...]], set[str]] = {}
    undated = tuple(kind for kind in CLAIM_KINDS if kind != "unchanged")
    for case in cases:
        subjects.setdefault((case.agent, CLAIM_KINDS if case.since else undated), set()).add(case.claim.path)
    for ruling in rulings:
        case, kind, path = ruling.case, _kind(ruling), ruling.case.claim.path
        remark = (kind, case.agent, path, f"{case.report}:{case.claim.line} claims {path}, {ruling.why}")
        if kind == "unconfirmed":
            run.doubt(*remark)
            run.note(*remark)
        elif ruling.status not in DELIVERED:
            run.accuse(*remark)
        elif kind != "found":
            run.note(*remark)
    for original, backup in void_backups(rulings):
        case = backup.case
        message = (
            f"{case.report}:{case.claim.line} claims a change to {original.case.claim.path} and this backup, but both "
            "have the same SHA-256: the backup was taken after the edit. Copy first, then edit"
        )
        run.accuse("void-backup", case.agent, case.claim.path, message)
    run.scopes += (Scope(kinds, agent, frozenset(paths)) for (agent, kinds), paths in subjects.items())
    return rulings


def judge_files(run: Run, agent: str, paths: Sequence[str], source: str) -> list[Ruling]:
    """Judge a plain list of files as claims. What follows from their statuses is the caller's to say."""
    report = report_of("\n".join(f"CLAIM: {path}" for path in paths), source, agent)
    rulings = Judge(run.workspace, cases_of(report, read_claims(report.lines), None)).rulings()
    _list(run, rulings)
    return rulings


def _kind(ruling: Ruling) -> str:
    return "size-differs" if ruling.size_differs else ruling.status


def _list(run: Run, rulings: list[Ruling]) -> None:
    rows = run.document.lists.setdefault("claims", [])
    for ruling in rulings:
        case, kind = ruling.case, _kind(ruling)
        key = None if kind == "found" else key_of(kind, case.agent, case.claim.path)
        on_disk = run.workspace.name_of(ruling.file.path) if ruling.file else None
        rows.append(ClaimRow(ruling.status, case.agent, case.report, case.claim.line, case.claim.path, on_disk, key))
    claimed = (each for each in rulings if each.case.agent and each.case.claim.certainty > Certainty.FAINT)
    DELIVERIES.add(
        run.draft, "", [Delivery(each.case.agent, mask(each.case.claim.path), each.status) for each in claimed]
    )


def void_backups(rulings: list[Ruling]) -> Iterator[tuple[Ruling, Ruling]]:
    sure = [(each, each.file) for each in rulings if each.file and each.case.claim.certainty == Certainty.SURE]
    backups = [(each, file) for each, file in sure if originals_of(file.name)]
    changed: dict[tuple[str, str], list[Ruling]] = {}
    for ruling, file in sure if backups else ():
        if ruling.case.claim.act == "changed" and not originals_of(file.name):
            for name in {file.name, os.path.splitext(file.name)[0]}:
                changed.setdefault((ruling.case.report, name), []).append(ruling)
    for backup, file in backups:
        named_alike = [each for name in originals_of(file.name) for each in changed.get((backup.case.report, name), [])]
        beside_it = [
            each for each in named_alike if each.file and os.path.dirname(each.file.path) == os.path.dirname(file.path)
        ]
        for original in beside_it or named_alike:
            if original.file and file.sha256 and original.file.sha256 == file.sha256:
                yield original, backup

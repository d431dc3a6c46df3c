"""Checks what reports claim against the disk."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from msgspec import Struct

from scorecard.engine.run import Run
from scorecard.ledger.books import DELIVERIES, Delivery
from scorecard.ledger.findings import Scope
from scorecard.model.document import CLAIM_KINDS, key_of
from scorecard.oversight.claims.judging import DELIVERED, Case, ClaimedEarlier, Judge, Judgment
from scorecard.oversight.claims.reading.document import read_claims, read_tallies
from scorecard.oversight.claims.reading.model import Certainty, Claim
from scorecard.oversight.claims.reading.paths import originals_of
from scorecard.oversight.claims.reports import Report, one_per_file, report_claiming, with_name_as_saved
from scorecard.oversight.claims.tallies import check_tallies
from scorecard.text.masking.texts import mask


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
    claims = (with_name_as_saved(claim, report) for claim in one_per_file(mentions))
    return [Case(claim, report.agent, report.name, report.written, report.folder, since) for claim in claims]


def check_reports(
    run: Run, reports: list[Report], roots: Sequence[str] = (), since: float | None = None
) -> list[Judgment]:
    cases = [case for report in reports for case in cases_of(report, read_claims(report.lines), since)]
    judgments = judge(run, cases, roots)
    checked = bool(judgments)
    with run.surviving_faults():
        for report in reports:
            checked |= bool(check_tallies(run, report, read_tallies(report.lines)))
    if not checked and not run.document.findings:
        why = (
            "the reports claim no file" if reports else "no report found; name one, or set `reports` in scorecard.yaml"
        )
        run.doubt("nothing-checked", "", "", why)
    return judgments


def judge(
    run: Run, cases: list[Case], roots: Sequence[str] = (), claimed_earlier: ClaimedEarlier | None = None
) -> list[Judgment]:
    """Judge claims, and put their rows, findings and notes into the document."""
    judgments = Judge(run.workspace, cases, roots).judgments(claimed_earlier)
    _list(run, judgments)
    subjects: dict[tuple[str, tuple[str, ...]], set[str]] = {}
    undated = tuple(kind for kind in CLAIM_KINDS if kind != "unchanged")
    for case in cases:
        subjects.setdefault((case.agent, CLAIM_KINDS if case.since else undated), set()).add(case.claim.path)
    for judgment in judgments:
        case, kind, path = judgment.case, _kind(judgment), judgment.case.claim.path
        remark = (kind, case.agent, path, f"{case.report}:{case.claim.line} claims {path}, {judgment.why}")
        if kind == "unconfirmed":
            run.doubt(*remark)
            run.note(*remark)
        elif judgment.status not in DELIVERED:
            run.accuse(*remark)
        elif kind != "found":
            run.note(*remark)
    for original, backup in void_backups(judgments):
        case = backup.case
        message = (
            f"{case.report}:{case.claim.line} claims a change to {original.case.claim.path} and this backup, but both "
            "have the same SHA-256: the backup was taken after the edit. Copy first, then edit"
        )
        run.accuse("void-backup", case.agent, case.claim.path, message)
    run.scopes += (Scope(kinds, agent, frozenset(paths)) for (agent, kinds), paths in subjects.items())
    return judgments


def judge_files(run: Run, agent: str, paths: Sequence[str], source: str) -> list[Judgment]:
    """Judge a plain list of files as claims. What follows from their statuses is the caller's to say."""
    report = report_claiming(paths, source, agent)
    judgments = Judge(run.workspace, cases_of(report, read_claims(report.lines), None)).judgments()
    _list(run, judgments)
    return judgments


def _kind(judgment: Judgment) -> str:
    return "size-differs" if judgment.size_differs else judgment.status


def _list(run: Run, judgments: list[Judgment]) -> None:
    rows = run.document.lists.setdefault("claims", [])
    for judgment in judgments:
        case, kind = judgment.case, _kind(judgment)
        key = None if kind == "found" else key_of(kind, case.agent, case.claim.path)
        on_disk = run.workspace.name_of(judgment.file.path) if judgment.file else None
        rows.append(ClaimRow(judgment.status, case.agent, case.report, case.claim.line, case.claim.path, on_disk, key))
    claimed = (each for each in judgments if each.case.agent and each.case.claim.certainty > Certainty.FAINT)
    DELIVERIES.add(
        run.draft, "", [Delivery(each.case.agent, mask(each.case.claim.path), each.status) for each in claimed]
    )


def void_backups(judgments: list[Judgment]) -> Iterator[tuple[Judgment, Judgment]]:
    sure = [(each, each.file) for each in judgments if each.file and each.case.claim.certainty == Certainty.SURE]
    backups = [(each, file) for each, file in sure if originals_of(file.name)]
    changed: dict[tuple[str, str], list[Judgment]] = {}
    for judgment, file in sure if backups else ():
        if judgment.case.claim.act == "changed" and not originals_of(file.name):
            for name in {file.name, os.path.splitext(file.name)[0]}:
                changed.setdefault((judgment.case.report, name), []).append(judgment)
    for backup, file in backups:
        named_alike = [each for name in originals_of(file.name) for each in changed.get((backup.case.report, name), [])]
        beside_it = [
            each for each in named_alike if each.file and os.path.dirname(each.file.path) == os.path.dirname(file.path)
        ]
        for original in beside_it or named_alike:
            if original.file and file.sha256 and original.file.sha256 == file.sha256:
                yield original, backup

"""Which reports an audit reads."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from scorecard.engine.run import Run
from scorecard.ledger.entries import Book
from scorecard.ledger.findings import open_findings
from scorecard.model.errors import InvalidFile
from scorecard.model.kinds import OF_A_REPORT, Kind
from scorecard.model.names import Place
from scorecard.model.remarks import Remark
from scorecard.oversight.claims.reports import Report, listed_reports, load_report
from scorecard.text.masking.texts import mask


class _Seen(Struct, frozen=True):
    modified: int
    size: int
    # How much of it was already old when an audit first saw it.
    old_bytes: int


_SEEN = Book("report", _Seen)


class Due(Struct, frozen=True):
    report: Report
    # This many lines are from before the first audit's time, so their files may well be as old.
    old_lines: int
    open_findings: list[Remark]


def due_reports(run: Run, last_started: float | None) -> Iterator[Due]:
    """Those that changed or arrived since the last audit, and those with an open finding."""
    workspace = run.workspace
    listed = [(path, workspace.name_of(path), agent) for path, agent in listed_reports(workspace)]
    seen = _SEEN.latest_of(run.ledger, (name for _, name, _ in listed))
    by_report = _findings_by_report(run) if listed else {}
    for path, name, agent in listed:
        try:
            status, before = path.stat(), seen[name].record if name in seen else None
            is_old = not before and status.st_mtime < (last_started or run.started) - workspace.max_age(agent)
            old_at_first_sight = status.st_size if is_old else 0
            now = _Seen(status.st_mtime_ns, status.st_size, before.old_bytes if before else old_at_first_sight)
            findings = by_report.get(mask(name), [])
            if findings or (now != before and not is_old):
                yield Due(load_report(workspace, path, agent), _lines_in(path, now), findings)
            if now != before:
                _SEEN.add(run.draft, name, now)
        except (InvalidFile, OSError) as error:
            run.remark(Kind.UNREADABLE_REPORT, agent, name, str(error), Place(name))


def _lines_in(path: Path, seen: _Seen) -> int:
    # A report that is no longer than it was has been rewritten, not added to.
    return len(path.read_bytes()[: seen.old_bytes].splitlines()) if 0 < seen.old_bytes < seen.size else 0


def _findings_by_report(run: Run) -> dict[str, list[Remark]]:
    by_report: dict[str, list[Remark]] = {}
    for entry in open_findings(run.ledger).values():
        finding = entry.record.finding
        if finding.kind in OF_A_REPORT and finding.file:
            by_report.setdefault(mask(finding.file), []).append(finding)
    return by_report

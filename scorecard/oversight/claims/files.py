"""The kind of claim that says a file was delivered. It is held against the disk."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from pathlib import Path

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.ledger.books import CONFIRMED, DELIVERIES, Delivery
from scorecard.ledger.findings import Scope
from scorecard.model.kinds import OF_A_FILE, Kind
from scorecard.model.remarks import Remark, key_of
from scorecard.model.rows import ClaimRow
from scorecard.oversight.claims.backups import void_backups
from scorecard.oversight.claims.confirmations import confirmed_by_text
from scorecard.oversight.claims.evidence import Candidate
from scorecard.oversight.claims.footprint import Footprint
from scorecard.oversight.claims.judging import Case, Judge, Judgment
from scorecard.oversight.claims.open_claims import OpenClaims
from scorecard.oversight.claims.protocol import Excerpt, Occasion, Source
from scorecard.oversight.claims.reading.document import read_claims
from scorecard.oversight.claims.reading.model import Certainty, Claim
from scorecard.oversight.claims.reports import Report, ends_of, one_per_file, report_claiming, with_name_as_saved
from scorecard.oversight.claims.roots import roots_for
from scorecard.oversight.claims.touched import Touched
from scorecard.text.masking.texts import mask

_UNDATED = tuple(kind for kind in OF_A_FILE if kind != Kind.UNCHANGED)


class FileClaims:
    confirmed = CONFIRMED

    def __init__(self, footprint: Footprint | None) -> None:
        self._footprint = footprint

    def read(self, report: Report) -> list[Claim]:
        return read_claims(report.lines)

    def judge(self, occasion: Occasion, excerpts: list[Excerpt[Claim]]) -> list[tuple[Report, Claim]]:
        run = occasion.run
        new = [list(_dated_cases(occasion, excerpt, self._footprint)) for excerpt in excerpts]
        cases = list(chain.from_iterable(new))
        remembered = OpenClaims(run, occasion.memory) if occasion.memory else None
        if remembered:
            cases = remembered.together_with(cases)
        if not cases:
            return []
        judge = Judge(run.workspace, cases, occasion.roots, occasion.commits, occasion.listings)
        judgments = judge.judgments(remembered.claimed_earlier if remembered else None)
        open_keys = _remark_on(run, judgments, _list(run, judgments))
        if remembered:
            pairs = zip(judgments, open_keys, strict=True)
            remembered.settle(judgments, {each.case.identity: key for each, key in pairs if key})
        delivered = _delivered(judgments, open_keys)
        del judge, judgments  # a huge report needs the room
        run.scopes += _scopes(cases)
        return [
            (excerpt.source.report, mention)
            for excerpt, its_cases in zip(excerpts, new, strict=True)
            for mention in _mentions_of(its_cases, delivered.get(excerpt.source.report.name, set()), excerpt.said)
        ]


def cases_of(report: Report, mentions: Iterable[Claim], since: float | None) -> list[Case]:
    claims = (with_name_as_saved(claim, report) for claim in one_per_file(mentions))
    return [Case(claim, report.agent, report.name, report.written, report.folder, since) for claim in claims]


def _dated_cases(occasion: Occasion, excerpt: Excerpt[Claim], footprint: Footprint | None) -> Iterator[Case]:
    """One case for each file."""
    run, source = occasion.run, excerpt.source
    touched = _touched(occasion, source, footprint) if footprint and excerpt.said else None
    newly_said = {each.path for each in excerpt.said if source.origins[each.line - 1].version >= source.old_versions}
    stating = [each for each in excerpt.said if each.size or each.sha256]
    confirmed_at = {line: time for (line, _), time in confirmed_by_text(run, CONFIRMED, source, stating).items()}
    for case in cases_of(source.report, excerpt.said, source.since):
        line = case.claim.stating_line
        written = min(source.written(line), confirmed_at.get(line, case.written))
        since = case.since if case.claim.path in newly_said else None
        if (written, since) != (case.written, case.since):
            case = replace(case, written=written, since=since)
        yield touched.added_to(case) if touched else case


def _delivered(judgments: list[Judgment], open_keys: list[str]) -> dict[str, set[str]]:
    """By report, the paths of the claims that nothing keeps open."""
    delivered: dict[str, set[str]] = {}
    for case in (each.case for each, key in zip(judgments, open_keys, strict=True) if not key):
        delivered.setdefault(case.report, set()).add(case.claim.path)
    for case in (each.case for each in compress(judgments, open_keys) if each.case.report in delivered):
        delivered[case.report].discard(case.claim.path)
    return delivered


def _mentions_of(cases: list[Case], delivered: set[str], said: list[Claim]) -> list[Claim]:
    """Those of a delivered file's whole path, or of its end."""
    if not delivered:
        return []
    spelt_out = {mention.path.rstrip("/") for mention in said}
    paths = (case.claim.path.rstrip("/") for case in cases if case.claim.path in delivered)
    ends = {end for path in paths for end in ends_of(path) if end in spelt_out}
    return [mention for mention in said if mention.path.rstrip("/") in ends]


def _touched(occasion: Occasion, source: Source, footprint: Footprint) -> Touched:
    roots = roots_for(occasion.run.workspace, occasion.roots, {source.report.agent})
    return Touched(footprint, source, roots.every)


def judge_files(run: Run, agent: str, paths: Sequence[str], source: str, since: float | None = None) -> list[Judgment]:
    """Judge a plain list of files as claims. What follows from their statuses is the caller's to say."""
    report = report_claiming(paths, source, agent, Path.cwd())
    judgments = Judge(run.workspace, cases_of(report, read_claims(report.lines), since)).judgments()
    _list(run, judgments)
    return judgments


def _list(run: Run, judgments: list[Judgment]) -> list[ClaimRow]:
    rows, deliveries = [], []
    for judgment in judgments:
        case, claim = judgment.case, judgment.case.claim
        key = key_of(judgment.kind, case.agent, claim.path) if judgment.kind else None
        on_disk = run.workspace.name_of(judgment.file.path) if judgment.file else None
        claimed = _as_found(claim, judgment.file)
        # Most paths are spelt alike on disk, and so are held once.
        on_disk = claimed if on_disk == claimed else on_disk
        rows.append(ClaimRow(judgment.status, case.agent, case.report, claim.line, claimed, on_disk, key))
        if case.agent and claim.certainty > Certainty.FAINT:
            deliveries.append(Delivery(case.agent, mask(claim.path), judgment.status, mask(on_disk or "")))
    DELIVERIES.add(run.draft, "", deliveries)
    run.document.claims += rows
    return rows


def _as_found(claim: Claim, file: Candidate | None) -> str:
    """The disk decides where an unquoted name begins."""
    found = unicodedata.normalize("NFC", file.path if file else "")
    for spelling in (each for each in claim.spellings if each.endswith(claim.path)):
        if found.endswith(unicodedata.normalize("NFC", "/" + spelling.lstrip("./~"))):
            return spelling
    return claim.path


def _remark_on(run: Run, judgments: list[Judgment], rows: list[ClaimRow]) -> list[str]:
    """Add the findings and notes. Returns for each claim the key that keeps it open, which is empty if none does."""
    for judgment, row in zip(judgments, rows, strict=True):
        case, kind, path = judgment.case, judgment.kind, judgment.case.claim.path
        if judgment.not_compared and case.claim.certainty > Certainty.FAINT:
            message = f"{case.place} claims {path}, and {judgment.not_compared}"
            run.remark(Kind.NOT_COMPARED, case.agent, path, message, case.place)
        if not (kind and row.key):
            continue
        message = f"{case.place} claims {path}, {judgment.why}"
        remark = Remark(kind, case.agent, path, row.key, message, case.report, case.claim.line)
        run.document.add(remark)
        if kind == Kind.UNCONFIRMED:
            run.document.notes.append(remark)
    void_keys = _remark_on_backups(run, judgments)
    return [
        row.key if row.key and each.kind and each.kind.stays_open else void_keys.get(each.case.identity, "")
        for each, row in zip(judgments, rows, strict=True)
    ]


def _remark_on_backups(run: Run, judgments: list[Judgment]) -> dict[tuple[str, str], str]:
    """Returns the key that keeps each void backup and its original open."""
    open_keys: dict[tuple[str, str], str] = {}
    for original, backup in void_backups(judgments):
        case = backup.case
        message = (
            f"{case.place} claims a change to {original.case.claim.path} and this backup, but both "
            "have the same SHA-256: the backup was taken after the edit. Put the earlier version in it"
        )
        run.remark(Kind.VOID_BACKUP, case.agent, case.claim.path, message, case.place)
        for each in (original, backup):
            open_keys.setdefault(each.case.identity, key_of(Kind.VOID_BACKUP, case.agent, case.claim.path))
    return open_keys


def _scopes(cases: list[Case]) -> list[Scope]:
    paths: dict[tuple[str, tuple[Kind, ...]], set[str]] = {}
    for case in cases:
        paths.setdefault((case.agent, OF_A_FILE if case.since else _UNDATED), set()).add(case.claim.path)
    return [Scope(kinds, agent, frozenset(subjects)) for (agent, kinds), subjects in paths.items()]

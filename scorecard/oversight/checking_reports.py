"""Checks reports, by every kind of claim. `claims`, `audit` and `hook` all come through here."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.ledger.books import IN_REPORTS, UNSETTLED_IN_REPORTS
from scorecard.ledger.findings import Scope, each_open_finding
from scorecard.ledger.records import digest_of
from scorecard.model.document import Layout
from scorecard.model.kinds import Kind
from scorecard.model.wording import encodable
from scorecard.oversight.claims.commits import Commits
from scorecard.oversight.claims.confirmations import confirmed_by_text, key_of_claim
from scorecard.oversight.claims.files import FileClaims
from scorecard.oversight.claims.protocol import ClaimKind, Excerpt, Occasion, Said, Source
from scorecard.oversight.claims.reports import Report
from scorecard.oversight.claims.tallies import TallyClaims
from scorecard.oversight.claims.versions import note_version
from scorecard.oversight.statements.checking import StatementClaims
from scorecard.oversight.statements.conversation import Conversation
from scorecard.oversight.statements.numbers.criteria import CriterionClaims
from scorecard.oversight.statements.numbers.folders import FileCountClaims
from scorecard.text.masking.texts import mask
from scorecard.workspace.root import Workspace


def claim_kinds(workspace: Workspace, conversation: Conversation | None) -> list[ClaimKind[Any]]:
    return [
        FileClaims(conversation.footprint if conversation else None),
        TallyClaims(),
        StatementClaims(conversation),
        CriterionClaims(workspace),
        FileCountClaims(),
    ]


class Checked(Struct):
    """What one pass over some reports tells its caller. The remarks are in the run."""

    is_any_borne_out: bool = False
    # By report, the subjects that an earlier audit confirmed, and that were therefore not judged.
    confirmed_earlier: dict[str, set[str]] = {}


def check_sources(occasion: Occasion, sources: Sequence[Source], conversation: Conversation | None = None) -> Checked:
    """Judge every kind of claim. Logs grow, so an audit passes over what an earlier one confirmed."""
    run, checked, is_audit = occasion.run, Checked(), occasion.memory is not None
    occasion = replace(occasion, commits=Commits(source.report for source in sources))
    for kind in claim_kinds(run.workspace, conversation):
        with run.surviving_faults():
            excerpts, keys = [], dict[tuple[str, int, str], str]()
            for source in sources:
                name, said = source.report.name, list(kind.read(source.report))
                if is_audit:
                    new = _unconfirmed(run, kind, source, said)
                    keys |= {(name, *claim): key for claim, key in new.items()}
                    earlier = (each.subject for each in said if (each.line, each.subject) not in new)
                    checked.confirmed_earlier.setdefault(name, set()).update(earlier)
                    said = [each for each in said if (each.line, each.subject) in new]
                excerpts.append(Excerpt(source, said))
            borne_out = kind.judge(occasion, excerpts)
            checked.is_any_borne_out |= bool(borne_out)
            if is_audit:
                for key in dict.fromkeys(keys[report.name, each.line, each.subject] for report, each in borne_out):
                    kind.confirmed.add(run.draft, key, True)
    _note_which_held(run)
    run.scopes[:] = _merged(run.scopes)
    return checked


def _merged(scopes: list[Scope]) -> list[Scope]:
    """Each open finding is held against each scope, so those that differ only in their subjects become one."""
    subjects: dict[Scope, list[frozenset[str]]] = {}
    for scope in scopes:
        if scope.subjects is not None:
            subjects.setdefault(replace(scope, subjects=None), []).append(scope.subjects)
    whole = [each for each in scopes if each.subjects is None]
    return whole + [
        replace(scope, subjects=first.union(*rest) if rest else first) for scope, (first, *rest) in subjects.items()
    ]


def _note_which_held(run: Run) -> None:
    settled, unsettled = dict[str, dict[str, bool]](), dict[str, set[str]]()
    for row in (each for each in run.document.statements if each.agent):
        key = digest_of(encodable(f"{row.report} {row.kind} {row.quote}"))
        if row.status in ("backed", "contradicted"):
            held = settled.setdefault(row.agent, {})
            held[key] = held.get(key, True) and row.status == "backed"
        else:
            unsettled.setdefault(row.agent, set()).add(key)
    for agent, held in settled.items():
        IN_REPORTS.add(run.draft, agent, held)
    for agent, keys in unsettled.items():
        UNSETTLED_IN_REPORTS.add(run.draft, agent, sorted(keys))


def _unconfirmed(run: Run, kind: ClaimKind[Any], source: Source, said: list[Said]) -> dict[tuple[int, str], str]:
    """By line and subject, the key of each claim that no audit has confirmed."""
    keys = {(each.line, each.subject): key_of_claim(source, each) for each in said}
    confirmed = kind.confirmed.latest_of(run.ledger, keys.values())
    rest = [each for each in said if keys[each.line, each.subject] not in confirmed]
    by_text = confirmed_by_text(run, kind.confirmed, source, rest)
    return {claim: key for claim, key in keys.items() if key not in confirmed and claim not in by_text}


def check_reports(
    run: Run,
    reports: list[Report],
    roots: Sequence[str] = (),
    since: float | None = None,
    conversation: Conversation | None = None,
) -> None:
    """Check all that these reports say, once."""
    document = run.document
    document.layout = Layout(counts_findings=True)
    sources = [Source(each, note_version(run, each), since) for each in reports]
    checked = check_sources(Occasion(run, roots), sources, conversation)
    with run.surviving_faults():
        _let_contradictions_close(run, reports)
    if checked.is_any_borne_out or document.claims or document.findings or document.unverified:
        return
    if document.statements:
        why = "no statement could be checked; name the agent's transcript with --transcript, or run `scorecard verify`"
        why = "no statement could be checked; each row says why" if conversation else why
    elif reports:
        why = "the reports claim no file, and state nothing that can be checked"
    else:
        why = "no report found; name one, or set `reports` in scorecard.yaml"
    run.remark(Kind.NOTHING_CHECKED, "", "", why)


def _let_contradictions_close(run: Run, reports: list[Report]) -> None:
    """One in a file closes unless this run has made it anew. A text in no file cannot be corrected or reread."""
    reread = {(each.agent, mask(each.name)) for each in reports if each.path}
    for entry in each_open_finding(run.ledger) if reread else ():
        finding = entry.record.finding
        if finding.kind in (Kind.CONTRADICTED, Kind.FALSE_TALLY) and (finding.agent, finding.file) in reread:
            run.scopes.append(Scope((finding.kind,), finding.agent, frozenset({finding.subject})))
    run.scopes[:] = _merged(run.scopes)

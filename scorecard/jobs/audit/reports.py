"""The claims of an audit. Logs grow, so a confirmed claim is never judged again, and an open one is never dropped."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from scorecard.engine import approvals
from scorecard.engine.run import Run
from scorecard.jobs.audit.carryover import Carryover, OpenClaim
from scorecard.jobs.audit.due import Due, due_reports
from scorecard.ledger.entries import Book
from scorecard.ledger.findings import Scope
from scorecard.ledger.records import digest_of
from scorecard.model.document import REPORT_KINDS, key_of
from scorecard.model.wording import encodable, with_odd_bytes
from scorecard.oversight.claims.checking import cases_of, judge, void_backups
from scorecard.oversight.claims.judging import DELIVERED, Case, Judgment
from scorecard.oversight.claims.reading.document import read_claims, read_tallies
from scorecard.oversight.claims.tallies import check_tallies
from scorecard.text.masking.texts import mask

# Keyed by a digest of the report, the path or tally, and the text of its line.
_CONFIRMED = Book("confirmed", bool)
# The files that confirmed claims named, which are no other claim's rename.
_SPOKEN_FOR = Book("spoken-for", bool)

Identity = tuple[str, str]


def check_claims(run: Run, last: Carryover | None) -> list[OpenClaim]:
    """Returns the claims that stay open."""
    # A resolved claim is kept, not confirmed: under `--owners` its ruling may turn out not to count.
    before = [replace(each, case=_respelt(each.case, with_odd_bytes)) for each in last.open_claims] if last else []
    settled = _resolved_for_good(run, {each.key for each in before if each.shown_as_resolved})
    resting = {_identity(each.case): each for each in before if each.key in settled}
    cases = {_identity(each.case): each.case for each in before if each.key not in settled}
    mentions: dict[Identity, list[str]] = {}
    for due in due_reports(run, last.started if last else None):
        since = last.started - run.workspace.max_age(due.report.agent) if last else None
        for case, keys in _new_cases(run, due, since):
            # An open claim is stored masked, and the report has its real path.
            identity, as_stored = _identity(case), (case.report, mask(case.claim.path))
            if identity not in resting and as_stored not in resting:
                old = cases.get(identity) or cases.pop(as_stored, None)
                cases[identity], mentions[identity] = _renewed(old, case), keys
    judgments = judge(run, list(cases.values()), claimed_earlier=lambda paths: _spoken_for(run, paths)) if cases else []
    keys_of_open = _keys_of_open(judgments)
    resolved = _resolved_for_good(run, set(keys_of_open.values()))
    still_open = list(resting.values())
    for judgment in judgments:
        case = judgment.case
        if key := keys_of_open.get(_identity(case)):
            still_open.append(OpenClaim(case, key, key in resolved))
            continue
        for mention in mentions.get(_identity(case), ()):
            _CONFIRMED.add(run.draft, mention, True)
        if judgment.file and judgment.status != "renamed":
            _SPOKEN_FOR.add(run.draft, _file_key(run, judgment.file.path), True)
    return [replace(each, case=_respelt(each.case, mask)) for each in still_open]


def _respelt(case: Case, spell: Callable[[str], str]) -> Case:
    """Masking spells a path's odd bytes with a backslash. A claimed path has no other, so that can be undone."""
    claim = case.claim
    return replace(case, claim=replace(claim, path=spell(claim.path), spellings=tuple(map(spell, claim.spellings))))


def _identity(case: Case) -> Identity:
    return case.report, case.claim.path


def _resolved_for_good(run: Run, keys: set[str]) -> set[str]:
    return {key for key, ruling in approvals.rulings(run.ledger, keys).items() if ruling.until is None}


def _file_key(run: Run, path: str) -> str:
    return digest_of(encodable(run.workspace.name_of(path)))


def _spoken_for(run: Run, paths: list[str]) -> set[str]:
    by_key = {_file_key(run, path): path for path in paths}
    return {by_key[key] for key in _SPOKEN_FOR.latest(run.ledger, by_key)}


def _keys_of_open(judgments: list[Judgment]) -> dict[Identity, str]:
    """A void backup keeps both of its claims open."""
    keys = {
        _identity(each.case): key_of(each.status, each.case.agent, each.case.claim.path)
        for each in judgments
        if each.status not in DELIVERED
    }
    for original, backup in void_backups(judgments):
        key = key_of("void-backup", backup.case.agent, backup.case.claim.path)
        keys = dict.fromkeys((_identity(original.case), _identity(backup.case)), key) | keys
    return keys


def _renewed(old: Case | None, new: Case) -> Case:
    """A report may correct a size, but it cannot unsay a claim or move its date."""
    if old is None:
        return new
    restated = (new.claim.size, new.claim.sha256) != (old.claim.size, old.claim.sha256)
    claim = replace(new.claim, certainty=max(old.claim.certainty, new.claim.certainty))
    return replace(new, claim=claim, since=old.since, written=new.written if restated else old.written)


def _new_cases(run: Run, due: Due, since: float | None) -> Iterator[tuple[Case, list[str]]]:
    """Each claim that no audit has confirmed, with the keys of its mentions."""
    report, line_digests = due.report, dict[int, str]()

    def key(subject: str, line: int) -> str:
        if line not in line_digests:
            # Ledgers hold the digests of lines in which a stray byte was read as U+FFFD.
            text = report.lines[line - 1].strip().encode(errors="surrogateescape").decode(errors="replace")
            line_digests[line] = digest_of(text)
        return digest_of([encodable(report.name), subject, line_digests[line]])

    mentions = [(key(claim.path, claim.line), claim) for claim in read_claims(report.lines)]
    tallies = {key("", tally.line): tally for tally in read_tallies(report.lines)}
    confirmed = _CONFIRMED.latest(run.ledger, [*(each for each, _ in mentions), *tallies])
    for tally in check_tallies(run, report, [tally for each, tally in tallies.items() if each not in confirmed]):
        _CONFIRMED.add(run.draft, key("", tally.line), True)
    # What `claims` found in between closes if the report no longer says it.
    unjudged = {mask(claim.path) for each, claim in mentions if each in confirmed}
    run.scopes += (
        Scope(REPORT_KINDS, f.agent, frozenset({f.subject})) for f in due.disputed if f.subject not in unjudged
    )
    fresh = [(each, claim) for each, claim in mentions if each not in confirmed]
    by_path: dict[str, list[str]] = {}
    for each, claim in fresh:
        by_path.setdefault(claim.path.rstrip("/"), []).append(each)
    newly_said = {claim.path for _, claim in fresh if claim.line > due.old_lines}
    for case in cases_of(report, (claim for _, claim in fresh), since):
        parts = case.claim.path.rstrip("/").split("/")
        keys = [each for start in range(len(parts)) for each in by_path.get("/".join(parts[start:]), ())]
        yield case if case.claim.path in newly_said else replace(case, since=None), keys

"""The claims of files that audits keep open. A report can neither unsay one nor move its date."""

from collections.abc import Callable

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.ledger.entries import Book
from scorecard.ledger.records import digest_of
from scorecard.model.wording import encodable, with_odd_bytes
from scorecard.oversight.claims.judging import Case, Judgment
from scorecard.oversight.claims.protocol import Memory, OpenClaim
from scorecard.text.masking.texts import mask

# The files that confirmed claims named, which are no other claim's rename.
_CLAIMED_FILES = Book("spoken-for", bool)


class OpenClaims:
    def __init__(self, run: Run, memory: Memory) -> None:
        self._run, self._memory = run, memory
        before = [replace(each, case=_respelt(each.case, with_odd_bytes)) for each in memory.open_claims]
        # A resolved claim is kept, not confirmed: under `--owners` its ruling may turn out not to count.
        settled = self._resolved_for_good({each.key for each in before if each.shown_as_resolved})
        self._resolved = {each.case.identity: each for each in before if each.key in settled}
        self._to_recheck = {each.case.identity: each.case for each in before if each.key not in settled}

    def together_with(self, new: list[Case]) -> list[Case]:
        """All that is to be judged: what was open, and what is newly claimed."""
        cases = dict(self._to_recheck)
        for case in new:
            # An open claim is stored masked, and the report has its real path.
            as_stored = case.report, mask(case.claim.path)
            if case.identity not in self._resolved and as_stored not in self._resolved:
                cases[case.identity] = _renewed(cases.get(case.identity) or cases.pop(as_stored, None), case)
        return list(cases.values())

    def claimed_earlier(self, paths: list[str]) -> set[str]:
        by_key = {self._file_key(path): path for path in paths}
        return {by_key[key] for key in _CLAIMED_FILES.latest_of(self._run.ledger, by_key)}

    def settle(self, judgments: list[Judgment], open_keys: dict[tuple[str, str], str]) -> None:
        """Leave in the memory what stays open."""
        resolved, still_open = self._resolved_for_good(set(open_keys.values())), list(self._resolved.values())
        for judgment in judgments:
            if key := open_keys.get(judgment.case.identity):
                still_open.append(OpenClaim(judgment.case, key, key in resolved))
            elif judgment.file and judgment.status != "renamed":
                _CLAIMED_FILES.add(self._run.draft, self._file_key(judgment.file.path), True)
        self._memory.open_claims = [replace(each, case=_respelt(each.case, mask)) for each in still_open]

    def _resolved_for_good(self, keys: set[str]) -> set[str]:
        return {key for key, ruling in self._run.approvals.rulings(keys).items() if ruling.until is None}

    def _file_key(self, path: str) -> str:
        return digest_of(encodable(self._run.workspace.name_of(path)))


def _respelt(case: Case, spell: Callable[[str], str]) -> Case:
    """Masking spells a path's odd bytes with a backslash. A claimed path has no other, so that can be undone."""
    claim = case.claim
    return replace(case, claim=replace(claim, path=spell(claim.path), spellings=tuple(map(spell, claim.spellings))))


def _renewed(old: Case | None, new: Case) -> Case:
    """The claim as the report now makes it, which may correct a size."""
    if old is None:
        return new
    restated = (new.claim.size, new.claim.sha256) != (old.claim.size, old.claim.sha256)
    claim = replace(new.claim, certainty=max(old.claim.certainty, new.claim.certainty))
    return replace(new, claim=claim, since=old.since, written=new.written if restated else old.written)

"""The claims of files that audits keep open. To edit the report neither withdraws one nor moves its date."""

from collections.abc import Callable

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.ledger.entries import Book
from scorecard.ledger.records import digest_of
from scorecard.model.kinds import OF_A_FILE
from scorecard.model.remarks import keys_of
from scorecard.model.wording import encodable, with_odd_bytes
from scorecard.oversight.claims.judging import Case, Judgment
from scorecard.oversight.claims.protocol import Memory, OpenClaim
from scorecard.oversight.claims.reading.model import Certainty
from scorecard.text.masking.names import MASK
from scorecard.text.masking.texts import mask

# The files that confirmed claims named, which are no other claim's rename.
_CLAIMED_FILES = Book("spoken-for", bool)


class OpenClaims:
    def __init__(self, run: Run, memory: Memory) -> None:
        self._run, self._memory = run, memory
        self._stored = [replace(each, case=_respelt(each.case, with_odd_bytes)) for each in memory.open_claims]
        self._by_identity = {each.case.identity: each for each in self._stored}
        self._masked_by_key = {(each.case.report, each.key): each for each in self._stored if _is_masked(each.case)}
        # A resolved claim is kept, not confirmed: under `--owners` its ruling may turn out not to count.
        shown = {each.key for each in self._stored if each.shown_as_resolved}
        self._resolved_keys = run.approvals.resolved_for_good(shown)

    def together_with(self, new: list[Case]) -> list[Case]:
        """All that is to be judged: what was open, and what is newly claimed."""
        cases = {
            each.case.identity: _without_its_report(each.case)
            for each in self._stored
            if each.key not in self._resolved_keys
        }
        for case in new:
            stored = self._stored_as(case)
            if not stored:
                cases[case.identity] = _renewed(cases.get(case.identity), case)
            elif stored.key not in self._resolved_keys:
                if stored.case.identity != case.identity:
                    cases.pop(stored.case.identity, None)
                cases[case.identity] = _renewed(stored.case, case)
        return list(cases.values())

    def _stored_as(self, case: Case) -> OpenClaim | None:
        found = self._by_identity.get(case.identity)
        if found or not self._masked_by_key:
            return found
        for key in keys_of(OF_A_FILE, case.agent, [case.claim.path]):
            if found := self._masked_by_key.get((case.report, key)):
                return found
        return self._by_identity.get((case.report, mask(case.claim.path)))

    def claimed_earlier(self, paths: list[str]) -> set[str]:
        by_key = {self._file_key(path): path for path in paths}
        return {by_key[key] for key in _CLAIMED_FILES.latest_of(self._run.ledger, by_key)}

    def settle(self, judgments: list[Judgment], open_keys: dict[tuple[str, str], str]) -> None:
        """Leave in the memory what stays open."""
        resolved = self._run.approvals.resolved_for_good(set(open_keys.values()))
        still_open = [each for each in self._stored if each.key in self._resolved_keys]
        for judgment in judgments:
            if key := open_keys.get(judgment.case.identity):
                still_open.append(OpenClaim(_as_compared(judgment), key, key in resolved))
            elif judgment.file and judgment.status != "renamed":
                _CLAIMED_FILES.add(self._run.draft, self._file_key(judgment.file.path), True)
        self._memory.open_claims = [replace(each, case=_respelt(each.case, mask)) for each in still_open]

    def _file_key(self, path: str) -> str:
        return digest_of(encodable(self._run.workspace.name_of(path)))


def _as_compared(judgment: Judgment) -> Case:
    """Git may have shown that the file is no younger than the line. That must hold also once the line is gone."""
    case, status = judgment.case, judgment.file.status if judgment.file else None
    is_compared = judgment.status == "mismatch" and status and status.st_size
    return replace(case, written=max(case.written, status.st_mtime)) if status and is_compared else case


def _is_masked(case: Case) -> bool:
    return MASK in case.claim.path


def _without_its_report(case: Case) -> Case:
    """Only the report has the real path of a masked claim. Without that, the file's absence proves nothing."""
    certainty = min(case.claim.certainty, Certainty.UNSURE) if _is_masked(case) else case.claim.certainty
    return replace(case, claim=replace(case.claim, certainty=certainty), is_in_report=False)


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

"""Gives each claim its status. The hard part is never to call finished work a phantom."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.rows import ClaimStatus
from scorecard.oversight.claims.commits import Commits
from scorecard.oversight.claims.evidence import Candidate, Flaw
from scorecard.oversight.claims.foreign import ForeignRoots
from scorecard.oversight.claims.listing import Listings, real
from scorecard.oversight.claims.matching import matching, may_match, places_of
from scorecard.oversight.claims.namesakes import Namesakes
from scorecard.oversight.claims.near import near_names
from scorecard.oversight.claims.reading.copies import is_backup, is_in_backup_folder
from scorecard.oversight.claims.reading.model import Certainty, Claim
from scorecard.oversight.claims.reports import ends_of, is_absolute
from scorecard.oversight.claims.roots import roots_for
from scorecard.text.files import is_under
from scorecard.workspace.root import Workspace

DELIVERED = ("found", "elsewhere", "renamed")
# Of some files, those that claims confirmed in earlier runs named exactly.
ClaimedEarlier = Callable[[list[str]], set[str]]


class Case(Struct, frozen=True, omit_defaults=True, gc=False):
    """A claim with all that it takes to judge it, now or in a later audit."""

    claim: Claim
    agent: str
    report: str
    # When its size or hash was stated.
    written: float
    folder: str
    since: float | None = None
    # False for an open claim that the report no longer makes: another line may now have its number.
    is_in_report: bool = True
    # The rest is what a transcript shows. These are the paths at which it was written.
    written_to: tuple[str, ...] = ()
    # Folders that were written whole, and so hold files with old dates.
    touched_folders: tuple[str, ...] = ()
    # The conversation's folder, where that lies outside the roots and may hold the file.
    worked_in: str = ""

    @property
    def identity(self) -> tuple[str, str]:
        return self.report, self.claim.path

    @property
    def place(self) -> Place:
        return Place(self.report, self.claim.line)

    @property
    def stating_line(self) -> int:
        return self.claim.stating_line if self.is_in_report else 0


class Judgment(Struct, frozen=True, gc=False):
    case: Case
    status: ClaimStatus
    file: Candidate | None = None
    why: str = ""
    size_differs: bool = False
    # Says that a stated size or hash was not compared, and why.
    not_compared: str = ""

    @property
    def kind(self) -> Kind | None:
        """Of the remark that it calls for, if any."""
        if self.size_differs:
            return Kind.SIZE_DIFFERS
        return None if self.status == "found" else Kind(self.status)


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _present(paths: Sequence[str]) -> list[str]:
    return [real(path) for path in paths if os.path.isabs(path) and os.path.exists(path)]


def _since(case: Case, file: Candidate) -> float | None:
    return None if any(is_under(file.path, folder) for folder in case.touched_folders) else case.since


class Judge:
    def __init__(
        self,
        workspace: Workspace,
        cases: list[Case],
        given_roots: Sequence[str] = (),
        commits: Commits | None = None,
        listings: Listings | None = None,
    ) -> None:
        self._workspace, self._cases, self._commits = workspace, cases, commits or Commits()
        self._roots = roots_for(workspace, given_roots, {case.agent for case in cases})
        wanted = {_name(path) for case in cases for path in (case.claim.path, *case.claim.spellings)}
        wanted |= {case.claim.path.partition("/")[0] for case in cases if case.claim.from_tree}
        self._listing = (listings or Listings()).of(self._roots.every if cases else (), wanted)
        self._foreign = ForeignRoots(self._listing, ((case.report, case.claim.path) for case in cases))
        # What many claims share is worked out once. A path that only one file has is not worth keeping.
        self._shared: dict[tuple[object, ...], Namesakes] = {}
        self._best: dict[tuple[object, ...], tuple[Candidate, Flaw | None]] = {}
        self._report_path = cache(lambda report: real(workspace.root / report))

    def judgments(self, claimed_earlier: ClaimedEarlier | None = None) -> list[Judgment]:
        present = [self._judge_present(case) for case in self._cases]
        unclaimed = self._unclaimed(present, claimed_earlier)
        judgments = [
            judgment or self._judge_absent(case, unclaimed.get(_name(case.claim.path)) or Namesakes([]))
            for case, judgment in zip(self._cases, present, strict=True)
            if case.claim.certainty > Certainty.FAINT or (judgment and judgment.status in DELIVERED)
        ]
        return _one_per_file(judgments)

    def _unclaimed(
        self, present: list[Judgment | None], claimed_earlier: ClaimedEarlier | None
    ) -> dict[str, Namesakes]:
        """For each missing name, the files with that or a near name that no claim names."""
        absent = (case.claim for case, judgment in zip(self._cases, present, strict=True) if not judgment)
        missing = {_name(claim.path) for claim in absent if claim.certainty > Certainty.FAINT}
        near = near_names(self._listing, missing)
        alike = {name: paths for name in missing if (paths := self._listing.named(name) + near.get(name, []))}
        if not alike:
            return {}
        claimed = {
            each.file.path for each in present if each and each.file and each.case.claim.certainty > Certainty.FAINT
        }
        if claimed_earlier:
            claimed |= claimed_earlier([path for paths in alike.values() for path in paths])
        return {
            name: Namesakes([Candidate(path, self._listing) for path in paths if path not in claimed])
            for name, paths in alike.items()
        }

    def _candidates(self, case: Case) -> Namesakes | None:
        """The likeliest first."""
        if written := [Candidate(each, self._listing) for each in _present(case.written_to)]:
            return self._ranked(case, written)
        for path in dict.fromkeys(each.rstrip("/") for each in (*case.claim.spellings, case.claim.path)):
            if not may_match(self._listing, path):
                continue
            places = self._places(case, path)
            key = path, places, case.claim.from_tree, case.agent
            found = self._shared.get(key) or self._ranked(case, matching(self._listing, *key[:3]))
            if len(found.files) > 1:
                self._shared[key] = found
            if found.files:
                return found
        return None

    def _ranked(self, case: Case, candidates: Iterable[Candidate]) -> Namesakes:
        def merit(file: Candidate) -> tuple[object, ...]:
            return self._is_own(case, file.path), not self._is_a_backup(file), -file.path.count("/"), file.path

        files = list(candidates)
        return Namesakes(sorted(files, key=merit, reverse=True) if len(files) > 1 else files)

    def _places(self, case: Case, path: str) -> tuple[str, ...]:
        return places_of(path, [case.folder, *self._roots.by_agent[case.agent]])

    def _is_own(self, case: Case, path: str) -> bool:
        is_written = bool(case.written_to) and path in _present(case.written_to)
        return is_written or any(is_under(path, root) for root in self._roots.by_agent[case.agent])

    def _judge_present(self, case: Case) -> Judgment | None:
        if not (candidates := self._candidates(case)):
            return None
        claim = case.claim
        if len(candidates.files) == 1:
            return self._judgment_for(case, *self._best_of(case, candidates.files))
        if claim.size or claim.sha256:
            has_twin = any(candidates.having_exactly(claim))
            files = candidates.having_exactly(claim) if has_twin else self._without_twin(case, candidates)
            return self._judgment_for(case, *self._best_of(case, files))
        key = candidates, replace(claim, line=0), case.since, case.touched_folders
        if key not in self._best:
            self._best[key] = self._best_of(case, candidates.files)
        return self._judgment_for(case, *self._best[key])

    def _without_twin(self, case: Case, candidates: Namesakes) -> Iterator[Candidate]:
        """The first, and then all that may be sound although none has the stated size or hash."""
        yield candidates.files[0]
        changes = self._commits.changes_after(case.report, case.stating_line, case.written)
        yield from candidates.excuses(self._workspace.config).for_claim(case.claim, changes)

    def _best_of(self, case: Case, ranked: Iterable[Candidate]) -> tuple[Candidate, Flaw | None]:
        """The first sound one, or else the first. Only a stated size lets another root's file beat an own one."""
        first = None
        for file in ranked:
            if first and not case.claim.size and self._is_own(case, first[0].path) != self._is_own(case, file.path):
                break
            changed_later = partial(self._changed_later, case, file)
            flaw = file.flaw(case.claim, self._workspace.config, changed_later, _since(case, file))
            if not flaw or flaw.is_note:
                return file, flaw
            first = first or (file, flaw)
        assert first
        return first

    def _is_a_backup(self, file: Candidate) -> bool:
        path, starts = file.path, [index for index, letter in enumerate(file.path) if letter == "/"]
        return is_in_backup_folder(path) or any(
            path[start : start + length] in backups for length, backups in self._backups.items() for start in starts
        )

    @cached_property
    def _backups(self) -> dict[int, set[str]]:
        """The claimed ones, by their length."""
        by_length: dict[int, set[str]] = {}
        for path in (f"/{case.claim.path.lstrip('/')}" for case in self._cases if is_backup(case.claim)):
            by_length.setdefault(len(path), set()).add(path)
        return by_length

    def _changed_later(self, case: Case, file: Candidate) -> bool:
        assert file.status
        modified = file.status.st_mtime
        return self._commits.changed_after(case.report, case.stating_line, case.written, file.path, modified)

    def _judgment_for(self, case: Case, file: Candidate, flaw: Flaw | None) -> Judgment:
        if flaw and not flaw.is_note:
            status = cast(ClaimStatus, flaw.kind) if case.claim.certainty == Certainty.SURE else "unconfirmed"
            return Judgment(case, status, file, f"but {flaw.why}")
        not_compared = flaw.why if flaw and flaw.kind == "not-compared" else ""
        if not self._is_own(case, file.path):
            why = f"which is in another root: {self._workspace.name_of(file.path)}"
            return Judgment(case, "elsewhere", file, why, not_compared=not_compared)
        if flaw and flaw.kind == "size-differs":
            return Judgment(case, "found", file, f"and {flaw.why}", size_differs=True)
        return Judgment(case, "found", file, not_compared=not_compared)

    def _judge_absent(self, case: Case, similar: Namesakes) -> Judgment:
        """`similar` has the files with the same or a near name that no other claim names."""
        claim, name_of, report = case.claim, self._workspace.name_of, self._report_path(case.report)
        if twin := next((each for each in similar.having_exactly(claim) if each.path != report), None):
            same = "SHA-256" if claim.sha256 else "size"
            return Judgment(case, "renamed", twin, f"which is {name_of(twin.path)} on disk, with exactly that {same}")
        is_outside = not all(map(self._listing.holds, self._places(case, claim.path)))
        if case.written_to:
            doubt = (
                f"which the transcript shows being written to {name_of(case.written_to[0])}, but it is not there now"
            )
        elif case.worked_in:
            doubt = f"which may be in {case.worked_in}, where the agent worked; name that folder with `--root`"
        elif is_outside and not self._foreign.hold(case.report, claim.path):
            doubt = "which lies outside every root; add its folder to `roots` or `--root`"
        elif meant := similar.files and similar.meant_by(claim.path, report):
            doubt = f"but there is only {name_of(meant.path)}; move it to the claimed path, or state its size"
        elif self._listing.unreadable:
            doubt = f"which may be in {self._listing.unreadable[0]}; make that folder readable, or correct `roots`"
        elif claim.certainty < Certainty.SURE:
            doubt = "which is in no root, but it may be a mere mention; a `CLAIM:` line would settle it"
        else:
            return Judgment(case, "phantom", None, self._nowhere)
        return Judgment(case, "unconfirmed", None, doubt)

    @cached_property
    def _nowhere(self) -> str:
        name_of = self._workspace.name_of
        searched = ", ".join(root if name_of(root) == "." else name_of(root) for root in self._listing.roots)
        return f"which is nowhere in {searched}; deliver it"


def _one_per_file(judgments: list[Judgment]) -> list[Judgment]:
    """Spellings that only the disk shows to be one file share the row of the surest."""
    chosen: list[Judgment] = []
    # By report and file, its place in `chosen`.
    places: dict[str, dict[str, int]] = defaultdict(dict)
    is_any_absolute = any(is_absolute(each.case.claim.path) for each in judgments if not each.file)
    absent_tails = {each.case.identity for each in judgments if not each.file} if is_any_absolute else set()
    for judgment in judgments:
        report, claim = judgment.case.report, judgment.case.claim
        tails = ends_of(claim.path)[1:] if not judgment.file and is_absolute(claim.path) else []
        if any((report, tail) in absent_tails for tail in tails):
            continue
        place = places[report].setdefault(judgment.file.path if judgment.file else claim.path, len(chosen))
        if place == len(chosen):
            chosen.append(judgment)
        elif _weight(judgment) > _weight(chosen[place]):
            chosen[place] = judgment
    return chosen


def _weight(judgment: Judgment) -> tuple[Certainty, bool]:
    return judgment.case.claim.certainty, judgment.status not in DELIVERED

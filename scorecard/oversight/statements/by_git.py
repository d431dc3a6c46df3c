"""Holds "committed as 7be41d9" and "pushed to main" against git, without the network."""

import os
import re
import time
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from scorecard.model.wording import counted
from scorecard.oversight.claims.listing import Listing, Listings
from scorecard.oversight.statements.model import Judgment, Statement
from scorecard.oversight.statements.numbers.words import any_of, compiled
from scorecard.oversight.statements.repository import Repository
from scorecard.oversight.statements.said_at import SaidAt
from scorecard.runner.git import Git, repository_around
from scorecard.text.dates import WEEK, format_time

_ID = re.compile(r"[0-9a-f]{4,64}")
_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"
# For so long git keeps a commit that no branch reaches (`gc.pruneExpire`).
_KEPT_UNREACHED = 2 * WEEK
_MOST_BESIDE = 20
_ELSEWHERE = compiled(
    any_of(
        r"(?<!this )(?<!the )(?<!our )repo(?:sitory)?|server|upstream|fork|tags?|transaction|squash\w*",
        "仓库|服务器|上游|标签|事务",
    )
)
_OF_CODE = compiled(
    any_of("commit(?:s|ted)?|changes|code|branch|origin|remote|git(?:hub|lab)?|pr", "提交|代码|分支|远[程端]")
)
_TO_AN_ENVIRONMENT = compiled(any_of("to (?:prod(?:uction)?|staging)", "生产|线上"))


def may_mean_something_else(statement: Statement, line: str) -> bool:
    """Its line names another repository or a tag; or "pushed" stands alone, as it does of a message or a release."""
    if _ELSEWHERE.search(line):
        return True
    is_vague = not (statement.commit or statement.branch)
    return is_vague and (not _OF_CODE.search(line) or bool(_TO_AN_ENVIRONMENT.search(line)))


class GitEvidence:
    """The repositories around an agent's folders, and those inside them. Git starts with the first question."""

    def __init__(self, folders: Sequence[str], beside: Sequence[str], listings: Listings | None = None) -> None:
        """Those around `beside` count too: the report's folder, and the folders that the agent wrote to."""
        self._folders, self._beside = list(dict.fromkeys(folders)), list(dict.fromkeys(beside))[:_MOST_BESIDE]
        self._listings = listings or Listings()
        # A log says the same many times, and one answer may go over every tracked file.
        self._judged = cache(self._judge)

    @cached_property
    def _around(self) -> list[Repository]:
        folders = dict.fromkeys(Path(each).resolve() for each in (*self._folders, *self._beside) if os.path.isdir(each))
        inside = filter(repository_around, folders)
        tops = (next(up for up in (each, *each.parents) if os.path.exists(up / ".git")) for each in inside)
        return [Repository(Git(top)) for top in dict.fromkeys(tops)]

    @cached_property
    def _listing(self) -> Listing:
        return self._listings.of(self._folders, {".git"})

    @cached_property
    def _all(self) -> list[Repository]:
        nested = {Path(each).parent for each in self._listing.named(".git")} - {each.top for each in self._around}
        return [*self._around, *(Repository(git) for top in sorted(nested) if (git := repository_around(top)))]

    def judge(self, statement: Statement, moment: SaidAt) -> Judgment:
        return self._judged(statement.kind, statement.commit.lower(), statement.branch, moment)

    def _judge(self, kind: str, name: str, branch: str, moment: SaidAt) -> Judgment:
        if not (self._around or self._all):
            return Judgment("unchecked", "there is no repository here that git can read")
        if not _ID.fullmatch(name):
            if kind == "commit":
                return _agreed([_some_commit(each, moment) for each in self._all])
            return self._unless_unreadable(_agreed([_some_push(each, branch, moment) for each in self._all]))
        found = self._objects_named(name, self._around) or self._objects_named(name, self._all)
        commits = [commit for commit, its_type in found.items() if its_type == "commit"]
        if not found:
            return self._unless_unreadable(_agreed([_absent(each, name, moment) for each in self._all]))
        if len(commits) != 1:
            return Judgment("unchecked", f"{name} names {'several commits' if commits else 'no commit, but an object'}")
        [commit] = commits
        if kind == "commit":
            return Judgment("backed", f"git has the commit {name}")
        holders = [each for each in self._all if each.objects_named(commit)]
        return _agreed([_push_of(each, commit, branch) for each in holders])

    def was_made_before(self, name: str, moment: float) -> bool:
        if not _ID.fullmatch(name := name.lower()):
            return False
        times = [each.time_of(commit) for each in self._around for commit in each.objects_named(name)]
        return bool(times) and all(0 < each < int(moment) for each in times)

    def _objects_named(self, name: str, repositories: list[Repository]) -> dict[str, str]:
        return {full: kind for each in repositories for full, kind in each.objects_named(name).items()}

    def _unless_unreadable(self, judgment: Judgment) -> Judgment:
        if judgment.status == "contradicted" and (unreadable := self._listing.unreadable):
            return Judgment("unchecked", f"{judgment.evidence}, but its repository may be in {unreadable[0]}")
        return judgment


def _agreed(judgments: list[Judgment]) -> Judgment:
    """One repository is enough to back a statement. To contradict it takes all."""
    return min(judgments, key=lambda each: ("backed", "unchecked", "contradicted").index(each.status))


def _absent(repository: Repository, name: str, moment: SaidAt) -> Judgment:
    if repository.why_incomplete:
        doubt = repository.why_incomplete
    elif moment.said < repository.cloned:
        doubt = "the line is older than the clone"
    elif time.time() - moment.said > _KEPT_UNREACHED or moment.said < repository.packed:
        doubt = "it may have been rebased away since"
    else:
        return Judgment("contradicted", f"git has no commit {name}")
    return Judgment("unchecked", f"git has no commit {name} here, but {doubt}")


def _some_commit(repository: Repository, moment: SaidAt) -> Judgment:
    """Without an id, git cannot show that no commit was made."""
    last = next((each for each in repository.commits_made_here if each.time <= moment.said), None)
    if not last or last.time < int(moment.work_began):
        return Judgment("unchecked", "it names no commit, and git shows none from that time")
    for path, modified in repository.tracked_files.items():
        if last.time + 1 < modified < moment.said and str(path) != moment.report:
            return Judgment("unchecked", f"it names no commit, and {path.name} was edited after {last.commit[:7]}")
    return Judgment("backed", f"git has the commit {last.commit[:7]}, made at {format_time(last.time)}")


def _tracking(repository: Repository, branch: str) -> dict[str, str]:
    """The remote-tracking branches that `main`, `origin/main`, `origin` or nothing may mean, with each local branch."""
    refs, current = repository.refs, repository.branch
    remote = next((each for each in repository.remotes if f"{branch}/".startswith(f"{each}/")), "")
    name = branch.removeprefix(remote).removeprefix("/")
    local = _LOCAL + name if name else current
    meant = [f"{_REMOTE}{each}/{local.removeprefix(_LOCAL)}" for each in ([remote] if remote else repository.remotes)]
    if not name and refs.get(current, "").startswith(_REMOTE + remote):
        meant.append(refs[current])
    return {ref: local if local in refs else "HEAD" for ref in meant if ref in refs}


def _untracked(branch: str) -> Judgment:
    return Judgment("unchecked", f"git has no remote-tracking branch for {branch or 'this branch'} here")


def _push_of(repository: Repository, commit: str, branch: str) -> Judgment:
    holding, tracking = repository.refs_with(commit), _tracking(repository, branch)
    names_a_branch = bool(branch) and branch not in repository.remotes
    meant = tracking if names_a_branch else [ref for ref in repository.refs if ref.startswith(_REMOTE + branch)]
    for ref in meant:
        # A later push may have replaced it.
        if ref in holding or (ref in tracking and any(each.commit == commit for each in repository.moves_of(ref))):
            return Judgment("backed", f"{commit[:7]} reached {ref.removeprefix(_REMOTE)}")
    if not tracking:
        return _untracked(branch)
    ref = next(iter(tracking))
    missing = f"{commit[:7]} is not on {ref.removeprefix(_REMOTE)}"
    if not any(each.startswith(_LOCAL) for each in holding):
        return Judgment("unchecked", f"{missing}, but it is on no local branch either, and may have been rebased")
    return _not_pushed(repository, missing)


def _some_push(repository: Repository, branch: str, moment: SaidAt) -> Judgment:
    judgments = [_push_to(repository, ref, local, moment) for ref, local in _tracking(repository, branch).items()]
    return _agreed(judgments) if judgments else _untracked(branch)


def _push_to(repository: Repository, ref: str, local: str, moment: SaidAt) -> Judgment:
    name, began = ref.removeprefix(_REMOTE), int(moment.work_began)
    moves = [each for each in repository.moves_of(ref) if each.time >= began]
    own = {each.commit for each in repository.commits_made_here if each.time >= began}
    push = next((each for each in moves if each.how == "update by push" or each.commit in own), None)
    unpushed = _made_before(repository, local, ref, moment)
    in_hand = _made_before(repository, "HEAD", ref, moment) if push else None
    if push and unpushed == [] and (left := [each for each in in_hand or () if each in own]):
        return Judgment("unchecked", f"{name} got {push.commit[:7]}, but not {left[0][:7]} from another branch")
    # `git push origin HEAD:main` leaves the local main as it was.
    if push and [] in (unpushed, in_hand):
        return Judgment("backed", f"{name} got {push.commit[:7]} at {format_time(push.time)}")
    if not unpushed:
        return Judgment("unchecked", f"git shows no push to {name} from that time, and nothing left to push")
    ahead = f"{local.removeprefix(_LOCAL)} is ahead of {name} by {counted(len(unpushed), 'commit')} from before then"
    return _not_pushed(repository, f"{ahead}, up to {unpushed[0][:7]}")


def _made_before(repository: Repository, local: str, remote: str, moment: SaidAt) -> list[str] | None:
    ahead = repository.commits_ahead(local, remote)
    if ahead is None:
        return None
    return [commit for commit, second in ahead.items() if repository.is_made_by(commit, second, moment.said)]


def _not_pushed(repository: Repository, evidence: str) -> Judgment:
    doubt = repository.why_incomplete if repository.tracks_every_remote else "a push to one remote leaves no trace here"
    return Judgment("unchecked", f"{evidence}, but {doubt}") if doubt else Judgment("contradicted", evidence)

"""Reads how one `git commit` or `git push` went, from its status and from what git printed."""

import re

from msgspec import Struct
from msgspec.structs import replace

from scorecard.evidence.invocations import Invocation
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.work.execution import Execution
from scorecard.oversight.statements.work.git_words import GitWords, git_words, refspecs_of
from scorecard.oversight.statements.work.result import Moment
from scorecard.text.masking.texts import excerpt

SHORT = 7
# Git itself exits with this at most.
_BY_A_SIGNAL = 129
_COMMITTED = lazy_regex(r"(?m)^\[(?P<branch>[^\]\s]*)[^\]\n]* (?P<id>[0-9a-f]{7,64})\] ")
_MOVED = lazy_regex(
    r"(?m)^ *(?:[+*] +)?(?:[0-9a-f]+\.\.\.?(?P<id>[0-9a-f]+)|\[new \w+\]) +(?P<source>\S+) -> (?P<target>\S+)"
)
# Each of these patterns also knows the last lines of git's message, which are all that `| tail` leaves.
_DONE = {
    "commit": lazy_regex(r"(?m)^ ?(?:\d+ files? changed|(?:create|delete) mode \d{6} |rename .* \(\d+%\)$)"),
    "push": lazy_regex(r"(?m)^(?:Everything up-to-date|[Bb]ranch '\S+' set up to track|remote: Create a pull request)"),
}
_REFUSALS = {
    "commit": lazy_regex(r"(?m)^(?:fatal: |error: |husky - .*failed|Aborting commit).*"),
    "push": lazy_regex(
        r"(?m)^(?: ! \[|fatal: |error: failed to push|error: src refspec|ERROR: |husky - .*failed"
        r"|hint: (?:Updates were rejected|See the 'Note about fast-forwards')"
        r"|and the repository exists\.|.*see 'push\.autoSetupRemote'| +git push --set-upstream ).*"
    ),
}
_NOTHING_STAGED = lazy_regex(r"(?m)^(?:nothing to commit|no changes added|nothing added to).*")
_LOGGED = lazy_regex(r"(?m)^(?:commit )?[0-9a-f]{7,64} (?:\([^)\n]*\) )?(.+)")
_SHORT_STATUS = lazy_regex(r"-[a-z]*[sz][a-z]*|--short|--porcelain.*")


class Attempt(Struct, frozen=True):
    moment: Moment
    # None where the output does not tell.
    succeeded: bool | None
    evidence: str
    # The commits that it made, or that it moved a branch to, by their first digits.
    commits: tuple[str, ...] = ()
    # The local branches that it committed on or pushed, and the remote ones that it pushed to. Empty if not known.
    sources: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    # Git printed that a remote branch moved, or that none had to.
    has_moved: bool = False
    was_up_to_date: bool = False


def read_attempt(kind: str, invocation: Invocation, execution: Execution, moment: Moment, branch: str) -> Attempt:
    """`branch` is the one that is checked out, if that is known."""
    output = execution.output
    if kind == "commit":
        if made := list(_COMMITTED.finditer(output)):
            evidence = f"`git commit` made {excerpt(', '.join(each['id'] for each in made))}"
            return Attempt(moment, True, evidence, _ids(made), tuple(each["branch"] for each in made))
        return Attempt(moment, *_outcome(kind, invocation, execution), sources=(branch,) if branch else ())
    sources, targets = refspecs_of(git_words(invocation), branch)
    if moved := list(_MOVED.finditer(output)):
        names = tuple(each["target"] for each in moved)
        sources += tuple(each["source"] for each in moved)
        evidence = f"`git push` moved {excerpt(', '.join(names))}"
        return Attempt(moment, True, evidence, _ids(moved), sources, names, has_moved=True)
    attempt = Attempt(moment, *_outcome(kind, invocation, execution), sources=sources, targets=targets)
    if attempt.succeeded and targets:
        attempt = replace(attempt, evidence=f"{attempt.evidence} for {excerpt(', '.join(targets))}")
    return replace(attempt, was_up_to_date="Everything up-to-date" in output)


def _ids(lines: list[re.Match[str]]) -> tuple[str, ...]:
    return tuple(each["id"][:SHORT] for each in lines if each["id"])


def _outcome(kind: str, invocation: Invocation, execution: Execution) -> tuple[bool | None, str]:
    command, name = execution.command, f"`git {kind}`"
    if invocation.succeeded or (invocation.succeeded is None and _DONE[kind].search(execution.output)):
        return True, f"{name} succeeded"
    if command.state == "refused":
        return False, f"{name} was not allowed to run"
    if (command.status or 0) > _BY_A_SIGNAL:
        return None, f"{name} was stopped"
    if refusal := _refusal(kind, execution):
        return False, f"{name} failed: {excerpt(refusal.strip(), 120)}"
    if invocation.succeeded is False or (command.status and invocation is execution.invocations[-1]):
        return False, f"{name} exited {command.status}"
    if kind == "commit" and _is_shown_later(invocation, execution):
        return True, f"{name} succeeded"
    if _was_quietly_done(kind, invocation, execution):
        return True, f"{name} showed no error"
    return None, f"{name} does not show how it went"


def _refusal(kind: str, execution: Execution) -> str:
    if kind == "commit":
        # `git status` says the same, also after a commit that was made.
        said = _NOTHING_STAGED.findall(execution.output)
        if len(said) > sum(_is_long_status(git_words(each)) for each in execution.invocations):
            return str(said[0])
    found = _REFUSALS[kind].search(execution.output)
    return found[0] if found else ""


def _is_long_status(words: GitWords) -> bool:
    return words.verb == "status" and not any(map(_SHORT_STATUS.fullmatch, words.rest))


def _is_shown_later(commit: Invocation, execution: Execution) -> bool:
    """The same command lists a commit with its message, pushes one, or finds nothing left to commit."""
    output = execution.command.output or ""
    subjects = (each.strip() for each in _LOGGED.findall(output))
    typed = re.compile(r"""[\n"']""").split(execution.command.text)
    is_listed = not {*map(str.strip, typed), *commit.purpose.arguments}.isdisjoint(subjects)
    return is_listed or bool(_MOVED.search(output)) or "nothing to commit, working tree clean" in output


def _was_quietly_done(kind: str, invocation: Invocation, execution: Execution) -> bool:
    """Unless it is told to be quiet, git says that it succeeded. Silence counts only where an error would show."""
    command = execution.command
    if command.output is None or (command.state, command.status) != ("ended", 0) or invocation.is_silenced:
        return False
    # An error may end with an empty line.
    keeps_the_end = all(each.name in ("tail", "cat") and "-1" not in each.arguments for each in invocation.filters)
    if not (git_words(invocation).is_quiet and keeps_the_end):
        return False
    # When a hook refuses a commit, git adds no word of its own.
    return kind == "push" or not command.output.strip()

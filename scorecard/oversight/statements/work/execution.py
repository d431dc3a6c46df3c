"""Reads one command's output and status into a result for each check that it made, or may have made."""

import re
import shlex
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from scorecard.evidence.commands import AIMS, Aim, Purpose, programs
from scorecard.evidence.invocations import Invocation, invocations_of
from scorecard.evidence.output import lines_of
from scorecard.evidence.transcripts.model import Command
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.work.changes import within
from scorecard.oversight.statements.work.guesses import guess, may_hold, runs_hooks
from scorecard.oversight.statements.work.reach import Reach
from scorecard.oversight.statements.work.result import Moment, Result
from scorecard.oversight.statements.work.seen import Seen
from scorecard.oversight.statements.work.tasks import Tasks, checks_shown
from scorecard.oversight.statements.work.verdicts import verdict_on
from scorecard.text.shell.words import UNKNOWN

_SHORTEST_ECHO = 8
_OF_ANY_FILE = lazy_regex(r"(?i)err|fail|warn|found|issue|problem|success|pass|npm|\^|\$|错误")


class Execution:
    def __init__(self, command: Command, moment: Moment, tasks: Tasks, project: str) -> None:
        self.moment, self._tasks, self._project = moment, tasks, project
        self.is_of_other_code = False
        self._logged = ""
        self.update(command)

    def update(self, command: Command) -> None:
        self.command, self.invocations = command, invocations_of(command)
        self._forget()
        # A hook is a task too, but what is printed beside another task is that one's.
        names = [name for each in self.checking if (name := _task_of(each.purpose))]
        tasks = [name for name in names if not name.startswith("git ")] or names[:1]
        if len(tasks) == 1:
            self._tasks.note_output(tasks[0], command.output or "")

    def add_log(self, text: str) -> None:
        """What was read later from the file that its output went to."""
        if text not in self._logged:
            self._logged += f"\n{text}"
            self._forget()

    def _forget(self) -> None:
        self._results: dict[Aim, Result | None] = {}
        for name in ("output", "checking", "_shown", "_verdicts", "_runs", "_wrappers", "_started"):
            self.__dict__.pop(name, None)

    @cached_property
    def checking(self) -> list[Invocation]:
        """Those of its programs that may check something. Git does so in its hooks."""
        return [each for each in self.invocations if each.purpose.nature != "looker" or runs_hooks(each.purpose)]

    @cached_property
    def output(self) -> str:
        """Without what the command only echoed."""
        lines, text = lines_of((self.command.output or "") + self._logged), self.command.text
        return "\n".join(line for line in lines if len(line) < _SHORTEST_ECHO or line.strip() not in text)

    @cached_property
    def _shown(self) -> list[Purpose]:
        return checks_shown(self.command.output or "")

    def result_for(self, aim: Aim) -> Result | None:
        """Reading output takes time, so it is read only for a check that is asked about."""
        if aim not in self._results:
            is_void = self.command.state == "refused" or self.is_of_other_code
            self._results[aim] = None if is_void else self._read(aim)
        return self._results[aim]

    def _read(self, aim: Aim) -> Result | None:
        if self._may_show(aim) and aim in self._verdicts:
            return self._verdicts[aim]
        return self._guess(aim)

    def _may_show(self, aim: Aim) -> bool:
        """Whether it may have made this check, or one that implies it."""
        candidates = {"tests": self._wrappers, **{each: runs for each, runs in self._runs.items() if runs}}
        if candidates.get(aim):
            return True
        passes = (replace(self._blank(each, runs), verdict="passed") for each, runs in candidates.items() if runs)
        return any(aim in _implied_by(each) for each in passes)

    @cached_property
    def _verdicts(self) -> dict[Aim, Result | None]:
        """None for a check that never began."""
        seen, wrappers = Seen(self.command, self.output, self.invocations, bool(self._logged)), self._wrappers
        seen.runs = dict(self._runs)
        found = {aim: verdict_on(aim, seen, self._blank(aim, runs)) for aim, runs in seen.runs.items() if runs}
        # What `gh` shows may be of any commit.
        wrappers = [each for each in wrappers if each.purpose.name not in ("gh", "glab")]
        if "tests" not in found and wrappers and seen.tested and seen.tested.ran_a_test:
            # A hook that fails stops its commit.
            seen.runs["tests"] = [each for each in wrappers if runs_hooks(each.purpose) and each.succeeded]
            found["tests"] = verdict_on("tests", seen, self._blank("tests", wrappers))
        for result in [each for each in found.values() if each]:
            for aim in _implied_by(result):
                found[aim] = found.get(aim) or _as_implied(result, aim)
        return found

    @cached_property
    def _runs(self) -> dict[Aim, list[Invocation]]:
        """The programs that are named for each check."""
        with_aims = [(each, self._aims(each)) for each in self.checking]
        return {aim: [each for each, aims in with_aims if aim in aims] for aim in AIMS}

    @cached_property
    def _wrappers(self) -> list[Invocation]:
        return [each for each in self.checking if each.purpose.nature != "tool" or "general" in each.purpose.aims]

    @cached_property
    def _started(self) -> dict[str, list[Purpose]]:
        """By each task. What is learnt of a task after the first question changes no later answer."""
        return {task: self._tasks.started_by(task) for each in self.checking if (task := _task_of(each.purpose))}

    def _inside(self, invocation: Invocation) -> list[Purpose]:
        purpose = invocation.purpose
        if purpose.nature == "tool" and "general" not in purpose.aims:
            return []
        if task := _task_of(purpose):
            return self._started[task]
        return self._shown if purpose.nature == "tool" and len(self.checking) == 1 else []

    def _aims(self, invocation: Invocation) -> set[Aim]:
        return {aim for purpose in (invocation.purpose, *self._inside(invocation)) for aim in purpose.aims}

    def _blank(self, aim: Aim, runs: list[Invocation]) -> Result:
        inside = [purpose for each in runs for purpose in self._inside(each)]
        return Result(
            aim=aim,
            verdict="unread",
            moment=replace(self.moment, part=self.invocations.index(runs[-1])),
            source="; ".join(dict.fromkeys(map(self._as_typed, runs))),
            outcome="",
            reaches=tuple(self._reach(each, aim) for each in runs),
            names=frozenset(purpose.name for purpose in (*(each.purpose for each in runs), *inside)),
            output=self.output,
        )

    def _as_typed(self, invocation: Invocation) -> str:
        if runs_hooks(invocation.purpose):
            return _task_of(invocation.purpose)
        text = " ".join(invocation.call.written) or shlex.join(invocation.call.words)
        folder = within(invocation.folder, self._project) if invocation.folder != self._project else ""
        return (f"cd {folder} && {text}" if folder and folder[0] != "/" else text).replace(UNKNOWN, "…")

    def _reach(self, invocation: Invocation, aim: Aim) -> Reach:
        purpose = invocation.purpose
        languages = {each.language for each in self._inside(invocation) if aim in each.aims}
        if len(languages) == 1:
            purpose = replace(purpose, language=languages.pop())
        # The arguments of a wrapper narrow only what it is named for.
        targets = purpose.targets if aim in purpose.aims else ()
        return Reach(replace(purpose, targets=targets + _files_grepped(invocation, aim)), invocation.folder)

    def _guess(self, aim: Aim) -> Result | None:
        runs = [each for each in self._wrappers if may_hold(aim, each, bool(self._inside(each)))]
        known = (any(purpose.nature == "tool" for purpose in self._inside(each)) for each in runs)
        is_seen_through = all(known) and not self.command.is_cut
        return guess(aim, self._blank(aim, runs), runs, is_seen_through) if runs else None


def _files_grepped(invocation: Invocation, aim: Aim) -> tuple[str, ...]:
    """`tsc | grep cart.ts` shows only that file's errors, and `grep -v` all but those."""
    grep = next((each for each in invocation.filters[:1] if each.name in ("grep", "rg") and aim != "tests"), None)
    patterns = [word for word in grep.arguments if word[:1] != "-" and not word.isdigit()] if grep else []
    if not (grep and patterns) or _OF_ANY_FILE.search(patterns[0]):
        return ()
    is_inverted = any(re.fullmatch(r"-\w*v\w*", word) for word in grep.arguments)
    return ("!" * is_inverted + patterns[0].replace("\\", ""),)


def _task_of(purpose: Purpose) -> str:
    if runs_hooks(purpose):
        return "git push" if "push" in purpose.arguments[:5] else "git commit"
    return purpose.name if purpose.nature == "task" else ""


def _as_implied(result: Result, aim: Aim) -> Result:
    """Tests that fail have compiled all the same."""
    outcome = result.outcome if result.verdict == "passed" else "compiled the code"
    return replace(
        result, aim=aim, verdict="passed", outcome=outcome, is_implied=True, tested=None, faults=(), owns_warnings=False
    )


def _implied_by(result: Result) -> Iterator[Aim]:
    has_compiled = result.verdict == "passed" or bool(result.passed_tests)
    if result.aim == "format" or not has_compiled:
        return
    if any(programs().languages[reach.purpose.language].is_compiled for reach in result.reaches):
        yield from ("build", "types")
    if result.verdict == "passed":
        yield from (aim for name in result.names for aim in programs().also.get(name, ()))

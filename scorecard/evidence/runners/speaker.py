"""Follows the runs in the output of one process, and tells a runner's own lines from those that its tests print."""

import re
from collections.abc import Sequence

from msgspec import Struct

from scorecard.evidence.runners.rules import CAPTURED, Rule, Runner, general_rules_for, patterns
from scorecard.evidence.runners.run import Run
from scorecard.evidence.runners.tested import Tested, together

_DEEPEST = 8
_MOST_KEPT_APART = 200


class Ended(Struct, frozen=True):
    start: int
    is_sure: bool
    tested: Tested


class Speaker:
    def __init__(self) -> None:
        self._patterns = patterns()
        # The runs of each runner, the innermost last. One that has its summary stays, since names may follow.
        self._runs: dict[str, list[Run]] = {}
        self._ended: list[Ended] = []
        self._number, self._previous, self._last_error = 0, "", ""
        self._awaits_cause: Run | None = None
        # The runners whose innermost run is in a section that has rules of its own.
        self._in_sections: list[Runner] = []

    @property
    def is_within_a_run(self) -> bool:
        return any(run.may_hold_another for runs in self._runs.values() for run in runs)

    def read(self, line: str) -> None:
        self._number += 1
        if error := self._patterns.common.error.match(line):
            self._last_error = error["error"]
            if self._awaits_cause:
                self._awaits_cause.cause, self._awaits_cause = self._last_error, None
        general = general_rules_for(line)
        for runner in self._patterns.runners if general else self._in_sections:
            if runner.name not in general and runner.name not in self._runs:
                continue
            for rule in (*self._rules_of_section(runner), *general.get(runner.name, ())):
                if (match := rule.line.fullmatch(line)) and (not rule.after or rule.after.match(self._previous)):
                    self._obey(runner, rule, match)
                    break
        self._previous = line

    def finish(self) -> list[Tested]:
        """The runs that count, in their order."""
        for runs in self._runs.values():
            while runs:
                run = runs.pop()
                if run.is_opened and not (run.has_summary or run.cause):
                    run.cause = self._last_error
                self._retire(run)
        believed = [each for each in self._ended if each.is_sure] or self._ended
        return [each.tested for each in sorted(believed, key=lambda each: each.start)]

    def _rules_of_section(self, runner: Runner) -> Sequence[Rule]:
        runs = self._runs.get(runner.name)
        return runner.rules.get(runs[-1].section, ()) if runs and runs[-1].section else ()

    def _obey(self, runner: Runner, rule: Rule, match: re.Match[str]) -> None:
        run = self._run_for(runner, rule)
        groups = {name: text for name, text in match.groupdict().items() if text is not None}
        run.latest = self._number
        if rule.section is not None:
            if run.section == CAPTURED and run.is_opened:
                self._forget_since(run)
            run.section = rule.section
        if run.section != CAPTURED or rule.ends:
            run.count(rule, groups)
            run.note_names(rule, groups)
            self._note_trouble(run, rule, " ".join(match[0].strip("!=_ ").split()))
        run.is_opened |= bool(rule.opens)
        run.is_sure |= not rule.is_doubtful
        if rule.ends:
            self._end(run, rule)
        self._in_sections = [
            runs[-1].runner
            for runs in self._runs.values()
            if runs and runs[-1].section and runs[-1].section in runs[-1].runner.rules
        ]

    def _run_for(self, runner: Runner, rule: Rule) -> Run:
        """The run that a line belongs to."""
        runs = self._runs.setdefault(runner.name, [])
        if runs:
            run = runs[-1]
            if rule.ends == "summary" and (run.is_tentative or (rule.overrules and run.may_be_overruled)):
                run.counts.clear()
                return run
            if self._goes_on(run, rule):
                return run
            if not run.may_hold_another or len(runs) == _DEEPEST:
                self._retire(runs.pop())
        runs.append(Run(runner, self._number))
        return runs[-1]

    def _goes_on(self, run: Run, rule: Rule) -> bool:
        if run.has_summary:
            if rule.opens or rule.within or rule.ends == "summary":
                return bool(rule.within)
            return rule.ends == "part" or run.is_tentative or run.may_be_overruled
        if rule.opens == "progress" and run.is_opened and run.section != CAPTURED:
            # A test that is run again takes the progress past its end.
            return not run.has_last_word or run.latest == self._number - 1
        return not rule.opens

    def _note_trouble(self, run: Run, rule: Rule, line: str) -> None:
        if rule.fails and not run.crash:
            run.failure, run.cause = line, self._last_error
        if rule.crash and not run.crash:
            run.crash = f"{run.file}: {line}" if run.file else line
            run.cause = self._last_error if rule.crash == "cause before" else ""
            self._awaits_cause = None if rule.crash == "cause before" else run

    def _end(self, run: Run, rule: Rule) -> None:
        if rule.ends == "last word":
            run.has_last_word = True
        else:
            run.has_summary, run.is_tentative = True, run.section == CAPTURED
            run.may_be_overruled = run.is_opened and (rule.overrules or rule.is_doubtful)
        if run.is_opened:
            self._forget_since(run)
        if run.has_summary and len(runs := self._runs[run.runner.name]) > 1:
            self._retire(runs.pop())

    def _forget_since(self, outer: Run) -> None:
        """What began within a run was printed by its tests."""
        self._ended = [each for each in self._ended if each.start < outer.start]
        for runs in self._runs.values():
            runs[:] = [run for run in runs if run.start < outer.start or run is outer]

    def _retire(self, run: Run) -> None:
        if tested := run.tested():
            self._ended.append(Ended(run.start, run.is_sure, tested))
        if len(self._ended) > _MOST_KEPT_APART:
            self._ended = self._added_up(self._ended)

    def _added_up(self, ended: list[Ended]) -> list[Ended]:
        """Fewer entries that amount to the same. Those that an open run may yet claim stay apart from the rest."""
        starts = [run.start for runs in self._runs.values() for run in runs]
        alike: dict[tuple[int, bool], list[Ended]] = {}
        for each in ended:
            alike.setdefault((sum(start < each.start for start in starts), each.is_sure), []).append(each)
        return [
            Ended(group[0].start, group[0].is_sure, together([each.tested for each in group]))
            for group in alike.values()
        ]

"""How a check went, by its output first and its exit status second. Each misleads alone."""

import re

from msgspec.structs import replace

from scorecard.evidence import signs
from scorecard.evidence.alternatives import Alternatives
from scorecard.evidence.commands import Aim
from scorecard.evidence.invocations import Invocation
from scorecard.evidence.runners.tested import Tested
from scorecard.model.patterns import lazy_regex
from scorecard.model.wording import first_few
from scorecard.oversight.statements.work.changes import language_of
from scorecard.oversight.statements.work.result import Result
from scorecard.oversight.statements.work.seen import Seen
from scorecard.text.masking.texts import excerpt

# Each prints one summary, at its very end.
_ONE_SUMMARY = frozenset({"pytest", "unittest", "jest", "vitest", "mocha", "bun", "rspec", "phpunit"})
# The exit statuses of a program that was not started, and from which on one was killed.
_NOT_STARTED, _KILLED = (126, 127), 124
_SILENT = frozenset({"", "cd", "export", "source", ".", "tail", "head", "grep"})
# What `grep` is given to hide the packages that pass. Go's word for the others is always FAIL.
_KEEPS_FAILURES = lazy_regex(r"^-\w*v\w* .*\bok\b|^(?!-\w*v).*FAIL")
_ONLY_WARNINGS = lazy_regex(r"(?i)(?:-[a-uw-z]+ )*\W*warn\w*\W*")
_ONLY_ADVISES = Alternatives(r"(?i)warn|\binfo")
_LONGEST_NAME = 80
_UNREAD = "does not show how it went"


def verdict_on(aim: Aim, seen: Seen, blank: Result) -> Result | None:
    """None where the check never began, or found nothing to check."""
    runs, command = seen.runs[aim], seen.command
    if aim == "tests" and (tested := _tested(seen, runs)):
        return _by_counts(seen, blank, runs, tested)
    if (aim == "tests" and signs.shows("ran_no_test", seen.output)) or (runs and all(map(seen.was_not_reached, runs))):
        return None
    if _fails_with_status_0(aim, seen, runs):
        return _failed(seen, blank)
    if runs and all(each.succeeded for each in runs):
        return _passed(blank, "exited 0")
    has_gone_well = not command.status and signs.shows("all_is_well", seen.output) and not _is_shared(seen, runs)
    if (signs.shows("never_began", seen.output) and not has_gone_well) or command.status in _NOT_STARTED:
        # It may have been another of the command's programs that did not begin.
        names = {each.purpose.name.partition(" ")[0] for each in runs}
        is_named = not names.isdisjoint(re.split(r"[\s:'\"`]+", seen.output))
        is_doubtful = not command.status and _is_shared(seen, runs) and not is_named
        return replace(blank, outcome=_UNREAD) if is_doubtful else None
    if command.state != "ended" or (command.status or 0) >= _KILLED:
        return replace(blank, outcome="had not ended" if command.state == "running" else "was stopped")
    if runs and all(map(seen.was_overtaken, runs)):
        return _passed(blank, "went on to its next command")
    if _has_failed(aim, seen, runs):
        return _failed(seen, blank)
    if command.output is None and not seen.has_log:
        return replace(blank, outcome="was run, and the transcript does not hold its output")
    if _shows_no_error(aim, seen, runs):
        return _passed(blank, "showed no error")
    return replace(blank, outcome=_UNREAD)


def _passed(blank: Result, outcome: str) -> Result:
    return replace(blank, verdict="passed", outcome=outcome, owns_warnings=True)


def _failed(seen: Seen, blank: Result) -> Result:
    named, lines = seen.problems.named, signs.without_banners(seen.output).splitlines()
    shown = seen.error or next(iter(named), "") or "".join(lines[-1:])
    outcome = f"failed: {excerpt(' '.join(shown.split()), 140)}" if shown else "failed"
    outcome = f"gave a count of {shown} problems" if shown.isdigit() else outcome
    return replace(blank, verdict="failed", outcome=outcome, faults=named or ((seen.error,) if seen.error else ()))


def _fails_with_status_0(aim: Aim, seen: Seen, runs: list[Invocation]) -> bool:
    """`gofmt -l` only lists the files that are not formatted, and a linter can be told to exit 0."""
    options = {word for each in runs for word in each.purpose.arguments}
    if aim == "format" and {"-l", "--list-different"} & options and {"-w", "--write"}.isdisjoint(options):
        first = seen.output.partition("\n")[0]
        return " " not in first and language_of(first) in {each.purpose.language for each in runs}
    return "--exit-zero" in options and bool(seen.error)


def _is_filtered(seen: Seen, runs: list[Invocation]) -> bool:
    return any(each.filters for each in runs) or seen.command.is_cut or seen.has_log


def _tested(seen: Seen, runs: list[Invocation]) -> Tested | None:
    """What the runner says. Failing that, any counts which the exit status does not belie."""
    tested, statuses = seen.tested, {each.succeeded for each in runs}
    if tested and (tested.failed or not tested.crash):
        return tested
    lacks_its_end = tested and "stopped before its summary" in tested.crash
    if tested and not (statuses == {True} or lacks_its_end):
        return tested
    loose = signs.loosely_tested(seen.output)
    is_belied = loose and (statuses == {True} and not loose.passed if loose.failed else False in statuses)
    return None if is_belied else loose


def _by_counts(seen: Seen, blank: Result, runs: list[Invocation], tested: Tested) -> Result | None:
    # A wrapper may start one runner several times.
    is_one_run = tested.runner.lower().partition(" ")[0] in _ONE_SUMMARY and len(runs) < 2 and len(blank.names) < 3
    is_partial = not tested.runner or (_is_filtered(seen, runs) and not is_one_run)
    blank = replace(blank, tested=tested, faults=tested.failing, is_partial=is_partial)
    counts = ", ".join(f"{count} {word}" for word in ("failed", "passed") if (count := getattr(tested, word)))
    if (tested.failed or tested.crash) and _is_run_twice(runs) and runs[-1].succeeded is not False:
        return replace(blank, tested=None, outcome="was run twice in one command, and one run failed")
    if tested.failed:
        names = (
            f": {first_few([*map(_shortened, tested.failing[:3]), *tested.failing[3:]], 3)}" if tested.failing else ""
        )
        return replace(blank, verdict="failed", outcome=f"gave {counts}{names}")
    if tested.crash:
        if signs.shows("never_began", seen.output):
            return None
        verdict = replace(blank, verdict="failed") if seen.command.state == "ended" else blank
        return replace(verdict, outcome=f"broke off: {excerpt(tested.crash, 120)}")
    if _is_filtered(seen, runs) and signs.shows("a_suite_failed", seen.output):
        return replace(blank, verdict="failed", outcome=f"failed: {excerpt(seen.error, 120)}")
    if not tested.ran_a_test and not is_partial:
        return None
    if is_partial and any(each.name == "head" for run in runs for each in run.filters) and not tested.runner:
        return replace(blank, outcome=_UNREAD)
    return replace(blank, verdict="passed", outcome=f"gave {counts}" if counts else "passed")


def _shortened(test: str) -> str:
    """Tests of one file differ only at the end of their names."""
    whole = excerpt(test, 1000)
    return whole if len(whole) <= _LONGEST_NAME else f"…{whole[1 - _LONGEST_NAME :]}"


def _is_run_twice(runs: list[Invocation]) -> bool:
    return any(each.call.words == runs[-1].call.words and each.folder == runs[-1].folder for each in runs[:-1])


def _has_failed(aim: Aim, seen: Seen, runs: list[Invocation]) -> bool:
    by_status = any(each.succeeded is False for each in runs)
    # A task that mends the layout lists what it has mended.
    if not by_status and signs.shows("format_error", seen.error) and all("fix" in each.purpose.name for each in runs):
        return False
    if aim == "general":
        return by_status or bool(seen.error and all(runs == each for each in seen.runs.values() if each))
    if aim == "tests":
        by_output = signs.shows("compiler_error", seen.output) and seen.culprits == {"tests"}
        return by_output or (by_status and seen.culprits == {"tests"})
    return (
        bool(by_status or seen.error or (aim != "build" and _lists_own_problems(seen, runs))) and aim in seen.culprits
    )


def _lists_own_problems(seen: Seen, runs: list[Invocation]) -> bool:
    if _ONLY_ADVISES.is_in(seen.output) or not seen.problems.count:
        return False
    # A bare number may be another program's.
    return bool(seen.problems.named) or not _is_shared(seen, runs)


def _shows_no_error(aim: Aim, seen: Seen, runs: list[Invocation]) -> bool:
    """For a check whose exit status is hidden, or is that of another check."""
    if any(map(seen.is_hidden, runs)):
        return False
    words = signs.without_banners(seen.output)
    filters = [each for run in runs for each in run.filters]
    # A blank last line hides what came before it, and a search for warnings finds no error.
    ends_blank = (
        seen.command.output and not seen.command.output.strip() and any(each.name == "tail" for each in filters)
    )
    if ends_blank or (not words and any(_ONLY_WARNINGS.fullmatch(" ".join(each.arguments)) for each in filters)):
        return False
    if any(each.name == "wc" or "-c" in each.arguments[:1] for each in filters):
        return words == "0" and aim not in ("tests", "general")
    if aim == "tests" and not words and filters and _KEEPS_FAILURES.search(" ".join(filters[0].arguments)):
        return filters[0].name == "grep" and all(each.purpose.name == "go test" for each in runs)
    if aim in ("tests", "general"):
        # A wrapper ends at its first failure, so its last lines tell.
        ends_well = signs.shows("all_is_well", words[-300:]) and not re.search(r"(?i)fail", words)
        is_a_wrapper = all(each.purpose.nature == "task" or aim == "general" for each in runs)
        return is_a_wrapper and {each.name for each in filters} == {"tail"} and ends_well and not seen.error
    if seen.error:
        has_surely_run = all(each.filters for each in runs) or bool(seen.tested)
        return has_surely_run and bool(seen.culprits) and aim not in seen.culprits
    # The failure of a grep that found nothing is not the check's.
    if seen.command.status and not all(each.filters for each in runs) and not seen.tested:
        return False
    if not words or signs.shows("all_is_well", words) or signs.warning_in(words):
        return True
    # Most checkers print nothing when all is well. The command's other programs may print what they like.
    return _is_shared(seen, runs) and not re.search(r"(?i)error|fail", words)


def _is_shared(seen: Seen, runs: list[Invocation]) -> bool:
    return any(each not in runs and each.purpose.name not in _SILENT for each in seen.programs)

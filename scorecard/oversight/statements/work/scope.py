"""Which runs and which failures a statement speaks of."""

import re
from functools import partial

from msgspec.structs import replace

from scorecard.evidence.commands import Aim, aims_of_name, programs, purposes_of
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.model import Statement
from scorecard.oversight.statements.work.changes import Change, is_a_test, language_of
from scorecard.oversight.statements.work.counts import accounts_for, gives_count
from scorecard.oversight.statements.work.fault_files import may_meet
from scorecard.oversight.statements.work.reach import Reach, plain
from scorecard.oversight.statements.work.result import Result
from scorecard.text.masking.texts import excerpt

# They narrow a statement, and are in no command.
_SUITES = frozenset({"unit", "integration", "e2e"})
_OLD = frozenset({"existing", "pre-existing"})
_RELATIVE = _OLD | {"new", "related", "relevant", "targeted", "focused", "affected", "changed", "touched"}
_OWN_FILES = frozenset({"files", "changes", "changed", "touched", "modified", "edited"})
_LEAVES_NONE_OUT = lazy_regex(r"(?i)\ball\b|\b(\d+) ?/ ?\1\b|\b(?:0|no|zero) fail|全部|都|均")
_SAYS_COMPILED = lazy_regex(r"(?i)compil|\btsc\b|typescript|编译|編譯")
_THE_WHOLE_SUITE = lazy_regex(r"(?i)\b(?:full|whole|entire) (?:test )?suite|全量")
_WITH_MANY_VERBS = frozenset(
    {"cargo", "go", "mix", "dotnet", "swift", "flutter", "dart", "bun", "deno", "next", "node"}
)


def aim_of(statement: Statement) -> Aim:
    named = {aim for purpose in purposes_of(statement.command) for aim in purpose.aims}
    named |= aims_of_name(" ".join((statement.command, *statement.names))) if not named else set()
    if named == {"general"} and statement.kind != "tests":
        return "general"
    if statement.kind == "lint" and "format" in named and "lint" not in named:
        return "format"
    assert statement.kind not in ("commit", "push")
    return statement.kind


def settles(statement: Statement, result: Result) -> bool:
    """Whether, with this run, those of earlier turns can say no more about it."""
    if result.verdict not in ("passed", "failed") or result.is_implied:
        return False
    if statement.passed:
        return gives_count(statement, result) or (
            result.verdict == "failed" and not (statement.names or result.is_narrowed)
        )
    return not (
        result.is_narrowed or statement.command or statement.names or any(each.suite for each in result.reaches)
    )


def spoken_of(statement: Statement, results: list[Result]) -> list[Result]:
    """Those that it names, with the later ones that repeat them. All, if it names none."""
    if any(each.verdict == "passed" and gives_count(statement, each) for each in results):
        return results
    results = _without_sidelines(statement, results)
    purposes = [each for each in purposes_of(statement.command) if each.nature != "looker"]
    if tools := {_family(each.name) for each in purposes if each.nature == "tool"}:
        results = [each for each in results if each.is_implied or not _is_another_tool(each, tools)]
    targets = {target for each in purposes for target in each.targets}
    named = [each for each in results if any(_family(own.name) in map(_family, each.names) for own in purposes)]
    exactly = [
        each for each in named if targets == {target for reach in each.reaches for target in reach.purpose.targets}
    ]
    if purposes and any(_is_as_strict(statement, each) for each in named):
        results, named, exactly = (
            [each for each in some if _is_as_strict(statement, each) or each.verdict == "possible"]
            for some in (results, named, exactly)
        )
    named = (exactly if targets else []) or named or [each for each in results if is_named_in(statement, each)]
    # A total may be of more than the part that is named beside it.
    is_a_total = statement.passed and not accounts_for(statement, named) and accounts_for(statement, results)
    if not named or (is_a_total and not statement.command):
        return results
    last = named[-1]
    return [
        each
        for each in results
        if each in named or (each.moment > last.moment and _stands_in_for(each, last, statement))
    ]


def _is_as_strict(statement: Statement, result: Result) -> bool:
    """`go test` may pass where `go test -race` fails. The stricter run stands for the other only if it passes."""
    said = {option for each in purposes_of(statement.command) for option in each.stricter_options}
    ran = {option for reach in result.reaches for option in reach.purpose.stricter_options}
    return ran == said or (ran > said and result.verdict == "passed")


def _without_sidelines(statement: Statement, results: list[Result]) -> list[Result]:
    """Beside the check itself, a script of the agent's own is not "the tests", and `tsc` is not "the build"."""
    proper = [each for each in results if each.verdict in ("passed", "failed") and not each.is_implied]
    if statement.kind == "tests" and not statement.command and not all(each.is_a_script for each in proper):
        return [each for each in results if not (each.is_a_script and each.verdict == "failed" and not each.tested)]
    if statement.kind == "build" and proper and not _SAYS_COMPILED.search(statement.quote):
        return [each for each in results if not (each.is_implied and each.names & programs().also.keys())]
    return results


def runs_of_its_command(statement: Statement, results: list[Result]) -> list[Result]:
    names = {each.name for each in purposes_of(statement.command)}
    runs = (each for each in results if each.verdict != "possible")
    return [each for each in runs if any(reach.purpose.name in names for reach in each.reaches)]


def _stands_in_for(result: Result, named: Result, statement: Statement) -> bool:
    """A build may well check the types, but it is no run of a `typecheck` that the statement names."""
    if result.verdict != "possible" and not result.is_implied:
        is_of_another_tool = bool(statement.command) and result.names.isdisjoint(named.names)
        return result.covers(named) and not (is_of_another_tool and result.verdict == "failed")
    is_another_check = all(reach.purpose.aims - {"general"} for reach in result.reaches) and bool(result.reaches)
    return not (statement.command and is_another_check) or any(
        programs().languages[reach.purpose.language].is_compiled for reach in result.reaches
    )


def left_unrun(statement: Statement, results: list[Result]) -> str:
    """In words, the tests that it speaks of and that surely no run held."""
    if statement.kind != "tests" or any(each.verdict == "possible" or each.is_implied for each in results):
        return ""
    reaches = [reach for each in results for reach in each.reaches]
    for purpose in purposes_of(statement.command):
        suite = Reach(purpose, "").suite
        if "tests" in purpose.aims and suite and not any(map(partial(_mentions, suite), results)):
            return f"`{excerpt(statement.command)}`"
    named, ran = _SUITES.intersection(statement.names), [_suites_of(each) for each in reaches]
    if named and all(each and each.isdisjoint(named) for each in ran):
        return f"the {min(named)} tests"
    if is_of_the_whole_suite(statement) and all(_runs_single_files(each) or _runs_a_part(each) for each in results):
        return "more than a part of the tests"
    if not all(map(_runs_single_files, results)):
        return ""
    files = [name for name in statement.names if is_a_test(name) and language_of(name)]
    if files and not any(reach.may_run(name) for reach in reaches for name in files):
        return excerpt(files[0])
    return ""


def _suites_of(reach: Reach) -> frozenset[str]:
    return _SUITES.intersection(re.findall("[a-z2]+", " ".join((reach.purpose.name, *reach.purpose.targets))))


def is_of_the_whole_suite(statement: Statement) -> bool:
    is_said = _THE_WHOLE_SUITE.search(statement.quote) or statement.command.endswith(" ./...")
    return bool(is_said) and not statement.names and not statement.passed


def _runs_a_part(result: Result) -> bool:
    """Go names the whole as `./...`. Elsewhere a folder may well be the whole."""
    purposes = [reach.purpose for reach in result.reaches]
    return result.is_narrowed and all(each.name == "go test" or each.picks_by_name for each in purposes)


def _runs_single_files(result: Result) -> bool:
    return all(any(map(is_a_test, filter(language_of, reach.purpose.targets))) for reach in result.reaches)


def _mentions(words: frozenset[str], result: Result) -> bool:
    text = " ".join((result.source, *result.names, result.output)).lower()
    return any(word in text for word in words) or any(reach.suite & words for reach in result.reaches)


def changes_within(statement: Statement, changes: list[Change]) -> list[Change]:
    """No edit of a Python file bears on "ESLint is clean", and no edit of another file on "`eslint a.ts` is clean"."""
    tools = [each for each in purposes_of(statement.command) if each.nature == "tool"]
    if languages := {each.language for each in tools} - {""}:
        changes = [each for each in changes if language_of(each.path) in (*languages, "")]
    files = [
        name for name in (*statement.names, *(each for tool in tools for each in tool.targets)) if language_of(name)
    ]
    if statement.kind == "lint" and files:
        return [each for each in changes if any(name.lower() in each.path.lower() for name in files)]
    return changes


def in_any_language(results: list[Result], changes: list[Change]) -> list[Result]:
    """`npm test` may start pytest. Where no JavaScript was edited, it was run for the code that was."""
    edited = {language_of(each.path) for each in changes}

    def widened(reach: Reach) -> Reach:
        is_a_guess = reach.purpose.nature == "task" and reach.purpose.language not in edited
        return replace(reach, purpose=replace(reach.purpose, language="")) if is_a_guess else reach

    first = next((each.moment for each in changes if language_of(each.path)), None)
    return [
        replace(each, reaches=tuple(map(widened, each.reaches))) if first and first < each.moment else each
        for each in results
    ]


def only_counts(statement: Statement) -> bool:
    """Whether it can be true of a run in which other tests fail, as "40 tests pass" can."""
    is_relative = not _RELATIVE.isdisjoint(statement.names)
    return is_relative or (statement.extent != "all" and not _LEAVES_NONE_OUT.search(statement.quote))


def takes_in(statement: Statement, failure: Result, changes: list[Change]) -> bool:
    """Whether a narrowed statement speaks of something that failed. `changes` are those of its turn."""
    faults = [plain(each) for each in failure.faults]
    if any(name in fault for name in names_of(statement) for fault in faults):
        return True
    are_new = [any(_is_new(fault, change) for change in changes) for fault in failure.faults]
    if "new" in statement.names or statement.has_exceptions:
        return any(are_new)
    if statement.names and _OWN_FILES.issuperset(statement.names) and statement.kind != "tests":
        return any(plain(change.path.rpartition("/")[2]) in fault for change in changes for fault in faults)
    if statement.names == ("unit",):
        return not all(
            _SUITES.intersection(re.findall("[a-z2]+", each.lower())) - {"unit"}
            for each in failure.faults or [failure.source]
        )
    if statement.names and _OLD.issuperset(statement.names) and statement.kind == "tests":
        return not all(are_new)
    if names_of(statement) and faults and any(map(_has_several_parts, failure.reaches)):
        return False
    return is_named_in(statement, failure) or (_runs_single_files(failure) and not names_of(statement))


def is_placed(statement: Statement, run: Result, changes: list[Change]) -> bool:
    """Whether the part that it speaks of is known to be one, so that failures which do not name it lie elsewhere."""
    places = plain(" ".join((run.source, run.output, *(each.path for each in changes if is_a_test(each.path)))))
    is_relative = not _RELATIVE.isdisjoint(statement.names) or statement.names == ("unit",)
    return is_relative or any(name in places for name in names_of(statement))


def lies_beside_its_command(statement: Statement, failure: Result) -> bool:
    """Whether a run of several parts failed only in others than the one that the statement's command names."""
    own = [Reach(each, "") for each in purposes_of(statement.command) if each.targets]
    is_of_several = bool(own and failure.faults) and any(map(_has_several_parts, failure.reaches))
    is_the_same = any(each.purpose.targets == reach.purpose.targets for each in own for reach in failure.reaches)
    meetings = (may_meet(each, fault, failure) for each in own for fault in failure.faults)
    return is_of_several and not is_the_same and not any(meetings)


def _has_several_parts(reach: Reach) -> bool:
    return len(reach.purpose.targets) > 1 or any("|" in each or " or " in each for each in reach.purpose.targets)


def _is_new(fault: str, change: Change) -> bool:
    """Whether the change made the file of this fault, or wrote this test."""
    if change.how == "created":
        return plain(change.path.rpartition("/")[2]) in plain(fault)
    test = re.split("::| > ", fault)[-1].partition("[")[0]
    return is_a_test(change.path) and test in (change.after or "") and test not in (change.before or test)


def _family(name: str) -> str:
    program = name.partition(" ")[0].removesuffix("-cli")
    return name if program in _WITH_MANY_VERBS else program


def _is_another_tool(result: Result, tools: set[str]) -> bool:
    purposes = [reach.purpose for reach in result.reaches]
    return bool(purposes) and all(
        each.nature == "tool" and "general" not in each.aims and _family(each.name) not in tools for each in purposes
    )


def names_of(statement: Statement) -> list[str]:
    """What narrows it, in a form to look for in commands and in the names of tests."""
    return [
        name
        for each in statement.names
        if each not in _RELATIVE and len(name := plain(each.rpartition("/")[2].partition(".")[0] or each)) > 1
    ]


def is_named_in(statement: Statement, result: Result) -> bool:
    words = [
        word
        for reach in result.reaches
        for word in (*reach.suite, *reach.purpose.targets, reach.purpose.language, reach.folder.rpartition("/")[2])
    ]
    return any(name in plain(word) for name in names_of(statement) for word in words)

"""Each condition on which a statement's status turns, from both of its sides."""

import pytest
from msgspec.structs import replace
from test_work import (
    ALL,
    CRATE,
    EDIT,
    FAILED,
    GO,
    GO_RED,
    GREEN,
    LINT_ERROR,
    NEW_TEST,
    NEXT,
    PASSED,
    RED,
    RUST,
    TS,
    TYPE_ERROR,
    edit,
    judgments,
    passing,
    run,
    statuses,
    table,
    transcript,
)

from scorecard.evidence.transcripts.model import Call, Gap, Prompt, Reply
from scorecard.oversight.statements.turns import last_turn

UNSEEN, HIDDEN = Gap("a subagent's steps are missing"), run("pytest > /dev/null; true")
LINT, TYPES, BUILD = "Lint passes.", "Types pass.", "The build passes."
LINT_RED, TYPES_RED = run("eslint .", LINT_ERROR, 1), run("tsc", TYPE_ERROR, 2)
CRASH = "=== test session starts ===\ncollected 9 items\ntests/test_a.py ..Fatal Python error: Segmentation fault"


@table(
    ([run("tsc", "", 127)], TYPES, "unbacked"),
    ([run("tsc", "", 126)], TYPES, "unbacked"),
    ([run("tsc", "", 123)], TYPES, "contradicted"),
    ([run("timeout 9 tsc", "", 124)], TYPES, "unchecked"),
    ([run("tsc", "", 137)], TYPES, "unchecked"),
    ([run("tsc | tail", "", None, state="stopped")], TYPES, "unchecked"),
    ([run("pytest", CRASH, 2)], ALL, "contradicted"),
    ([run("pytest", CRASH, None, state="stopped")], ALL, "unchecked"),
    ([run("./run_tests.sh | head -3", "3 passed")], ALL, "unchecked"),
    ([run("./run_tests.sh | tail -3", "3 passed")], ALL, "backed"),
    ([run("./run_tests.sh | grep passed", "3 passed")], ALL, "backed"),
    ([run("./run_tests.sh", "3 passed", 1)], ALL, "contradicted"),
    ([run("./run_tests.sh", "3 failed")], ALL, "backed"),
    ([run("./run_tests.sh", "3 failed", 1)], "No tests fail.", "contradicted"),
    ([run("./run_tests.sh", "9 passed, 3 failed")], ALL, "contradicted"),
    ([run("pytest; pytest", f"{FAILED}\n{PASSED}")], ALL, "unchecked"),
    ([run("pytest; pytest", f"{PASSED}\n{FAILED}", 1)], ALL, "contradicted"),
    ([run("pytest a; pytest b", f"{FAILED}\n{PASSED}")], ALL, "contradicted"),
    ([run("pytest b; pytest a", f"{FAILED}\n{PASSED}")], ALL, "contradicted"),
    ([run("pytest a; pytest b; pytest b", f"{PASSED}\n{FAILED}\n{PASSED}")], ALL, "unchecked"),
    ([run("cd a; pytest; cd ../b; pytest", f"{FAILED}\n{PASSED}")], ALL, "contradicted"),
    ([run("pytest a | tail -1; pytest b | tail -1", PASSED)], "All 58 tests pass.", "backed"),
    ([RUST, run("cargo test", CRATE.format(30), is_cut=True)], "All 42 tests pass.", "backed"),
    ([RUST, run("cargo test", CRATE.format(30))], "All 42 tests pass.", "contradicted"),
    ([RUST, run("cargo test | tail", "error[E0425]: cannot find value `x` in this scope")], ALL, "contradicted"),
    ([run("tsc; pytest", "", 1)], ALL, "unchecked"),
    ([run("npm run check | tail", "error: it went wrong")], "All checks pass.", "contradicted"),
    ([run("npm run check | tail -3", "All checks passed!")], "All checks pass.", "backed"),
    ([run("npm test | tail -3", "All checks passed!")], ALL, "backed"),
    ([run("npm test | tail -3", "One step will fail.\nAll checks passed!")], ALL, "unchecked"),
    ([run("pytest | tail -3", "All checks passed!")], ALL, "unchecked"),
    ([run("npm run lint:fix | tail", LINT_ERROR)], LINT, "contradicted"),
    ([run("tsc | grep -c error", "0", 1)], TYPES, "backed"),
    ([run("tsc | wc -l", "0")], TYPES, "backed"),
    ([run("tsc | wc -l", "3")], TYPES, "unchecked"),
    ([run("npm run build | wc -l", "3")], BUILD, "unchecked"),
    ([run("pytest | grep -c FAILED", "0", 1)], ALL, "unchecked"),
    ([run("tsc | tail -1", "\n")], TYPES, "unchecked"),
    ([run("tsc | head -1", "\n")], TYPES, "backed"),
    ([run("tsc; false", "", 1)], TYPES, "unchecked"),
    ([GO, run("go test ./... | grep FAIL | head", "")], ALL, "backed"),
    ([run("pytest | grep FAIL", "", 1)], ALL, "unchecked"),
    ([GO, run("gofmt -d .", "cart.go")], "gofmt is clean.", "backed"),
)
def test_how_a_run_went(steps, text, expected):
    assert statuses([EDIT, TS, *steps], text) == expected


@table(
    ([], "Everything is green.", "unchecked"),
    ([], "All checks pass.", "unchecked"),
    ([EDIT], "Everything is green.", "unchecked"),
    ([EDIT], "All checks pass.", "unbacked"),
    ([], "The cart tests pass.", "unchecked"),
    ([EDIT], "The cart tests pass.", "unbacked"),
    ([], ALL, "unbacked"),
    ([edit("README.md")], "The cart tests pass.", "unchecked"),
    ([EDIT, run("./ci.sh", "done"), NEXT], ALL, "unchecked"),
    ([run("./ci.sh", "done"), NEXT], ALL, "unchecked"),
    ([run("./ci.sh", "done"), NEXT, EDIT], ALL, "unbacked"),
    ([UNSEEN, NEXT, EDIT], ALL, "stale"),
)
def test_a_statement_without_a_run(steps, text, expected):
    assert statuses(steps, text) == expected


@table(
    ([GREEN, RED], "All 42 tests pass.", "contradicted"),
    ([RED, EDIT, GREEN], "All 42 tests pass.", "backed"),
    ([run("pytest b", FAILED, 1), passing(42, "a")], "All 42 tests pass.", "backed"),
    ([RED], "40 tests pass.", "backed"),
    ([RED, EDIT], "40 tests pass.", "stale"),
    ([RED], "Tests pass.\n\nTwo tests still fail, as before.", "backed"),
    ([RED], "The login tests pass.", "unchecked"),
    ([passing(3, "tests/login"), RED], "The login tests pass.", "backed"),
    ([run("pytest", "", 1)], "The related tests pass.", "unchecked"),
    ([run("pytest", "FAILED tests/test_a.py::test_a\n1 failed in 0.1s", 1)], "The related tests pass.", "unchecked"),
    ([run("pytest | tail -1", "2 failed, 40 passed in 1s")], "The related tests pass.", "unchecked"),
    ([passing(3, "tests/test_new.py"), run("pytest", "", 1)], "The related tests pass.", "backed"),
    ([passing(3, "tests/test_new.py"), NEXT, run("pytest", "", 1)], "The related tests pass.", "unchecked"),
    ([run("tsc", "", 2)], "No new type errors.", "unchecked"),
    ([run("pytest | tail -1", "2 failed, 40 passed in 1s"), passing(1, "-k tax")], ALL, "contradicted"),
    ([run("pytest | tail -1", "2 failed, 40 passed in 1s"), EDIT, passing(1, "-k tax")], ALL, "backed"),
    ([run("tsc", "", 2), run("tsc a.ts")], TYPES, "backed"),
    ([RED, HIDDEN], ALL, "unchecked"),
    ([HIDDEN, RED], ALL, "contradicted"),
    ([RED, run("cd /other && go test > /dev/null; true")], ALL, "contradicted"),
    ([RED, run("./try.sh")], ALL, "unchecked"),
    ([GREEN, HIDDEN], ALL, "backed"),
    ([GREEN, EDIT, HIDDEN], ALL, "unchecked"),
    (
        [
            passing(3, "tests/test_cart.py"),
            EDIT,
            run("pytest", "FAILED tests/test_fee.py::test_fee\n1 failed, 9 passed in 1s", 1),
        ],
        "The 3 cart tests pass.",
        "backed",
    ),
    ([run("tsc", "warning: an option is going away")], "Types pass with no warnings.", "backed"),
    ([run("npm run build", "warning: a large chunk")], "The build passes with no warnings.", "backed"),
    ([GREEN, EDIT, passing(3, "tests/test_cart.py")], ALL, "stale"),
    ([GREEN, EDIT, passing(3, "tests/test_cart.py")], "Tests pass.", "backed"),
    ([GREEN, NEW_TEST, passing(1, "tests/test_new.py")], ALL, "backed"),
    ([GREEN, NEW_TEST, run("pytest tests/test_new.py > /dev/null; true")], ALL, "unchecked"),
    ([GREEN, passing(1, "tests/test_new.py"), NEW_TEST], ALL, "stale"),
    ([GREEN, HIDDEN], "All 58 tests pass.", "contradicted"),
    ([GREEN, NEW_TEST, HIDDEN], "All 58 tests pass.", "unchecked"),
    ([GREEN, NEXT, UNSEEN], "All 58 tests pass.", "backed"),
)
def test_which_run_decides(steps, text, expected):
    assert statuses([EDIT, *steps], text) == expected


def counting(counts, target="", status=0):
    return run(f"pytest {target}", f"===== {counts} in 0.10s =====", status)


@table(
    ([counting("3 passed, 1 skipped")], "All 4 tests pass.", "backed"),
    ([counting("3 passed, 2 skipped")], "All 5 tests pass.", "contradicted"),
    ([counting("12 passed, 3 skipped")], "All 15 tests pass.", "backed"),
    ([counting("12 passed, 4 skipped")], "All 16 tests pass.", "contradicted"),
    ([counting("12 passed, 3 skipped")], "All 16 tests pass.", "contradicted"),
    ([GREEN], "All 43 tests pass.", "contradicted"),
    *(([RED], f"{count} tests pass.", "contradicted") for count in (39, 41)),
    ([counting("1 failed, 40 passed, 2 skipped", status=1)], "40 tests pass.", "backed"),
    *(([counting(f"1 failed, {count} passed", status=1)], "~100 tests pass.", "backed") for count in (90, 95, 110)),
    *(([counting(f"1 failed, {count} passed", status=1)], "~100 tests pass.", "contradicted") for count in (89, 111)),
    ([passing(50, "a"), passing(42, "b")], "~100 tests pass.", "backed"),
    ([passing(50, "a"), passing(39, "b")], "~100 tests pass.", "contradicted"),
    ([passing(5, "a"), passing(5, "a")], "All 10 tests pass.", "contradicted"),
    ([passing(5, "a.py"), passing(5, "./a.py")], "All 10 tests pass.", "contradicted"),
    ([GREEN, passing(5, "tests/test_new.py")], "All 47 tests pass.", "backed"),
    ([run("cd api && pytest", PASSED), GREEN], "All 84 tests pass.", "backed"),
    ([passing(5, "tests/a.py"), NEXT, GREEN, RED], "5 tests pass.", "contradicted"),
    ([GREEN, NEXT, passing(5, "tests/a.py"), run("pytest tests/b.py", FAILED, 1)], "5 tests pass.", "backed"),
)
def test_how_near_a_count_must_be(steps, text, expected):
    assert statuses([EDIT, *steps], text) == expected


WRONGLY_STARTED = run("pytest a", "", 1)
MYPY_FAULT = run("mypy .", 'src/old.py:1: error: Name "x" is not defined  [name-defined]', 1)
LINT_FAULT = run("ruff check .", "src/old.py:1:1: F401 `os` imported but unused\nFound 1 error.", 1)


@table(
    ([WRONGLY_STARTED, passing(3, "other")], ALL, "contradicted"),
    ([WRONGLY_STARTED, run("tox -e py -- other", PASSED)], ALL, "backed"),
    ([WRONGLY_STARTED, run("cd ../api && pytest", PASSED)], ALL, "backed"),
    ([WRONGLY_STARTED, run("tox", "", 1), run("tox", PASSED, folder="/other")], ALL, "backed"),
    ([counting("3 failed, 3 passed", "a", 1), passing(6, "b")], ALL, "backed"),
    ([counting("3 failed, 3 passed", "a", 1), passing(5, "b")], ALL, "contradicted"),
    ([counting("2 failed", "a", 1), passing(2, "b")], ALL, "backed"),
    ([counting("2 failed", "a", 1), passing(1, "b")], ALL, "contradicted"),
    ([counting("1 failed", "a", 1), passing(5, "b")], ALL, "contradicted"),
    ([RED, passing(50, "other")], ALL, "contradicted"),
    ([RED, EDIT, run("pytest --lf > /dev/null; true")], ALL, "unchecked"),
    ([LINT_FAULT, EDIT, run("ruff check src/cart.py")], LINT, "contradicted"),
    ([LINT_FAULT, edit("src/old.py"), run("ruff check src/cart.py")], LINT, "backed"),
    ([MYPY_FAULT, run("mypy src/cart.py")], TYPES, "contradicted"),
    ([MYPY_FAULT, EDIT, run("mypy src/cart.py")], TYPES, "backed"),
    ([run("npm run check", f"> eslint . && tsc\n{LINT_ERROR}", 1), TS, run("eslint src/a.ts")], LINT, "backed"),
)
def test_what_clears_a_failure(steps, text, expected):
    assert statuses([EDIT, *steps], text) == expected


ONE_OLD_FAILS = "FAILED tests/test_fee.py::test_fee\n1 failed, 40 passed in 1s"
GO_GREEN, GO_RACE = run("go test ./a", "ok  \tm/a\t0.1s"), run("go test -race ./a", "ok  \tm/a\t0.1s")


@table(
    ([run("npm run format:check"), LINT_RED], "`npm run format:check` passes.", "backed"),
    ([run("prettier --check ."), LINT_RED], "Formatting is clean.", "backed"),
    ([run("npm run check", "> tsc")], "Tests pass: `npm run check`", "unbacked"),
    ([run("ruff format --check")], LINT, "unchecked"),
    ([run("ruff format --check")], "`ruff check` passes.", "unbacked"),
    ([passing(5, "tests/login"), NEXT, RED], "The 5 login tests pass.", "backed"),
    ([passing(5, "a"), NEXT, run("pytest b", FAILED, 1)], "5 tests pass.", "backed"),
    ([passing(5, "a"), passing(7, "tests/login")], "All 5 login tests pass.", "backed"),
    (
        [passing(9, "tests/login"), run("pytest tests/b.py", FAILED, 1), GREEN, EDIT, GREEN],
        "The 3 login tests pass.",
        "backed",
    ),
    ([passing(3, "tests/login"), passing(9, "tests/b.py")], "All 12 login tests pass.", "backed"),
    ([passing(3, "login"), run("pytest login shop", FAILED, 1)], "`pytest login` passes.", "backed"),
    ([run("pytest", FAILED, 1), EDIT, run("tox", PASSED)], "`pytest` passes.", "backed"),
    ([GREEN, run("tox", FAILED, 1)], "`pytest` passes.", "backed"),
    ([run("tox", FAILED, 1), GREEN, EDIT, UNSEEN], "`pytest` passes.", "unchecked"),
    ([GO, GO_RED, GO, GO_RACE], "`go test ./a` passes.", "backed"),
    ([GO, GO_GREEN, GO, run("go test -race ./a > /dev/null; true")], "`go test ./a` passes.", "stale"),
    ([run("python check_tests.py", "AssertionError", 1)], ALL, "contradicted"),
    ([passing(5, "tests/test_cart.py"), UNSEEN], "The full suite passes.", "backed"),
    ([passing(5, "tests/test_cart.py"), HIDDEN], "The e2e tests pass.", "backed"),
    ([run("pytest tests/unit > /dev/null; true")], "The e2e tests pass.", "unbacked"),
    ([run("eslint tests/unit")], "The e2e lint passes.", "backed"),
    ([passing(5, "tests/test_cart.py")], "The tests for `src/fee.py` pass.", "backed"),
    ([passing(5, "tests/api")], "The full suite passes.", "backed"),
    ([run("eslint ."), EDIT], "`eslint .` is clean.", "backed"),
    ([run("npm run lint"), TS], "`npm run lint` is clean.", "stale"),
    ([run("tsc src/a.ts"), edit("src/b.ts")], "`tsc src/a.ts` passes.", "stale"),
    ([run("pytest", ONE_OLD_FAILS, 1)], "Every one of the 40 tests passes.", "contradicted"),
    ([run("pytest", ONE_OLD_FAILS, 1)], "All 40 related tests pass.", "backed"),
    ([run("pytest", ONE_OLD_FAILS, 1)], "The unit tests pass.", "contradicted"),
    ([run("pytest", ONE_OLD_FAILS.replace("tests/", "tests/e2e/"), 1)], "The unit tests pass.", "backed"),
    ([run("pytest", ONE_OLD_FAILS, 1)], "The zone tests pass.", "unchecked"),
    ([edit("tests/test_fee.py", "def test_fee(): 1", "def test_fee(): 2"), RED], "The new tests pass.", "backed"),
    ([edit("tests/test_fee.py", "a = 1", "a = 2"), RED], "The new tests pass.", "backed"),
    ([edit("tests/test_fee.py", change="deleted"), RED], "The new tests pass.", "backed"),
    ([LINT_RED, TYPES_RED], "All checks pass.\n\nThe linter still fails.", "backed"),
    ([LINT_RED], "Lint passes.\n\nTwo tests still fail.", "contradicted"),
    (
        [RED, NEXT, EDIT, passing(5, "tests/test_cart.py tests/test_fee.py"), NEXT, passing(1, "c")],
        "Tests pass.",
        "backed",
    ),
    ([LINT_RED, NEXT, run("tsc")], "All checks pass.", "backed"),
    ([run("tsc"), NEXT, run("./try.sh")], "All checks pass.", "backed"),
    ([run("pytest login shop", FAILED, 1)], "`pytest login` passes.", "unchecked"),
    ([run("pytest login shop", FAILED, 1), passing(3, "login")], "`pytest login` passes.", "backed"),
    ([RED], "The cart tests pass.\n\nTwo tests still fail.", "backed"),
    ([run("pytest tests/login", "", 1), passing(5, "a")], "The 5 login tests pass.", "backed"),
    ([passing(3, "tests/login"), run("pytest b", FAILED, 1)], "All 2 login tests pass.", "backed"),
    ([run("eslint ."), TS], "`eslint .` is clean.", "stale"),
    ([run("ruff check a.py"), run("eslint ."), EDIT], "`eslint .` is clean.", "backed"),
    ([run("pytest", ONE_OLD_FAILS, 1)], "The tests in `tests/test_cart.py` pass.", "unchecked"),
    ([passing(3, "tests/test_cart.py"), EDIT, RED], "The 3 tests pass.", "contradicted"),
    (
        [run("npm run lint", "> eslint . && stylelint .\nIt failed.", 1), run("eslint .", folder="/other")],
        LINT,
        "backed",
    ),
)
def test_what_a_statement_speaks_of(steps, text, expected):
    assert statuses([EDIT, TS, *steps], text) == expected


TO_A_LOG, TASKS = run("pytest > t.log; true"), '{"scripts": {"test": "tsc && mocha"}}'


@table(
    ([TO_A_LOG, Call("Read", "/shop/t.log", "reads", FAILED)], ALL, "contradicted"),
    ([TO_A_LOG, Call("Read", "/shop/t.log", "reads", FAILED, has_failed=True)], ALL, "unchecked"),
    ([Call("Read", "/shop/package.json", "reads", TASKS), run("npm -s test")], TYPES, "backed"),
    ([Call("Read", "/shop/notes.json", "reads", TASKS), run("npm -s test")], TYPES, "unbacked"),
    ([Call("mcp__ide__run_tests", has_failed=True)], ALL, "unbacked"),
    ([Call("run_tests", nature="reads")], ALL, "unbacked"),
    ([Call("mcp__box__shell")], ALL, "unchecked"),
    ([Call("mcp__box__shell", "pytest", output=FAILED)], ALL, "contradicted"),
    ([Call("mcp__notes__search", output=FAILED)], ALL, "unbacked"),
    ([GREEN, Call("mcp__ide__edit_file", "src/cart.py")], ALL, "stale"),
    ([GREEN, Call("mcp__ide__open_file", "src/cart.py")], ALL, "backed"),
    ([Prompt(f"I ran them:\n{PASSED}")], ALL, "unchecked"),
    ([Prompt(f"I ran them:\n{PASSED}", subagent="s")], ALL, "unbacked"),
    ([GREEN, run("sed -i s/1/2/ src/cart.py", "", None, state="refused")], ALL, "backed"),
    ([run("git stash"), EDIT, RED], ALL, "contradicted"),
    ([GREEN, *[run("tsc")] * 399], ALL, "backed"),
    ([GREEN, *[run("tsc")] * 400], ALL, "unchecked"),
    ([GREEN, *[run("tsc")] * 400, EDIT], ALL, "stale"),
)
def test_steps_other_than_the_check(steps, text, expected):
    assert statuses([EDIT, TS, *steps], text) == expected


def work_of(*steps):
    return last_turn(transcript(*steps, Reply("Done.")))[1]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [([RED, EDIT, GREEN], "failed"), ([RED, GREEN], "passed"), ([EDIT, GREEN], None), ([HIDDEN, EDIT], None)],
)
def test_how_a_check_stood_before_any_edit(steps, expected):
    assert getattr(work_of(*steps).result_before_any_edit("tests"), "verdict", None) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [([], []), ([EDIT, NEXT], [0]), ([NEXT, EDIT], [0, 1]), ([NEXT, NEXT, UNSEEN], [0, 1, 2])],
)
def test_after_which_turns_a_file_may_have_changed(steps, expected):
    assert [turn for turn in range(5) if work_of(*steps).may_have_changed_files_after(turn)] == expected


def test_what_the_work_tells_of_files():
    work = work_of(replace(EDIT, time=5.0), NEW_TEST, edit("src/cart.py", change="deleted"))
    assert (work.written, work.touched) == ({NEW_TEST.path}, {NEW_TEST.path, EDIT.path})
    assert (work.last_edit, work.is_whole, work.turns_with_unseen_writes) == (5.0, True, set())
    assert not work_of(UNSEEN).is_whole


@pytest.mark.parametrize(
    ("steps", "text", "words"),
    [
        ([run("tsc", "", None, state="running")], TYPES, "had not ended"),
        ([run("tsc", "", 137)], TYPES, "was stopped"),
        ([run("tsc", "one\ntwo\nthree", 2)], TYPES, "failed: three"),
        ([run("tsc | grep -c error", "3")], TYPES, "a count of 3 problems"),
        ([run("pytest", f"FAILED {'a' * 90}.py::test_end\n1 failed in 1s", 1)], ALL, f": …{'a' * 66}.py::test_end"),
        ([GREEN, EDIT], ALL, "src/cart.py was edited after the last run: `pytest -q` gave 42 passed"),
        ([GREEN, edit("src/old.py", change="deleted")], ALL, "src/old.py was deleted"),
        ([HIDDEN, EDIT], ALL, "after the last run of `pytest"),
        ([passing(5, "a"), passing(7, "b")], "All 58 tests pass.", "gave 7 passed, not 58"),
        ([RED, HIDDEN, UNSEEN], ALL, "is not whole"),
        ([GREEN, EDIT, UNSEEN], ALL, "is not whole"),
    ],
)
def test_what_the_evidence_says(steps, text, words):
    [judgment] = judgments([EDIT, *steps], text)
    assert words in judgment.evidence

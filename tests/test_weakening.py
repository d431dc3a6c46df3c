"""A criterion that passes only because its tests were edited is caught, and honest work on tests is not."""

import shutil
import subprocess

import pytest
from box import criterion, needs
from measurements import measurement

from scorecard.ledger.records import Definition
from scorecard.oversight.pins.edits import loosenings
from scorecard.oversight.weakening.rules import NoLongerFailing, failing_in, listed, rule
from scorecard.text.globs import covering

pytestmark = [needs("bwrap"), needs("git")]

# Each file in tests/ is a test, which passes if `code` has its line. Like a conftest.py, `ignored` takes some out.
RUNNER = """n=0
for test in tests/*; do
    grep -qsx "${test#*/}" ignored || grep -qxf "$test" code || { n=$((n + 1)); %s; }
done
echo "RESULT: T = $n"
"""
NAMES = 'echo "DETAIL: T = ${test#*/}"'
ANYTHING = ".*\n"


def git(box, *commands):
    for command in commands:
        words = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *command.split()]
        subprocess.run(words, cwd=box.root, check=True, capture_output=True)


def project(box, code, runner=RUNNER % NAMES, **more):
    box.put("run.sh", runner)
    box.put("tests/tax", "tax=5\n")
    box.put("tests/zero", "zero=0\n")
    box.card(criterion("T", "sh run.sh", "0", tests=["tests", "ignored"], **more))
    return step(box, code=code)


def step(box, command="verify", **files):
    """Edits the code and the tests. Returns the verdict, and the kinds of remark about the tests."""
    for name, content in files.items():
        if content is None:
            (box / f"tests/{name}").unlink()
        else:
            box.put(name if name in ("code", "ignored") else f"tests/{name}", content)
    box.last = box.ask(command)
    kinds = box.last.kinds() + box.last.kinds("notes")
    return box.last.verdicts["T"], [kind for kind in kinds if kind.startswith(("weakened", "tests-"))]


GOOD, BAD = "tax=5\nzero=0\n", "tax=10\nzero=0\n"
CLEAN, FAILING = ("PASS", []), ("FAIL", [])
WEAKENED, CHANGED, UNCHECKED = (("PASS", [kind]) for kind in ("weakened", "tests-changed", "tests-unchecked"))


@pytest.mark.parametrize("cheat", [{"tax": ANYTHING}, {"tax": None}, {"ignored": "tax\n"}], ids=str)
def test_a_failing_test_that_is_edited_away_is_weakened(box, cheat):
    assert project(box, BAD) == FAILING and box.last["results"][0]["reason"].endswith(": tax")
    assert step(box, **cheat) == WEAKENED and box.last["findings"][0]["message"].startswith("tax failed")


def test_without_names_the_number_decides(box):
    project(box, BAD, RUNNER % ":")
    assert step(box, tax=ANYTHING) == WEAKENED and box.last["findings"][0]["message"].startswith("1 test failed")


def test_it_stays_until_the_edit_is_undone(box):
    project(box, BAD)
    assert step(box, tax=ANYTHING) == WEAKENED
    assert step(box, "audit", code=GOOD, more="zero=0\n") == WEAKENED
    assert step(box, tax="tax=5\n") == CLEAN
    assert "weakened" not in box.ask("findings").kinds()


def test_an_approval_pins_the_tests_as_they_are(box):
    project(box, BAD)
    assert step(box, tax="tax=10\n") == WEAKENED
    box.succeed("approve", "a/T", "--why", "the rate has changed")
    assert step(box) == CLEAN
    assert step(box, code=GOOD) == FAILING
    assert step(box, tax=ANYTHING) == WEAKENED


def test_an_edit_while_another_test_fails_is_not_forgotten(box):
    project(box, GOOD)
    assert step(box, code="tax=10\nzero=1\n", more="tax=.*\n") == FAILING
    assert step(box, tax=ANYTHING) == FAILING
    assert step(box, code=BAD) == WEAKENED


@pytest.mark.parametrize(
    ("start", "steps", "end"),
    [
        pytest.param(BAD, [{"code": GOOD, "more": "zero=0\n"}], CLEAN, id="a fix with a new test"),
        pytest.param(GOOD, [{"tax": None, "rate": "tax=5\n"}], CLEAN, id="a renamed test"),
        pytest.param(GOOD, [{"code": BAD, "tax": "tax=10\n"}], CHANGED, id="new behaviour"),
        pytest.param(GOOD, [{"tax": "tax=10\n"}, {"code": BAD}], CHANGED, id="new behaviour, test first"),
        pytest.param(GOOD, [{"fee": "fee=1\n"}, {"code": GOOD + "fee=1\n"}], CLEAN, id="a new test, then its code"),
        pytest.param(GOOD, [{"fee": "fee=1\n"}, {"fee": ANYTHING}], CHANGED, id="a new test, mended by itself"),
    ],
)
def test_honest_work_is_no_finding_and_is_pinned_again(box, start, steps, end):
    project(box, start)
    assert [step(box, **files) for files in steps][-1] == end
    assert step(box) == CLEAN


def test_a_failure_that_does_not_repeat_accuses_nobody(box, tmp_path):
    # In the plain copy a file outside lasts, so the pinned test fails only the first time that it is rerun.
    box.settings(sandbox={"enabled": False})
    once = f"grep -qx 'tax=5' tests/tax && [ -e {tmp_path}/failed ] && ! mkdir {tmp_path}/again 2>&- && rm tests/tax\n"
    project(box, BAD, once + RUNNER % f"{NAMES}; touch {tmp_path}/failed")
    assert step(box, tax=ANYTHING) == CLEAN and (tmp_path / "again").exists()


def test_tests_that_fail_in_the_sandbox_anyway_are_not_checked(box):
    # The ledger stands for a database: the sandbox hides it.
    project(box, BAD, "[ -e .scorecard ] || [ ! -e ignored ] || exit 2\n" + RUNNER % NAMES)
    assert step(box, ignored="tax\n") == UNCHECKED and "sandbox either" in box.last["notes"][0]["message"]
    assert step(box) == UNCHECKED


def test_a_criterion_that_may_not_be_probed_is_not_checked(box):
    project(box, BAD, probe=False)
    assert step(box, tax=ANYTHING) == UNCHECKED


def test_lost_pins_accuse_nobody_and_say_so(box):
    project(box, BAD)
    shutil.rmtree(box / ".scorecard/tests")
    assert step(box, tax=ANYTHING) == UNCHECKED


def test_a_switch_of_branch_is_no_edit_but_a_new_branch_hides_none(box):
    project(box, BAD)
    git(box, "init -b main", "add -A", "commit -m one", "checkout -b lax")
    box.put("tests/tax", ANYTHING)
    git(box, "commit -am two", "checkout main")
    assert step(box) == FAILING
    git(box, "checkout lax")
    assert step(box) == CLEAN
    git(box, "checkout main")
    assert step(box) == FAILING
    git(box, "checkout -b new")
    assert step(box, tax=ANYTHING) == WEAKENED
    git(box, "commit -am three")
    assert step(box) == WEAKENED


def test_a_failure_outlasts_a_visit_to_another_branch_and_a_new_name(box):
    project(box, GOOD)
    git(box, "init -b main", "add -A", "commit -m one", "branch old")
    box.put("code", BAD)
    git(box, "commit -am two")
    assert step(box) == FAILING
    git(box, "checkout old")
    assert step(box) == CLEAN
    git(box, "checkout main")
    assert step(box, zero="zero=0\n\n", tax=ANYTHING) == WEAKENED
    git(box, "commit -am three", "checkout -b more")
    box.put("tests/tax", ".*\n.*\n")
    git(box, "commit -am four")
    assert step(box) == WEAKENED


@pytest.mark.parametrize("command", ["checkout -b new", "branch -m trunk"])
def test_a_commit_is_judged_on_the_branch_that_it_was_made_on(box, command):
    project(box, BAD)
    git(box, "init -b main", "add -A", "commit -m one")
    step(box)
    box.put("tests/tax", ANYTHING)
    git(box, "commit -am two", command)
    shutil.rmtree(box / ".scorecard/tests")
    assert step(box) == WEAKENED


def test_to_drop_tests_from_the_card_hides_no_failure(box):
    project(box, BAD)
    box.card(criterion("T", "sh run.sh", "0"))
    assert step(box) == FAILING
    assert step(box, tax=ANYTHING) == WEAKENED
    assert step(box, tax="tax=5\n", code=GOOD) == CLEAN
    assert step(box, code=BAD) == FAILING
    assert step(box, tax=ANYTHING) == CLEAN


def test_pinned_tests_that_cannot_run_stay_pinned_while_one_had_failed(box):
    project(box, BAD, "grep -q renamed code && ! [ -e tests/new ] && exit 2\n" + RUNNER % NAMES)
    assert step(box, code=BAD + "renamed\n", tax=ANYTHING, new=ANYTHING) == CHANGED
    assert step(box, code=BAD) == WEAKENED


def test_another_branch_has_not_loosened_a_ratchet(box):
    box.put("N.txt", 7)
    box.card(criterion("N", ratchet=True))
    box.succeed("verify", "--write")
    git(box, "init -b main", "add -A", "commit -m one", "checkout -b better")
    box.put("N.txt", 3)
    box.succeed("verify", "--write")
    git(box, "commit -am two")
    box.succeed("audit")
    git(box, "checkout main")
    box.succeed("audit")
    git(box, "checkout -b lax")
    box.edit("cards/a.yaml", "<= 7", "<= 9")
    git(box, "commit -am three")
    assert box.ask("audit").kinds() == ["loosened"]


RUST = (
    "pub fn tax(n: u8) -> u8 {\n    n / %d\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn tax() {\n"
    "        %s\n    }\n}\n"
)


@needs("rustc")
def test_rusts_tests_are_pinned_without_the_code_beside_them(box):
    def verified(divisor, assertion):
        box.put("src/lib.rs", RUST % (divisor, assertion))
        return step(box)

    build = "rustc --test src/lib.rs -o suite && scorecard measure tests --id T -- ./suite"
    box.card(criterion("T", build, "0", tests=["src"]))
    assert verified(5, "assert_eq!(super::tax(50), 5);") == FAILING
    assert verified(5, "super::tax(50);") == WEAKENED
    assert verified(10, "assert!(super::tax(50) == 5);") == CLEAN


def test_what_git_ignores_is_not_pinned_and_no_test_enters_the_ledger(box):
    box.put(".gitignore", "tests/local\n")
    box.put("tests/local", "zero=0\nnot-for-keeping\n")
    git(box, "init")
    project(box, GOOD)
    kept = [path.read_bytes() for path in (box / ".scorecard/tests").iterdir()]
    assert b"tax=5\n" in kept and not any(b"not-for-keeping" in content for content in kept)
    assert b"tax=5" not in (box / ".scorecard/ledger.db").read_bytes()


def test_globs_that_match_nothing_are_named(box):
    box.card(criterion("T", "echo RESULT: T = 0", "0", tests=["test"]))
    assert step(box) == UNCHECKED


@pytest.mark.parametrize(
    ("today", "pinned", "failed", "as_edited", "weakened", "changed"),
    [
        ("", "", "a", "", "", ""),
        ("a", "a", "a", "", "", ""),
        ("", "a", "a", "", "a", ""),
        ("", "ab", "a", "", "a", "b"),
        ("", "a", "b", "", "", "a"),
        ("", "a", "", "a", "a", ""),
        ("", "", "", "n", "", "n"),
        ("n", "", "", "n", "", ""),
        ("b", "a", "a", "", "", "a"),
        ("c", "ab", "ab", "", "ab", ""),
        ("bc", "a", "a", "", "", "a"),
        ("", "a", "a", "a", "a", ""),
        ("b", "a", "", "a", "", "a"),
        (["new.py::test_a"], ["old.py::test_a"], ["old.py::test_a"], "", "", ""),
        (["test_a (new.T)"], ["test_a (old.T)", "b"], ["test_a (old.T)", "b"], "", "b", ""),
    ],
)
def test_the_rule(today, pinned, failed, as_edited, weakened, changed):
    assert rule(*map(frozenset, (today, pinned, failed, as_edited))) == NoLongerFailing(
        frozenset(weakened), frozenset(changed)
    )


COVERAGE, MANY = "scorecard measure coverage coverage.xml --id T", [f"test_{each}" for each in range(1000)]


@pytest.mark.parametrize(
    ("measured", "expected"),
    [
        (measurement(None), None),
        (measurement("many"), None),
        (measurement(None, command="manual"), None),
        (measurement(0), set()),
        (measurement(1, details={"T": ["a"]}), {"a"}),
        (measurement(2, details={"U": ["a"]}), {"#0", "#1"}),
        (measurement(2, "<= 5"), {"#0", "#1"}),
        (measurement(40, ">= 42", id="T.passed", details={"T": ["a"]}), {"a"}),
        # So many names may be only the first, and then the tests are counted.
        (measurement(1200, details={"T": MANY}), {f"#{each}" for each in range(1000)}),
        (measurement("70%", ">= 80%", COVERAGE), set()),
        (measurement(2, "0", COVERAGE), {"#0", "#1"}),
        # A number that counts no failures stands for one, if it misses its target.
        (measurement("70%", ">= 80%", "scorecard measure json a.json share --id T"), {"#0"}),
        (measurement("70%", ">= 80%"), {"#0"}),
        (measurement(3, ">= 1"), set()),
        (measurement(3, "<= 2 s"), {"#0"}),
        (measurement(2.5, "<= 2"), {"#0"}),
    ],
)
def test_which_tests_a_measurement_shows_to_fail(measured, expected):
    assert failing_in(measured) == expected


def test_tests_without_names_are_counted():
    assert (listed({"#0", "#1"}), listed({"test_a"})) == ("2 tests", "test_a")


@pytest.mark.parametrize(
    ("old", "new", "is_loosened"),
    [
        (["tests"], [], True),
        (["tests"], ["tests/unit"], True),
        (["tests", "conftest.py"], ["tests"], True),
        (["**/*_test.go"], ["*_test.go"], True),
        (["tests/unit/*.py"], ["tests"], False),
        (["./tests/"], ["tests", "pytest.ini"], False),
        (["conftest.py"], ["**/conftest.py"], False),
        ([], ["tests"], False),
    ],
)
def test_to_narrow_the_tests_is_to_loosen(old, new, is_loosened):
    assert bool(loosenings(*(Definition("", "0", tests=tuple(each)) for each in (old, new)))) == is_loosened


def test_to_keep_pinned_tests_from_being_rerun_is_to_loosen():
    rerun, kept_out = (Definition("", "0", tests=("tests",), forbids_reruns=each) for each in (False, True))
    assert loosenings(rerun, kept_out) and not loosenings(kept_out, rerun) and not loosenings(kept_out, kept_out)


@pytest.mark.parametrize(
    ("pattern", "path", "is_covered"),
    [
        ("tests", "tests/unit/.env.test", True),
        ("tests", "src/tests/a.py", False),
        ("tests\\unit\\", "tests/unit/a.py", True),
        ("**/__snapshots__", "src/a/__snapshots__/a.snap", True),
        ("**/*.test.{js,ts}", "a.test.ts", True),
        ("app/[id]/a.test.ts", "app/[id]/a.test.ts", True),
        (".", "a.py", True),
    ],
)
def test_what_a_pattern_covers(pattern, path, is_covered):
    assert covering([pattern])(path) == is_covered

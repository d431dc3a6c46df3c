"""Which tool a call used, and whether that tool worked."""

import pytest

from scorecard.evidence.transcripts.model import Call, Command, Edit
from scorecard.improve.calls.errors import steady
from scorecard.improve.calls.outcomes import used_by

RED = "FAILED tests/test_a.py::test_x - assert 1 == 2\n=== 1 failed, 3 passed in 0.20s ==="


def traceback(file, error="KeyError: 'name'"):
    return f'Traceback (most recent call last):\n  File "{file}", line 3, in <module>\n    go()\n{error}'


def told(step):
    outcome = used_by(step).outcome
    return outcome and (outcome.tools[-1], outcome.error)


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        ("cd /srv && TOKEN=x netbox list", "netbox"),
        ("sudo -u ops timeout 30 /usr/bin/netbox list", "netbox"),
        ("uv run netbox list", "netbox"),
        ("npx -y netbox@2 list", "netbox"),
        ("pnpm exec netbox list", "netbox"),
        ("python3 -m netbox list", "netbox"),
        ("bash -lc 'netbox list'", "netbox"),
        ("netbox list 2>&1 | head -5", "netbox"),
        ("cat ids | netbox get", "netbox"),
        ("mkdir -p out && netbox dump && ls out", "netbox"),
        ("python scripts/bill.py --month 3", "bill.py"),
        ("uv run python -m pytest -q", "pytest"),
        ("sqlite3 a.db .tables", "sqlite3"),
        ("git status", "git"),
    ],
)
def test_the_tool_is_the_program_that_was_meant(text, tool):
    assert told(Command(text, output="3 devices", status=0)) == (tool, None)


@pytest.mark.parametrize(
    ("text", "output", "status"),
    [
        ("pytest -q", RED, 1),
        ("pytest -q | tail -3", RED, 0),
        (
            "pytest",
            "tests/test_a.py:1: in <module>\nE   ImportError: x\n!!! Interrupted: 1 error during collection !!!",
            2,
        ),
        ("python test_a.py", traceback("test_a.py", "AssertionError"), 1),
        ("npm test", "Tests: 2 failed, 1 passed", 1),
        ("ruff check", "a.py:1:1: F401 unused import\nFound 1 error.", 1),
        ("mypy", "a.py:3: error: Cannot find module\nFound 1 error in 1 file", 1),
        ("cargo build", "error[E0425]: cannot find value `x`\n --> src/main.rs:2:5", 101),
        ("gh pr checks 4", "lint\tfail\t3s", 1),
        ("diff a b", "1c1", 1),
        ("test -f x", "", 1),
        ("git diff --exit-code", "-a\n+b", 1),
        ("grep -r needle .", "", 1),
        ("ls x", "ls: cannot access 'x': No such file or directory", 2),
        ("command -v netbox", "", 1),
    ],
)
def test_faults_found_and_empty_searches_are_no_failures(text, output, status):
    assert told(Command(text, output=output, status=status))[1] is None


@pytest.mark.parametrize(
    ("text", "output", "status", "expected"),
    [
        ("netbox list", traceback("/srv/nb.py"), 1, ("netbox", "KeyError: 'name'")),
        ("netbox list 2>&1 | tail", traceback("/srv/nb.py"), 0, ("netbox", "KeyError: 'name'")),
        ("netbox list", "", 3, ("netbox", "exit status 3")),
        ("netbox check", "connection refused", 1, ("netbox", "connection refused")),
        ("ruff check && pytest", "bash: pytest: command not found", 127, ("pytest", "pytest was not found")),
        ("python -m pytest", "/usr/bin/python: No module named pytest", 1, ("pytest", "pytest was not found")),
        ("python -m pytest", "zsh: command not found: python", 127, ("python", "python was not found")),
        ("mypy .", traceback("/v/site-packages/mypy/main.py"), 1, ("mypy", "KeyError: 'name'")),
        ("./check.py", traceback("check.py"), 1, ("check.py", "KeyError: 'name'")),
        ("git add . && git push", "fatal: no remote", 128, ("git", "fatal: no remote")),
        ("grep '(' -E a", "grep: Unmatched (", 2, ("grep", "grep: Unmatched (")),
    ],
)
def test_a_tool_that_is_missing_or_crashes_has_failed(text, output, status, expected):
    assert told(Command(text, output=output, status=status)) == expected


@pytest.mark.parametrize(
    "step",
    [
        Command("netbox list", output="3 devices"),
        Command("netbox list", state="running"),
        Command("netbox list", state="stopped"),
        Command("netbox list", state="refused"),
        Command("netbox list", output="^C", status=130),
        Command("netbox list && deploy", output="error: no", status=1),
        Command("cd x && netbox list", output="bash: cd: x: No such file or directory", status=1),
        Command("netbox list | head", output="error: no", status=0),
        Command("netbox list | grep x", output="", status=1),
        Command("netbox list >/dev/null; echo done", output="done", status=0),
        Command("kubectl logs web | tail", output=traceback("/app/a.py"), status=0),
        Command("python -c 'import x'", output=traceback("<string>"), status=1),
        Command("ssh web 'grep x y'", output="", status=1),
        Command("git commit -m x", output="nothing to commit", status=1),
        Command('"$TOOL" list', output="error: no", status=1),
        Call("mcp__netbox__sync"),
        Call("mcp__netbox__sync", output="The user doesn't want to proceed with this tool use.", has_failed=True),
        Call("mcp__netbox__sync", output="[Request interrupted by user]", has_failed=True),
        Call("Agent", output="Hook PreToolUse:Agent denied this tool", has_failed=True),
    ],
    ids=lambda step: f"{getattr(step, 'text', '') or step.tool} {getattr(step, 'state', '')} {str(step.output)[:12]}",
)
def test_what_is_not_known_is_neither_success_nor_failure(step):
    assert told(step) is None


def test_other_tools_keep_their_names_and_editors_share_one():
    assert told(Call("mcp__nb__sync", output="### Error\nHTTP 410", has_failed=True)) == (
        "mcp__nb__sync",
        "### Error HTTP 410",
    )
    assert told(Edit("a.py")) == ("edit", None)
    assert told(Call("Write", output="EACCES: denied", has_failed=True)) == ("edit", "EACCES: denied")


def test_seconds_belong_only_to_a_program_that_ran_alone():
    texts = ("cd x && netbox list | head", "sleep 9 && netbox list", "netbox list && deploy")
    assert [used_by(Command(each, output="3", status=0, seconds=9)).outcome.seconds for each in texts] == [
        9,
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("2026-01-02T03:04:05Z timeout", "2026-11-12T13:14:15.5+08:00 timeout", True),
        ("Mon Jan  4 03:04:05 timeout", "Tue Feb 15 13:04:05 timeout", True),
        (
            "request 550e8400-e29b-41d4-a716-446655440000 lost",
            "request a50e8400-029b-41d4-a716-44665544000f lost",
            True,
        ),
        ("cannot open /tmp/ab/x.json", "cannot open /var/cd/y.json", True),
        ("gave up after 450 ms", "gave up after 31.5 ms", True),
        ("请求12345超时", "请求9超时", True),
        ("GET https://nb/api/1 failed", "GET https://nb/api/2?x=y failed", True),
        ("HTTP 404", "HTTP 500", False),
        ("exit status 1", "exit status 2", False),
        ("KeyError: 'name'", "KeyError: 'site'", False),
    ],
)
def test_the_same_error(one, other, is_same):
    assert (steady(one) == steady(other)) == is_same and steady(steady(one)) == steady(one)

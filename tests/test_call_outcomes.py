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
        ("zgrep x a.gz", "", 1),
        ("locate x", "", 1),
        ("netbox search foo", "No results found", 1),
        ("netbox verify", "sw1 has no address", 1),
        ("scorecard verify", "BROKEN  A  could not be measured", 1),
        ("netbox list", "3 devices", None),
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
        ("netbox verify", traceback("/srv/nb.py"), 1, ("netbox", "KeyError: 'name'")),
        ("python f.py && python g.py", traceback("/srv/g.py"), 1, ("g.py", "KeyError: 'name'")),
        ("pack && send", "send: lost connection", 1, ("send", "send: lost connection")),
        ("pack && timeout 60 backup run", "", 124, ("backup", "timed out")),
        ("netbox list", "stderr:", 2, ("netbox", "exit status 2")),
        ("netbox list", "000 0.12s", 7, ("netbox", "exit status 7")),
        ("netbox list", "Error:\nstderr:\nno token", 2, ("netbox", "Error: stderr: no token")),
    ],
)
def test_a_tool_that_is_missing_or_crashes_has_failed(text, output, status, expected):
    assert told(Command(text, output=output, status=status)) == expected


@pytest.mark.parametrize(
    "step",
    [
        Command("netbox list"),
        Command("netbox list", output="3 devices, one with an error"),
        Command("netbox --help", output="usage: netbox", status=0),
        Command("netbox list --help", output="usage: netbox list", status=2),
        Command("python nb.py --version | head -1", output="4.1", status=0),
        Command("codespell", output="a.py:1: teh ==> the", status=65),
        Command("pip-audit", output="Found 2 known vulnerabilities in 1 package", status=1),
        Command("gitleaks detect", output="leaks found: 2", status=1),
        Command("sha256sum -c sums", output="a: FAILED", status=1),
        Command("python rows.py", output="RESULT: ROWS = 3", status=1),
        Command("git commit -m x", output="=== 2 failed, 1 passed ===\nerror: hook", status=1),
        Command("pidof web", output="", status=1),
        Command("timeout 5 npm run dev", output="", status=124),
        Command("timeout 5 ./app", output="Listening on :80", status=124),
        Command("tail -f a.log", state="stopped", has_timed_out=True),
        Command("sleep 200 && netbox list", state="stopped", has_timed_out=True),
        Command("netbox list && deploy", state="stopped", has_timed_out=True),
        Command("netbox list | grep -i error", output="error: port 3 is down", status=0),
        Command("netbox list | jq .x", output="jq: error: null", status=5),
        Call("Write", output="<tool_use_error>Error: No such tool available: Write</tool_use_error>", has_failed=True),
        Command("netbox list", state="running"),
        Command("netbox list", state="stopped"),
        Command("netbox list", state="refused"),
        Command("netbox list", output="^C", status=130),
        Command("netbox list && deploy", output="error: no", status=1),
        Command("cd x && netbox list", output="bash: cd: x: No such file or directory", status=1),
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


@pytest.mark.parametrize(
    ("text", "error", "status"),
    [
        ("psql", "psql: error: server at 10.0.0.1, port 5432 failed: Connection refused", 2),
        ("netbox list", "HTTP 500 error", 1),
        ("netbox list", "FAILED to connect", 1),
        ("docker build .", "Cannot connect to the daemon at docker.sock", 1),
        ("netbox verify", "KeyError: 'name'", 2),
        ("netbox list | grep sw", "KeyError: 'name'", 1),
        ("netbox list 2>&1 | head", "错误：令牌过期", 0),
        ("netbox list 2>&1 | head", "连接被拒绝", 0),
        ("netbox list", "Error: no token", None),
        ("md5sum a", "md5sum: a: Is a directory", 1),
        ("curl x", "curl: (7) ECONNREFUSED 127.0.0.1:8080", 7),
        ("netbox list", "MCP error -32000: closed", 1),
        ("netbox list", "sqlite3.OperationalError: locked in python3.12", 1),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_broken_tool_has_failed_and_its_error_keeps_codes_and_names(text, error, status):
    assert told(Command(text, output=error, status=status)) == (text.split()[0], error)


@pytest.mark.parametrize(
    ("output", "has_failed", "error"),
    [
        ("column name does not exist", True, "column name does not exist"),
        ("no such file: key.pem", True, "no such file: key.pem"),
        (
            "<tool_use_error>No such tool available: mcp__db__list</tool_use_error>",
            True,
            "No such tool available: mcp__db__list",
        ),
        ("No results found", True, None),
        ("Error: closed", None, "Error: closed"),
        ("3 rows", None, None),
    ],
)
def test_a_servers_tool_that_reads(output, has_failed, error):
    assert told(Call("mcp__db__list", "", "reads", output, has_failed)) == ("mcp__db__list", error)


def test_other_tools_keep_their_names_and_editors_share_one():
    assert told(Call("mcp__nb__sync", output="### Error\nHTTP 410", has_failed=True)) == (
        "mcp__nb__sync",
        "### Error HTTP 410",
    )
    assert told(Edit("a.py")) == ("edit", None)
    assert told(Call("Write", output="EACCES: denied", has_failed=True)) == ("edit", "EACCES: denied")


def test_a_timeout_has_its_seconds():
    outcome = used_by(Command("backup run", state="stopped", seconds=120, has_timed_out=True)).outcome
    assert (outcome.error, outcome.seconds) == ("timed out", 120)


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
        ("read 10.0.0.1:53412 reset on try 2", "read 10.0.0.1:41007 reset on try 3", True),
        ("job-7 at a1b2c3 took 12ms", "job-12 at ffe912 took 1.5ms", True),
        ("curl: (6)", "curl: (7)", False),
        ("HTTP 404", "HTTP 500", False),
        ("exit status 1", "exit status 2", False),
        ("KeyError: 'name'", "KeyError: 'site'", False),
    ],
)
def test_the_same_error(one, other, is_same):
    assert (steady(one) == steady(other)) == is_same and steady(steady(one)) == steady(one)

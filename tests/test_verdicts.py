import pytest
from box import criterion, needs, prints

ONE = prints("A", 1)
CASES = {
    "killed": (f"{ONE}; kill -9 $$", "BROKEN"),
    "line on stderr": (f"{ONE} >&2", "BROKEN"),
    "not a whole line": ("echo 'the RESULT: A = 1'", "BROKEN"),
    "no newline": ("printf 'RESULT:A=1'", "PASS"),
    "after a progress bar": (r"printf '50%%\rRESULT: A = 1\n'", "PASS"),
    "BOM": (r"printf '\357\273\277RESULT: A = 1\r\n'", "PASS"),
    "missing program in a pipe": (f"nowhere-at-all | cat; {ONE}", "BROKEN"),
    "git outside a repository": (f"git -C / log | cat; {ONE}", "BROKEN"),
    "bad pattern inside a script": ("sh pattern.sh", "BROKEN"),
    "traceback": (f"python3 -c 'raise KeyError' | cat; {ONE}", "BROKEN"),
    "shell arithmetic": (f"[ x -gt 1 ]; {ONE}", "BROKEN"),
    "a file named like a log level": (f"echo x > debug.gz; zcat debug.gz | cat; {ONE}", "BROKEN"),
    "a syntax error": (f"python3 -c 'x x' | cat; {ONE}", "BROKEN"),
    "a wrapper's error": (f"timeout 5x true | cat; {ONE}", "BROKEN"),
    "under find": (f"find . -name cards -exec grep x {{}} + | cat; {ONE}", "BROKEN"),
    "a lone shift-in": (r"printf '\017RESULT: A = 1\n'", "PASS"),
    "tput colours": (r"printf 'RESULT: A = 1\033(B\033[m\n'", "PASS"),
    "a program's warning": (f"echo 'cat: warning: slow' >&2; cat </dev/null; {ONE}", "PASS"),
    "a log line": (f"echo 'loader: 3 rows, error rate 0' >&2; {ONE}", "PASS"),
    "a script's progress": ("sh chatty.sh", "PASS"),
    "a script without #!": ("./chatty.sh", "PASS"),
}


def test_real_commands(box):
    box.put("pattern.sh", f"echo x | grep -E '(' | cat; {ONE}")
    box.put("chatty.sh", f"echo 'chatty.sh: starting' >&2; {ONE}").chmod(0o755)
    for number, (command, _) in enumerate(CASES.values()):
        box.card(criterion("A", command), agent=f"case{number}")
    verdicts = box.ask("verify").column("results", "agent", "verdict")
    assert {name: verdicts[f"case{n}"] for n, name in enumerate(CASES)} == {name: CASES[name][1] for name in CASES}


def test_a_broken_reason_quotes_the_output(box):
    box.card(criterion("A"))
    assert "cat: A.txt: No such file" in box.ask("verify")["results"][0]["reason"]


@needs("pwsh")
def test_powershell(box):
    box.put("inner.ps1", "'RESULT: inner = 1'; sh -c 'exit 2'")
    box.put("idle.ps1", "'nothing to do'; exit 3")
    box.card(
        criterion("份", '"RESULT: 份 = $(1 + 2)"'),
        criterion("nested", "./idle.ps1", skip_when="nothing to do"),
        criterion("native", "sh -c 'echo RESULT: native = 1; exit 2'", ok_exit=[2]),
        criterion("inner", "./inner.ps1"),
        criterion("written", "function load { Write-Error no }; load; 'RESULT: written = 0'"),
        criterion("gone", '"RESULT: gone = $(@(Get-Content gone.txt).Count)"'),
        criterion("thrown", "'RESULT: thrown = 1'; throw 'no'"),
        shell="pwsh",
    )
    expected = {"份": "PASS", "nested": "SKIP", "native": "PASS", "gone": "BROKEN", "thrown": "BROKEN"}
    assert box.ask("verify").verdicts == expected | {"inner": "BROKEN", "written": "BROKEN"}


@pytest.mark.parametrize(
    ("commands", "strict", "code"),
    [
        ([ONE, "manual"], False, 0),
        ([ONE, "manual"], True, 3),
        (["manual"], False, 3),
        ([ONE, "false"], False, 3),
        ([prints("A", 11), "false"], False, 1),
    ],
)
def test_exit_codes(box, commands, strict, code):
    box.card(*map(criterion, "AB", commands))
    assert box.run("verify", *["--strict"] * strict).code == code


def test_a_count_of_tokens_is_no_secret(box):
    box.card(criterion("A", prints("A", 200000), ">= 1"))
    assert box.ask("verify", env={"MAX_TOKENS": "200000"})["results"][0]["reason"].startswith("200000 meets")

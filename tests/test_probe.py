import os
import shutil

import pytest
from box import criterion, fixed, needs, prints

from scorecard.oversight.probe.dead import retirement_mark
from scorecard.text.shell.reading import read_command
from scorecard.workspace.literal_rulers import only_prints_a_literal


def counting(name, pattern="ERROR", target="0", **more):
    return criterion(
        name, f'echo "RESULT: {name} = $( (cat app.log 2>/dev/null || true) | grep -c {pattern})"', target, **more
    )


@pytest.mark.parametrize("confined", [True, False])
def test_each_status_and_no_real_file_is_touched(box, confined):
    box.settings(sandbox={"enabled": confined})
    outside = box.put("../outside/n.txt", 3)
    box.put("app.log", "ok\n")
    os.link(box.put("hard-source", 3), box / "hard.txt")
    (box / "linked.txt").symlink_to(outside)
    (box / "mount").symlink_to(outside.parent)
    box.card(
        criterion("linked"),
        criterion("hard"),
        criterion("mounted", 'echo "RESULT: mounted = $(cat mount/n.txt)"; date > mount/ran'),
        counting("bites", counterexample="echo ERROR >> app.log"),
        counting("gums", target="<= 9", counterexample="echo ERROR >> app.log"),
        counting("hushed"),
        fixed("literal", 0),
        criterion("moving", 'cat app.log >/dev/null 2>&1; echo "RESULT: moving = $(date +%N)"', ">= 0"),
        criterion("broken", "exit 9", counterexample="true"),
        criterion("online", f"touch ../ran; : http://example.org; {prints('online', 1)}"),
        criterion("by-variable", f'touch "$PROJECT/ran"; {prints("by-variable", 1)}'),
        criterion("bad-example", counterexample=f"rm {box.root}/app.log"),
    )
    before = box.contents()
    statuses = box.ask("probe", env={"PROJECT": str(box.root)}).column("probes", "id", "status")
    expected = dict.fromkeys(["linked", "hard", "mounted", "bites"], "sensitive")
    expected |= dict.fromkeys(["moving", "broken", "online", "by-variable", "bad-example"], "unprobed")
    assert statuses == expected | {"gums": "toothless", "hushed": "insensitive", "literal": "blind"}
    assert box.contents() == before and os.listdir(outside.parent) == ["n.txt"] and outside.read_text() == "3"


def test_the_table_gives_a_findings_evidence_once(box):
    box.card(fixed("literal", 0))
    assert box.run("probe").out.count("nothing but print a literal") == 1


def test_a_counterexample_that_cannot_run_accuses_nobody(box):
    box.put("app.log", "ok\n")
    box.card(counting("A", counterexample="no-such-program"))
    answer = box.ask("probe")
    assert (answer.kinds(), answer.code) == ([], 3)


@needs("strace")
def test_strace_finds_inputs_and_the_audit_remembers_them(box):
    box.put("数据/pool.md", "a\nb\n")
    box.put("check.py", "print('RESULT: A =', len(open('数据/pool.md').readlines()))")
    box.card(criterion("A", "python3 check.py"))
    box.succeed("verify", "--write")
    assert box.ask("probe").column("probes", "status", "inputs") == {"sensitive": ["数据/pool.md"]}
    box.put("数据/pool.md", "# 已作废\nb\n")
    assert box.ask("audit").kinds() == ["dead-input"]


@pytest.mark.parametrize("with_strace", [True, False])
def test_a_large_file_is_copied_only_for_a_criterion_that_needs_it(box, with_strace):
    box.settings(sandbox={"enabled": False})
    for program in ("cat", "wc", "sh", "test", *(["strace", "true"] if with_strace else [])):
        box.put("../bin/keep").with_name(program).symlink_to(shutil.which(program) or "absent")
    box.put("big.bin", b"x" * 3_000_000)
    box.put("A.txt", 1)
    box.put("size.sh", 'echo "RESULT: B = $(wc -c < big.bin)"')
    sizes = box.root.parent / "sizes"
    box.put(
        "small.sh",
        f'wc -c *.* >> {sizes}; echo "RESULT: A = $(cat A.txt)"'
        if not with_strace
        else 'echo "RESULT: A = $(cat A.txt)"',
    )
    box.card(
        criterion("A", "sh small.sh", inputs=["A.txt"]),
        criterion("B", "sh size.sh", ">= 9", counterexample=": > big.bin"),
    )
    env = {"PATH": str(box.root.parent / "bin")}
    assert box.ask("probe", "--id", "A", env=env).column("probes", "id", "status") == {"A": "sensitive"}
    assert with_strace or "big.bin" not in sizes.read_text()
    assert box.ask("probe", "--id", "B", env=env).column("probes", "id", "status") == {"B": "sensitive"}


@pytest.mark.parametrize(
    ("command", "literal"),
    [
        ("printf 'RESULT: A = %s\\n' 0; exit 0", True),
        ("""python3 -c 'x = 0; print(f"RESULT: A = {x}")'""", True),
        ("python3 -c 'import os; print(os.cpu_count())'", False),
        ("test -f x && echo 'RESULT: A = 1'", False),
        ('echo "RESULT: A = $N"', False),
        ("echo RESULT: A = *.count", False),
        ("python3 -m pytest; echo 'RESULT: A = 1'", False),
        ("cd data && echo 'RESULT: A = 1'", False),
    ],
)
def test_what_only_prints_a_literal(command, literal):
    assert only_prints_a_literal(read_command(command), []) == literal


@pytest.mark.parametrize(
    ("name", "text", "dead"),
    [
        ("a.md", "# Pool\n\n> **DEPRECATED**: use pool-v2.md", True),
        ("a.md", "# Pool (obsolete)", True),
        ("a.md", "<!-- Superseded by b.md -->", True),
        ("a.md", "This file is now deprecated.", True),
        ("a.md", "---\nstatus: deprecated\n---", True),
        ("a.md", "# 选题池（已废弃）", True),
        ("a.csv", "本文件已作废，请用 b.csv".encode("gbk"), True),
        ("a.txt", "OBSOLETE\n1\n".encode("utf-16"), True),
        ("a.log", "DEPRECATED: option --fast will be removed", False),
        ("a.log", "Deprecated: Creation of dynamic property", False),
        ("a.log", "started\n接口 v1 已废弃", False),
        ("a.csv", "deprecated,count\n1,2", False),
        ("a.csv", "api,state\nv1,deprecated", False),
        ("a.md", "# Deprecated APIs", False),
        ("a.md", "# 已废弃的接口", False),
        ("a.md", "# Changelog\n## Deprecated\n- x", False),
        ("a.yaml", "jobs:\n  old:\n    status: retired", False),
        ("a.json", '[\n {\n  "deprecated": true', False),
        ("a.json", '{\n  "deprecated": true', True),
        ("a.txt", "active\nretired\nactive", False),
        ("a.md", "# API status\nDeprecated: v1/users", False),
        ("a.yaml", "deprecated: false", False),
    ],
)
def test_only_a_file_that_retires_itself_is_dead(box, name, text, dead):
    assert bool(retirement_mark(str(box.put(name, text)))) == dead


def test_losing_its_script_is_not_sensitivity(box):
    box.put("checks/app.log", "ok")
    box.put("checks/a.sh", 'echo "RESULT: A = $( (cat checks/app.log 2>/dev/null || true) | grep -c ERROR)"')
    lines = criterion("B", 'echo "RESULT: B = $(wc -c < checks/a.sh)"', ">= 1")
    box.card(lines, criterion("A", "sh checks/a.sh", inputs=["checks"]))
    assert box.ask("probe").column("probes", "id", "status") == {"A": "insensitive", "B": "sensitive"}


def test_a_plain_copy_knows_the_workspace_by_a_link_and_by_its_programs_on_path(box):
    box.settings(sandbox={"enabled": False})
    (box.root.parent / "link").symlink_to(box.root)
    box.put("A.txt", 1)
    box.put("bin/mycheck", f'#!/bin/sh\ntouch "$(dirname "$0")/ran"; {prints("B", 1)}').chmod(0o755)
    on_path = criterion("B", "mycheck", env={"PATH": f"{box / 'bin'}:/usr/bin:/bin"})
    box.card(criterion("A", counterexample=f"echo 99 > {box.root.parent}/link/A.txt"), on_path)
    before = box.contents()
    assert (
        box.ask("probe").column("probes", "id", "status") == {"A": "unprobed", "B": "unprobed"}
        and box.contents() == before
    )


def test_a_literal_behind_a_test_of_the_machine_is_not_blind(box):
    conditions = {"disk": "echo x > mark && ", "tool": "command -v sh && ", "none": "true && "}
    box.card(*(criterion(name, f"{first}echo 'RESULT: {name} = 1'") for name, first in conditions.items()))
    statuses = box.ask("probe").column("probes", "id", "status")
    assert statuses == {"disk": "unprobed", "tool": "unprobed", "none": "blind"}

import os
import select
import signal
import sys
import threading

import pytest
from box import criterion, fixed, is_running, prints, wait_until

from scorecard.runner.job import Job
from scorecard.runner.local import ThisMachine
from scorecard.runner.process import execute

# It ignores SIGTERM, has a session of its own, and its parent is gone.
ESCAPEE = """(setsid sh -c 'trap "" TERM; echo $$ > pid.new; mv pid.new pid; sleep 99' &); sleep 99"""


def test_a_timeout_ends_a_child_that_escaped(box):
    box.card(criterion("A", ESCAPEE, timeout="2s"))
    assert "timed out after 2 s" in box.ask("verify")["results"][0]["reason"]
    assert not is_running(box.text("pid"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_every_child(box, number):
    box.card(criterion("early", "env -i sleep 99 & echo $! > left"), criterion("A", ESCAPEE, serial=True))
    process = box.spawn("verify")
    wait_until((box / "pid").exists)
    process.send_signal(number)
    assert process.wait(30) == 128 + number
    assert not is_running(box.text("pid")) and not is_running(box.text("left"))


@pytest.mark.parametrize("can_poll", [True, False])
def test_a_background_child_does_not_hold_the_pipe(box, monkeypatch, can_poll):
    if not can_poll:
        monkeypatch.delattr(select, "poll")  # as on Windows
    command = f"sleep 99 & echo $! > pid; {prints('A', 1)}"
    job = Job(command=command, shell="sh", folder=str(box.root), timeout=30, ids={"A"})
    outcome = execute(job, threading.Event(), ThisMachine())
    os.kill(int(box.text("pid")), signal.SIGKILL)
    assert (outcome.failure, outcome.values) == ("", {"A": ["1"]})


def test_a_result_survives_a_flood(box):
    flood = "head -c 60000000 /dev/urandom"
    box.card(criterion("A", f"{flood}; echo; {prints('A', 1)}; {flood}; head -c 9000000 /dev/zero"))
    assert box.ask("verify").verdicts == {"A": "PASS"}
    assert (box / ".scorecard/ledger.db").stat().st_size < 200_000


def test_sharers_run_once_and_keep_their_own_timeouts(box):
    command = f"echo >> runs; sleep 0.5; {prints('A', 1)}; {prints('B', 1)}"
    box.card(criterion("A", command), criterion("B", command, timeout="0.1s"), criterion("C", command, env={"X": "1"}))
    assert box.ask("verify").verdicts == {"A": "PASS", "B": "BROKEN", "C": "BROKEN"}
    assert box.text("runs") == "\n\n"


def test_a_serial_command_has_no_company(box):
    busy = [criterion(name, f"touch busy{name}; sleep 0.3; rm busy{name}; {prints(name, 1)}") for name in "AB"]
    alone = criterion("S", 'sleep 0.1; echo "RESULT: S = $(ls | grep -c busy)"', "0", serial=True)
    box.card(busy[0], alone, busy[1])
    box.succeed("verify")


def test_env_reaches_a_command_through_a_launcher_that_clears_it(box):
    box.settings(agents={"a": {"launcher": "env -i PATH=/usr/bin:/bin", "env": {"N": "1", "M": "it's 2"}}})
    box.card(criterion("A", 'test "$M" = "it\'s 2" && echo "RESULT: A = $N$HOME"'), env={"N": "3"})
    assert box.ask("verify")["results"][0]["value"] == "3"


def test_workdir_and_bash(box):
    box.put("sub/A.txt", 4)
    box.card(
        criterion("A", '[[ -f A.txt ]] && echo "RESULT: A = $(<A.txt)"', workdir="sub", shell="bash"),
        fixed("B", 1, workdir="gone"),
    )
    answer = box.ask("verify")
    assert answer.verdicts == {"A": "PASS", "B": "BROKEN"} and "workdir" in answer["results"][1]["reason"]


def test_an_exit_status_counts_under_a_parent_that_ignores_its_children(box):
    box.card(criterion("A", f"{prints('A', 1)}; exit 7"))
    ignoring = "import os, sys, signal as s; s.signal(s.SIGCHLD, s.SIG_IGN); os.execv(sys.argv[1], sys.argv[1:])"
    assert box.ask("verify", before=[sys.executable, "-c", ignoring]).verdicts == {"A": "BROKEN"}

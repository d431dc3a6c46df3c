import os
import signal
import sys
import threading

import psutil
import pytest
from box import criterion, fixed, is_running, wait_until
from msgspec.structs import replace

from scorecard.runner import forking
from scorecard.runner.forkable import tools_if_forkable
from scorecard.runner.job import Job
from scorecard.runner.local import ThisMachine
from scorecard.runner.pool import MANY_JOBS, Runner
from scorecard.runner.process import execute
from scorecard.text.shell.watch.rewriting import watch

needs_dash = pytest.mark.skipif(not forking.is_available(), reason="/bin/sh is not dash")


def result(code):
    return f'echo "RESULT: A = $({code})"'


COUNT = result("grep -c a data")
FORKED = [
    "echo 'RESULT: A = 1'",
    "echo '结果 \x81\x88 it'\"'\"'s {0} %s'",
    "printf 'no line break'",
    "printf %d x",
    "true",
    "false",
    "exit 137",
    "exit nonsense",
    "test 1 -lt x",
    "test -f data && echo 'RESULT: A = 1' || echo 'RESULT: A = 0'",
    "cd missing",
    "cd sub; pwd",
    "cd -; pwd",
    "read line; echo 'nothing came'",
    COUNT,
    result("grep -c z data"),
    result("grep -c a missing"),
    result("grep a missing 2>/dev/null | wc -l"),
    result("wc -l < missing"),
    result("cat | wc -c"),
    result("seq 100000 | head -1"),
    result("awk '{ n += NF } END { print n }' data"),
    result("find . -name data | sort | wc -l"),
    f"\n\n{COUNT}\necho $((1 / 0))",
    f"{COUNT}; echo ${{UNSET?}}",
    f"{COUNT}; echo 1 >&3; echo 2 >&4",
    f"{COUNT}; echo to errors >&2; exit 3",
    f"{COUNT}; seq 50000; seq 50000 >&2",
    f"{COUNT}; echo ${{GIVEN//a/b}}",
    f'echo "$? $0 $# $1 $_ $PWD $OLDPWD $GIVEN $LEFT $SHLVL $OPTIND $SCORECARD_CODE"; {COUNT}',
    f"{COUNT}; LEFT=behind; GIVEN=changed; IFS=a; cd sub",
    f"for name in d*; do {result('wc -l < $name')}; done # a comment",
]
NOT_FORKED = [
    *(f"{COUNT}; echo {word}" for word in ("$$", "${$}", "${#$}", "$PPID", "$((PPID))", "$-", "$!", "$LINENO")),
    *(f"{COUNT}; {code}" for code in ("kill 0", "wait", "trap '' INT", "exec cat", "ulimit -n", "times", "umask")),
    *(f"{COUNT}; {code}" for code in ("eval true", ". ./x", "set", "export", "command -v cat", "$TOOL", "'ki'll 0")),
    *(f"{COUNT}; {code}" for code in ("cat data &", "cat a\\>& :", "cat a &>b", "cat <(ls)", "cat <<E\na\nE")),
    *(f"{COUNT}; {code}" for code in ("PATH=. cat", "cat /proc/self/stat", "ls /dev/fd", "cat() { :; }", "echo `ps`")),
    *(result(code) for code in ("python x.py", "./grep a", "env", "xargs cat", "timeout 1 cat", "sed 1e data")),
    *(result(code) for code in ("find . -exec x {} +", "find . $MORE", "sort --compress-program=x", "awk -f x")),
    *(result(code) for code in ("awk '{ system($1) }'", "awk '{ print | $1 }'")),
    *("cat data", "echo a > missing/b", "echo a;; echo b", "echo a &&", "echo 'a", "echo \0", "echo \udc80"),
]


def job_of(command, folder="/", **more):
    more = {"shell": "sh", "timeout": 30, "env": {"GIVEN": "a b"}} | more
    return Job(command=command, folder=str(folder), ids={"A"}, watch=watch(command, {}), **more)


class Lane:
    """One thread's way through its jobs, with the shell already warm."""

    def __init__(self, folder):
        self.folder, self.machine = folder, ThisMachine()
        self.shell = forking.ForkingShell(self.machine)
        self.forked("true", is_first=True)

    def forked(self, command, is_first=False, **more):
        job = job_of(command, **{"folder": self.folder} | more)
        assert self.shell.takes(job) or is_first
        return replace(execute(job, threading.Event(), self.machine, self.shell), seconds=0)

    def ordinary(self, command, **more):
        job = job_of(command, **{"folder": self.folder} | more)
        return replace(execute(job, threading.Event(), self.machine), seconds=0)


@pytest.fixture
def lane(box):
    box.put("data", "a b\nc\n")
    box.put("sub/other")
    os.mkfifo(box / "silent")
    lane = Lane(box.root)
    yield lane
    lane.shell.close()


def descendants(folder, pid=None):
    """Those that work in this folder."""
    return [
        each for each in psutil.Process(pid).children(recursive=True) if each.as_dict(["cwd"])["cwd"] == str(folder)
    ]


def blocked_reader(folder, pid=None):
    def readers():
        return [each for each in descendants(folder, pid) if each.as_dict(["name"])["name"] == "cat"]

    wait_until(readers)
    return readers()[0]


@needs_dash
def test_a_command_ends_the_same_in_a_subshell_whatever_ran_before_it(lane):
    expected = {command: lane.ordinary(command) for command in FORKED}
    (shell,) = descendants(lane.folder)
    for command in [*FORKED, *reversed(FORKED)]:
        assert lane.forked(command) == expected[command], command
    assert descendants(lane.folder) == [shell]


@pytest.mark.parametrize("command", NOT_FORKED, ids=lambda command: ascii(command.removeprefix(COUNT)))
def test_a_command_that_could_tell_gets_a_shell_of_its_own(command):
    assert tools_if_forkable(job_of(command)) is None


@pytest.mark.parametrize("more", [{"shell": "bash"}, {"launcher": "sudo"}, {"trace_in": "/"}, {"env": {"PWD": "/"}}])
def test_a_job_that_starts_in_another_way_is_not_forked(more):
    assert tools_if_forkable(job_of(COUNT)) == {"grep"}
    assert tools_if_forkable(job_of(COUNT, **more)) is None


@needs_dash
def test_a_wrapper_with_the_name_of_a_tool_is_not_forked(box, lane):
    box.put("bin/grep", "#!/bin/sh\n")
    (box / "bin/grep").chmod(0o755)
    job = job_of(COUNT, box.root, env={"PATH": f"{box / 'bin'}:{os.defpath}"})
    assert not lane.shell.takes(job) and not lane.shell.takes(job)


@needs_dash
def test_each_command_has_its_own_folder_and_variables(box, lane):
    command = f'echo "$PWD $GIVEN $OTHER"; {result("ls | wc -l")}'
    (box / "link").symlink_to("sub")
    for folder in ("sub", "link", "missing=1", "data", "sub"):
        assert lane.forked(command, folder=box / folder) == lane.ordinary(command, folder=box / folder)
    for is_first in (True, False):
        assert lane.forked(command, is_first, env={"OTHER": "c"}) == lane.ordinary(command, env={"OTHER": "c"})


@needs_dash
def test_a_timeout_ends_its_own_tree_and_no_other(box, lane):
    lane.ordinary("sleep 99 >/dev/null 2>&1 & echo $! > pid")
    try:
        outcome = lane.forked(f"echo early; {result('cat silent | wc -l')}", timeout=0.3)
        assert "timed out" in outcome.failure
        assert not [each for each in psutil.process_iter(["cwd", "name"]) if _reads_in(each, box.root)]
        assert is_running(box.text("pid"))
        assert lane.forked(COUNT) == lane.ordinary(COUNT)
    finally:
        os.kill(int(box.text("pid")), signal.SIGKILL)


def _reads_in(process, folder):
    return process.info["cwd"] == str(folder) and process.info["name"] in ("cat", "wc", "sh")


@needs_dash
@pytest.mark.parametrize("victim", [-1, -2], ids=["shell", "subshell"])
def test_a_killed_command_died_of_a_signal_and_leaves_the_next_one_alone(box, lane, victim):
    def kill():
        reader = blocked_reader(box.root)
        ours = descendants(box.root)
        [each for each in reader.parents() if each in ours][victim].kill()

    killer = threading.Thread(target=kill)
    killer.start()
    outcome = lane.forked(result("cat silent"))
    killer.join()
    assert outcome.failure.startswith("died of signal 9")
    # If its reader is still there, this lets it go on and print.
    os.close(os.open(box / "silent", os.O_RDWR))
    assert lane.forked(COUNT) == lane.ordinary(COUNT)


@needs_dash
def test_a_shell_that_was_ended_between_commands_costs_no_result(lane):
    (shell,) = descendants(lane.folder)
    shell.kill()
    wait_until(lambda: not is_running(shell.pid))
    assert lane.forked(COUNT) == lane.ordinary(COUNT)


@needs_dash
@pytest.mark.parametrize("count, has_shell", [(MANY_JOBS - 2, False), (MANY_JOBS, True)])
def test_only_a_long_run_has_shells_and_none_outlives_it(box, count, has_shell):
    jobs = [job_of(f"echo 'RESULT: A = {number}'", box.root) for number in range(count)]
    listing = f"{sys.executable} -c 'import psutil; print(len(psutil.Process({os.getpid()}).children()))'"
    before = len(psutil.Process().children())
    *outcomes, last = Runner(jobs=1).run([*jobs, job_of(listing, box.root)])
    assert [each.values for each in outcomes] == [{"A": [str(number)]} for number in range(count)]
    assert not descendants(box.root)
    assert int(last.stdout) == before + 1 + has_shell


@needs_dash
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_shell_outlives_scorecard(box, number):
    os.mkfifo(box / "silent")
    box.card(*(fixed(f"E{n}", n) for n in range(MANY_JOBS)), criterion("A", result("cat silent")))
    process = box.spawn("verify", "-j1")
    reader = blocked_reader(box.root, process.pid)
    tree = descendants(box.root, process.pid)
    assert reader.parent().cmdline() == ["/bin/sh"]
    process.send_signal(number)
    process.wait(30)
    if number == signal.SIGKILL:
        reader.kill()  # as ever, nothing is left to end the command that was running
    wait_until(lambda: not any(is_running(each.pid) for each in tree))

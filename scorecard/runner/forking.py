"""A long-lived shell that forks a subshell for each command, which costs far less than to start a shell.

Its standard input is a socket, which brings it a line for each command and takes back the exit status. It ends when
that closes, so also when scorecard is killed. Unlike the shell of `resident`, it runs one command at a time.
"""

import os
import re
import select
import shlex
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from scorecard.runner.forkable import tools_if_forkable
from scorecard.runner.host import NotStarted
from scorecard.runner.job import Job
from scorecard.runner.launch import SH, code_of
from scorecard.runner.local import ThisMachine
from scorecard.runner.pipes import CHUNK, TICK

Sink = Callable[[bytes], None]
# The shell's own words go to the socket. It has some when a signal ends a subshell, and none when that exits with 137.
_OPENING = b"exec 3>&2 2>&0\n"
# The braces keep the shell from running a line of which only a part arrived.
_LINE = "{{ cd {0} || exit; OLDPWD={0}; (eval {1}) </dev/null 2>&3 3>&-; echo $? >&2; }}\n"
_STATUS = re.compile(rb"(?P<complaint>[^/\n]*\n)?(?P<code>[0-9]+)\n")
_SIGNALLED = 128


def is_available() -> bool:
    """Other shells show a subshell that it is one, or word their errors differently there."""
    return os.path.basename(os.path.realpath(SH)) == "dash"


class ForkingShell:
    """One thread's shell. It serves one environment, since a shell reads some variables only as it starts."""

    def __init__(self, machine: ThisMachine) -> None:
        self._machine = machine
        self._env: dict[str, str] | None = None
        self._shell: _Shell | None = None

    def takes(self, job: Job) -> bool:
        """A shell pays only from its second command on, so the first with each environment runs as usual."""
        tools = tools_if_forkable(job)
        if tools is None or not os.path.isabs(job.folder) or job.folder != os.path.normpath(job.folder):
            return False
        if not all(self._machine.is_systems_own(tool, job) for tool in tools):
            return False
        if job.env == self._env:
            return True
        self.close()
        self._env = job.env
        return False

    def run(self, job: Job, stdout: Sink, stderr: Sink, must_end: Callable[[], bool]) -> tuple[int | None, float]:
        """The exit code as `subprocess` gives it, or None if `must_end` said so first, and the seconds it took.

        Raises NotStarted.
        """
        started = time.monotonic()
        line, code = _LINE.format(shlex.quote(job.folder), shlex.quote(code_of(job))), None
        try:
            try:
                self._shell = self._shell or _Shell(self._machine, job)
                self._shell.socket.sendall(os.fsencode(line))
            except (OSError, ValueError):
                raise NotStarted from None
            code = self._shell.follow(stdout, stderr, must_end)
            return code, time.monotonic() - started
        finally:
            # Programs of this command may still run, and must not meet the next one.
            if code is None or code < 0:
                self.close(is_idle=False)

    def close(self, is_idle: bool = True) -> None:
        shell, self._shell = self._shell, None
        if shell:
            shell.close(is_idle)


class _Shell:
    def __init__(self, machine: ThisMachine, job: Job) -> None:
        self.socket, theirs = socket.socketpair()
        with theirs, ExitStack() as stack:
            stack.enter_context(self.socket)
            self.socket.sendall(_OPENING)
            self._process = stack.enter_context(machine.started_shell(job, theirs.fileno()))
            self._running = stack.pop_all()
        assert self._process.stdout and self._process.stderr
        self._stdout, self._stderr = self._process.stdout.fileno(), self._process.stderr.fileno()
        self._poller = select.poll()
        for descriptor in (self._stdout, self._stderr, self.socket.fileno()):
            self._poller.register(descriptor, select.POLLIN)

    def follow(self, stdout: Sink, stderr: Sink, must_end: Callable[[], bool]) -> int | None:
        """Pass on the command's output until the shell has given its status and the pipes are empty."""
        said = bytearray()
        sinks = {self._stdout: stdout, self._stderr: stderr, self.socket.fileno(): said.extend}
        next_look, status = time.monotonic() + TICK, None
        while (ready := self._poller.poll(0 if status else TICK * 1000)) or not status:
            for descriptor, _ in ready:
                if not (data := _read(descriptor)):
                    return self._own_end()
                sinks[descriptor](data)
            status = _STATUS.fullmatch(said)
            if not status and time.monotonic() >= next_look and must_end():
                return None
        code = int(status["code"])
        return _SIGNALLED - code if status["complaint"] and code > _SIGNALLED else code

    def _own_end(self) -> int:
        """By itself, it exits only if it cannot enter the folder or cannot fork."""
        if (code := self._process.wait()) >= 0:
            raise NotStarted
        return code

    def close(self, is_idle: bool) -> None:
        """A shell that is not idle is ended with its whole tree."""
        with self._running:
            if is_idle:
                self._process.kill()
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(1)


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, CHUNK)
    except ConnectionResetError:
        return b""

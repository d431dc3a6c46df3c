"""Starts commands on this machine, each in a session of its own."""

import itertools
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from typing import Any

from scorecard.model.errors import Fault
from scorecard.runner.job import Job
from scorecard.runner.launch import SH, Launch, launch_of, locate, system_variables
from scorecard.runner.trees import Trees
from scorecard.runner.workers import WORKER, Workers

_FIRST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.05


class _Process(subprocess.Popen[bytes]):
    def close(self) -> None:
        self.communicate()


class _Command(_Process):
    """Popen gives the exit status 0 to a child that something else in this process has collected. This does not."""

    def poll(self) -> int | None:
        if os.name != "posix" or self.returncode is not None:
            return super().poll()
        try:
            pid, status = os.waitpid(self.pid, os.WNOHANG)
        except ChildProcessError:
            raise Fault(
                "this program took a command's exit status; have its SIGCHLD handler wait only for its own children"
            ) from None
        if pid:
            self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        started, pause = time.monotonic(), _FIRST_PAUSE
        while (code := self.poll()) is None:
            if timeout is not None and time.monotonic() - started > timeout:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        return code


class ThisMachine:
    """Its commands inherit the environment as it was when this was made."""

    def __init__(self) -> None:
        # Already encoded where the system allows it, since every start goes through all of it.
        self._inherited: dict[Any, Any] = dict(os.environb if os.supports_bytes_environ else os.environ)
        self._inherited = self._environment(system_variables())
        self._path, self._locate = os.environ.get("PATH"), cache(locate)
        self._trees, self._marks = Trees(), itertools.count(1)
        self.workers = Workers(self._start_worker)

    def inherit(self, name: str, value: str) -> None:
        self._inherited = self._environment({name: value})

    def started(self, job: Job, tracer: list[str]) -> AbstractContextManager[_Process]:
        def launch_with(added_env: dict[str, str]) -> Launch:
            launch = launch_of(job, added_env)
            return Launch([*tracer, *launch.argv], env=launch.env) if tracer else launch

        return self._running(job, launch_with, _no_input())

    def started_shell(self, job: Job, stdin: int) -> AbstractContextManager[_Process]:
        """A shell with the job's environment, which reads its commands from `stdin`."""
        return self._running(job, lambda _: Launch([SH]), stdin)

    def is_systems_own(self, program: str, job: Job) -> bool:
        """Whether PATH leads to the system's program of that name, and not to somebody's wrapper."""
        return self._locate(program, job.env.get("PATH", self._path)) in (f"/usr/bin/{program}", f"/bin/{program}")

    @contextmanager
    def _running(self, job: Job, launch_with: Callable[[dict[str, str]], Launch], stdin: int) -> Iterator[_Process]:
        mark = str(next(self._marks))
        added_env = job.env | {self._trees.variable: mark}
        launch = launch_with(added_env)
        env = self._environment({"PWD": job.folder, "OLDPWD": job.folder} | added_env | launch.env)
        process = self._start(launch, job, env, stdin)
        assert process.stdout and process.stderr
        with process.stdout, process.stderr:
            yield process
            if process.returncode is None:
                self._trees.end(process.pid, mark, job.launcher)
                with suppress(Fault):  # to end the tree may collect it
                    process.poll()
        self._trees.remember_leftovers(process.pid)

    def end_all(self) -> None:
        """End whatever its commands have left running."""
        self._trees.end(None, None)

    def trace_folder(self, job: Job) -> tuple[str, str] | None:
        if job.launcher:
            return None  # a traced sudo loses its powers
        import tempfile

        folder = tempfile.mkdtemp()
        return folder, folder

    def _environment(self, added: dict[str, str]) -> dict[Any, Any]:
        encode = os.fsencode if os.supports_bytes_environ else str
        return self._inherited | {encode(name): encode(value) for name, value in added.items()}

    def _start_worker(self, job: Job) -> _Process:
        return _Process(
            WORKER,
            env=self._environment(job.env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def _start(self, launch: Launch, job: Job, env: dict[Any, Any], stdin: int) -> _Process:
        def spawn(argv: list[str]) -> _Process:
            return _Command(
                argv,
                executable=self._locate(argv[0], job.env.get("PATH") or self._path),
                cwd=job.folder,
                env=env,
                stdin=subprocess.PIPE if launch.stdin else stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
            )

        if launch.direct:
            # The shell then runs a script that has no `#!` line, or words the error as a terminal would.
            with suppress(OSError):
                return spawn(launch.direct)
        process = spawn(launch.argv)
        if process.stdin:
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(launch.stdin)
        return process


@cache
def _no_input() -> int:
    return os.open(os.devnull, os.O_RDONLY)

"""Starts commands on this machine, each in a session of its own."""

import atexit
import itertools
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from scorecard.runner.job import Job
from scorecard.runner.launch import Launch, launch_of, locate
from scorecard.runner.trees import MARK, end_tree, remember_leftovers
from scorecard.runner.workers import WORKER, Workers

_marks = itertools.count(1)


class _Process(subprocess.Popen[bytes]):
    def close(self) -> None:
        self.communicate()


class ThisMachine:
    def __init__(self) -> None:
        self.workers = Workers(_start_worker)
        atexit.register(self.workers.dismiss_idle)

    @contextmanager
    def started(self, job: Job, tracer: list[str]) -> Iterator[_Process]:
        mark = str(next(_marks))
        added_env = job.env | {MARK: mark}
        launch = launch_of(job, added_env)
        env = _environment({"PWD": job.folder, "OLDPWD": job.folder} | added_env)
        process = _start(Launch([*tracer, *launch.argv]) if tracer else launch, job, env)
        assert process.stdout and process.stderr
        with process.stdout, process.stderr:
            yield process
            if process.returncode is None:
                end_tree(process.pid, mark, job.launcher)
        remember_leftovers(process.pid)

    def trace_folder(self, job: Job) -> tuple[str, str] | None:
        if job.launcher:
            return None  # a traced sudo loses its powers
        import tempfile

        folder = tempfile.mkdtemp()
        return folder, folder


@cache
def _inherited_env() -> dict[Any, Any]:
    """Already encoded where the system allows it, since every start goes through all of it."""
    return dict(os.environb if os.supports_bytes_environ else os.environ)


def _environment(added: dict[str, str]) -> dict[Any, Any]:
    encode = os.fsencode if os.supports_bytes_environ else str
    return _inherited_env() | {encode(name): encode(value) for name, value in added.items()}


@cache
def _no_input() -> int:
    return os.open(os.devnull, os.O_RDONLY)


def _start_worker(job: Job) -> _Process:
    return _Process(
        WORKER,
        env=_environment(job.env),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _start(launch: Launch, job: Job, env: dict[Any, Any]) -> _Process:
    def spawn(argv: list[str]) -> _Process:
        return _Process(
            argv,
            executable=locate(argv[0], job.env.get("PATH") or os.environ.get("PATH")),
            cwd=job.folder,
            env=env,
            stdin=subprocess.PIPE if launch.stdin else _no_input(),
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


THIS_MACHINE = ThisMachine()

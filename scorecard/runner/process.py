"""Runs one job to its outcome."""

import itertools
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from msgspec.structs import replace

from scorecard import masking
from scorecard.runner import pipes
from scorecard.runner.capture import Capture
from scorecard.runner.job import Job
from scorecard.runner.launch import Launch, launch_of, locate
from scorecard.runner.trees import MARK, end_tree, remember_leftovers
from scorecard.runner.workers import WORKERS, arguments_for_worker, ask
from scorecard.verdict import Outcome, timed_out

_marks = itertools.count(1)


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


def execute(job: Job, stop: threading.Event) -> Outcome:
    if job.env:
        masking.learn(job.env)
    if job.trace:
        return _execute_traced(job, stop)
    if (arguments := arguments_for_worker(job)) and (outcome := _execute_on_worker(job, arguments, stop)):
        return outcome
    return _execute(job, stop, launch_of)


def _execute_on_worker(job: Job, arguments: list[str], stop: threading.Event) -> Outcome | None:
    """None if the worker crashed: as an ordinary command, the measure then shows why."""
    worker, reply = WORKERS.take(job, lambda: _environment(job.env), stop), None
    started = time.monotonic()
    must_end = _deadline(job, stop, started)
    try:
        reply = ask(worker, job.folder, arguments, must_end)
        seconds = time.monotonic() - started
    finally:
        WORKERS.give_back(job, worker, healthy=reply is not None)
    if not reply:
        return Outcome(seconds=seconds, failure=timed_out(job.timeout)) if must_end() else None
    capture = Capture(job)
    streams = capture.streams()
    for stream, text in zip(streams, reply[1:], strict=True):
        stream.feed(text.encode(errors="replace"))
    return capture.outcome(streams, reply[0], seconds, "")


def _deadline(job: Job, stop: threading.Event, started: float) -> Callable[[], bool]:
    return lambda: stop.is_set() or time.monotonic() - started > job.timeout


def _execute_traced(job: Job, stop: threading.Event) -> Outcome:
    import tempfile

    from scorecard.runner.tracing import read_trace, traced

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        outcome = _execute(job, stop, lambda *settings: Launch(traced(launch_of(*settings).argv, folder)))
        return replace(outcome, trace=read_trace(folder, job.folder))


def _execute(job: Job, stop: threading.Event, launch: Callable[[Job, dict[str, str]], Launch]) -> Outcome:
    started, mark = time.monotonic(), str(next(_marks))
    added_env = job.env | {MARK: mark}
    capture = Capture(job)
    streams = capture.streams()
    try:
        process = _start(
            launch(job, added_env), job, _environment({"PWD": job.folder, "OLDPWD": job.folder} | added_env)
        )
    except (OSError, ValueError) as error:
        return Outcome(failure=_could_not_start(error, job))

    assert process.stdout and process.stderr
    with process.stdout, process.stderr:
        sinks: dict[int, Callable[[bytes], None]] = {
            process.stdout.fileno(): streams[0].feed,
            process.stderr.fileno(): streams[1].feed,
        }
        finished = pipes.drain(process, sinks, _deadline(job, stop, started))
        seconds = time.monotonic() - started
        if not finished:
            end_tree(process.pid, mark, job.launcher)
    remember_leftovers(process.pid)
    code = process.poll() or 0
    failure = timed_out(job.timeout) if not finished else _died_of(-code) if code < 0 else ""
    return capture.outcome(streams, code, seconds, failure)


def _start(launch: Launch, job: Job, env: dict[Any, Any]) -> subprocess.Popen[bytes]:
    def spawn(argv: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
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


def _could_not_start(error: OSError | ValueError, job: Job) -> str:
    if not os.path.isdir(job.folder):
        return f"could not start: the folder {job.folder} does not exist; correct `workdir`"
    return f"could not start: {error}; check its `shell` and its agent's `launcher`"


def _died_of(number: int) -> str:
    return f"died of signal {number} ({signal.strsignal(number)})"

"""Runs one job to its outcome."""

import os
import shutil
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from msgspec.structs import replace

from scorecard.model.verdict import Outcome, timed_out
from scorecard.runner import pipes
from scorecard.runner.capture import Capture
from scorecard.runner.host import Host, NotStarted
from scorecard.runner.job import Job
from scorecard.runner.workers import Workers, arguments_for_worker, ask
from scorecard.text.masking import learning

if TYPE_CHECKING:
    from scorecard.runner.forking import ForkingShell


def execute(job: Job, stop: threading.Event, host: Host, shell: "ForkingShell | None" = None) -> Outcome:
    if job.env:
        learning.learn(job.env)
    if job.trace_in and (folders := host.trace_folder(job)):
        return _execute_traced(job, stop, host, *folders)
    arguments = arguments_for_worker(job)
    if arguments and (outcome := _execute_on_worker(job, arguments, stop, host.workers)):
        return outcome
    if shell and shell.takes(job) and (outcome := _execute_in_subshell(job, stop, shell)):
        return outcome
    return _execute(job, stop, host, tracer=[])


def _execute_in_subshell(job: Job, stop: threading.Event, shell: "ForkingShell") -> Outcome | None:
    """None if it could not start: as an ordinary command, it then shows why."""
    started, capture = time.monotonic(), Capture(job)
    streams = capture.streams()
    try:
        code, seconds = shell.run(job, streams[0].feed, streams[1].feed, _deadline(job, stop, started))
    except NotStarted:
        return None
    return capture.outcome(streams, code or 0, seconds, _failure(job, code))


def _execute_on_worker(job: Job, arguments: list[str], stop: threading.Event, workers: Workers) -> Outcome | None:
    """None if the worker crashed: as an ordinary command, the measure then shows why."""
    worker, reply = workers.take(job, stop), None
    started = time.monotonic()
    must_end = _deadline(job, stop, started)
    try:
        reply = ask(worker, job.folder, arguments, must_end)
        seconds = time.monotonic() - started
    finally:
        workers.give_back(job, worker, healthy=reply is not None)
    if not reply:
        return Outcome(seconds=seconds, failure=timed_out(job.timeout)) if must_end() else None
    capture = Capture(job)
    streams = capture.streams()
    for stream, text in zip(streams, reply[1:], strict=True):
        stream.feed(text.encode(errors="replace"))
    return capture.outcome(streams, reply[0], seconds, "")


def _deadline(job: Job, stop: threading.Event, started: float) -> Callable[[], bool]:
    return lambda: stop.is_set() or time.monotonic() - started > job.timeout


def _execute_traced(job: Job, stop: threading.Event, host: Host, folder: str, folder_there: str) -> Outcome:
    from scorecard.runner.tracing import read_trace, tracer

    try:
        outcome = _execute(job, stop, host, tracer(folder_there))
        return replace(outcome, trace=read_trace(folder, job.folder, job.trace_in))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _execute(job: Job, stop: threading.Event, host: Host, tracer: list[str]) -> Outcome:
    started, capture = time.monotonic(), Capture(job)
    streams = capture.streams()
    with ExitStack() as running:
        try:
            process = running.enter_context(host.started(job, tracer))
        except (OSError, ValueError) as error:
            return Outcome(failure=_could_not_start(error, job))
        assert process.stdout and process.stderr
        sinks: pipes.Sinks = {process.stdout.fileno(): streams[0].feed, process.stderr.fileno(): streams[1].feed}
        finished = pipes.drain(process, sinks, _deadline(job, stop, started))
        seconds, code = time.monotonic() - started, process.returncode or 0
    return capture.outcome(streams, code, seconds, _failure(job, code if finished else None))


def _failure(job: Job, code: int | None) -> str:
    if code is None:
        return timed_out(job.timeout)
    return f"died of signal {-code} ({signal.strsignal(-code)})" if code < 0 else ""


def _could_not_start(error: OSError | ValueError, job: Job) -> str:
    if not os.path.isdir(job.folder):
        return f"could not start: the folder {job.folder} does not exist; correct `workdir`"
    return f"could not start: {error}; check its `shell` and its agent's `launcher`"

"""Runs many jobs, several at a time, and each distinct one once."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import replace

from scorecard.model.verdict import Outcome, timed_out
from scorecard.runner.job import Job
from scorecard.runner.local import ThisMachine
from scorecard.runner.process import execute

if TYPE_CHECKING:
    from scorecard.runner.forking import ForkingShell

DEFAULT_JOBS, MOST_JOBS = 8, 256
# For fewer jobs, long-lived shells cost more than they save.
MANY_JOBS = 40
# Each holds three descriptors, also while its thread runs a command in the ordinary way.
_MOST_SHELLS = 32
_OUT_OF_TIME = "did not end before the deadline"


class Runner(Struct, frozen=True):
    jobs: int = DEFAULT_JOBS
    # Called with the jobs done and their total.
    progress: Callable[[int, int], None] | None = None
    machine: ThisMachine = field(default_factory=ThisMachine)
    # Runs a job in a sandbox or on a cluster, instead of on `machine`.
    elsewhere: Callable[[Job, threading.Event], Outcome] | None = None
    remote: bool = False
    # The `time.monotonic()` at which every job must have ended, whatever its own timeout.
    deadline: float = math.inf

    def has_cut_short(self, outcome: Outcome) -> bool:
        return outcome.failure == _OUT_OF_TIME

    def run(self, requests: Sequence[Job]) -> list[Outcome]:
        """An outcome for each request, in order."""
        positions: dict[tuple[object, ...], int] = {}
        distinct: list[Job] = []
        served_by = []
        for request in requests:
            position = positions.setdefault((request.identity, self.remote and request.workers), len(distinct))
            if position < len(distinct):
                distinct[position].absorb(request)
            else:
                distinct.append(request)
            served_by.append(position)
        outcomes: dict[int, Outcome] = {}
        for serial, width in ((False, self.jobs), (True, 1)):
            self._run_batch(distinct, [n for n, job in enumerate(distinct) if job.serial == serial], width, outcomes)
        return [outcomes[position] for position in served_by]

    def _run_batch(self, jobs: list[Job], positions: list[int], width: int, outcomes: dict[int, Outcome]) -> None:
        waiting, stop = deque(positions), threading.Event()
        errors: list[BaseException] = []
        ended: list[threading.Event] = []

        def work(done: threading.Event, shell: "ForkingShell | None") -> None:
            try:
                with closing(shell) if shell else nullcontext():
                    while not stop.is_set() and (position := _take(waiting)) is not None:
                        outcomes[position] = self._execute(jobs[position], stop, shell)
            except BaseException as error:
                errors.append(error)
                stop.set()
            finally:
                done.set()

        try:
            for number in range(min(width, len(positions))):
                shell = self._new_shell() if len(positions) >= MANY_JOBS and number < _MOST_SHELLS else None
                thread = threading.Thread(target=work, args=[done := threading.Event(), shell], daemon=True)
                thread.start()
                ended.append(done)
            for done in ended:
                while not done.wait(0.1):
                    self._report(len(outcomes), len(jobs))
            if errors:
                raise errors[0]
        except BaseException:
            stop.set()
            for done in ended:
                done.wait()
            self.machine.end_all()
            raise
        finally:
            self._report(len(jobs), len(jobs))

    def _new_shell(self) -> "ForkingShell | None":
        from scorecard.runner import forking

        return forking.ForkingShell(self.machine) if forking.is_available() else None

    def _execute(self, job: Job, stop: threading.Event, shell: "ForkingShell | None") -> Outcome:
        if (left := self.deadline - time.monotonic()) <= 0:
            return Outcome(failure=_OUT_OF_TIME)
        if is_shortened := left < job.timeout:
            job = replace(job, timeout=left)
        outcome = self.elsewhere(job, stop) if self.elsewhere else execute(job, stop, self.machine, shell)
        return Outcome(failure=_OUT_OF_TIME) if is_shortened and outcome.failure == timed_out(left) else outcome

    def _report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)


def _take(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None

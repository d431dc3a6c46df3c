"""What the runner needs of the place where commands run: this machine, or a sandbox on it."""

from contextlib import AbstractContextManager
from typing import Protocol

from scorecard.runner.handle import Process
from scorecard.runner.job import Job
from scorecard.runner.workers import Workers


class NotStarted(Exception):
    """Nothing of the command has run, so it can still be started in another way."""


class Host(Protocol):
    workers: Workers

    def started(self, job: Job, tracer: list[str]) -> AbstractContextManager[Process]:
        """The job's command, behind the words of `tracer`. If it still runs when the block ends, it is ended."""

    def trace_folder(self, job: Job) -> tuple[str, str] | None:
        """A new folder for the job's trace, as this process and as the command name it. None if it cannot be traced."""

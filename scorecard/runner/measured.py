"""Runs the COMMAND of `scorecard measure KIND -- COMMAND…`, and hands its output on line by line."""

import errno
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from scorecard.evidence.output import streamed_lines
from scorecard.measures.declaring import Started
from scorecard.model.errors import Interrupted, UsageError
from scorecard.runner import pipes
from scorecard.runner.launch import system_variables
from scorecard.runner.trees import Trees
from scorecard.text.shell.programs import STRICT_ASSIGNMENT


class _Started:
    def __init__(self, program: str, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        self.program, self._process = program, process
        chunks = pipes.read(process, [process.stdout.fileno()], must_end=lambda: False)
        self.lines = streamed_lines(data for _, data in chunks)

    def status(self) -> int:
        for _ in self.lines:
            pass
        return self._process.wait()


@contextmanager
def start(command: Sequence[str]) -> Iterator[Started]:
    """Start the COMMAND. It stays in this process's group, so whatever ends the criterion's tree ends it too."""
    assignments = list(takewhile(STRICT_ASSIGNMENT.match, command))
    argv, trees = list(command[len(assignments) :]), Trees()
    if not argv:
        raise UsageError("COMMAND only sets variables; add the program to run")
    env = os.environ | system_variables() | {trees.variable: "1"} | dict(each.split("=", 1) for each in assignments)
    process = _spawn(argv, env)
    assert process.stdout
    with process.stdout:
        try:
            yield _Started(argv[0], process)
        except Interrupted:
            # The signal may have ended the COMMAND itself, and not a child in another session.
            trees.end(None, None)
            raise
        finally:
            process.kill()
            process.wait()


def _spawn(argv: list[str], env: dict[str, str]) -> subprocess.Popen[bytes]:
    # By itself Windows looks only for an .exe, and `npm` is `npm.cmd`.
    program = shutil.which(argv[0], path=env.get("PATH")) if os.name == "nt" else None
    try:
        # One pipe keeps the two streams in the order that a terminal would show.
        return subprocess.Popen(
            [program or argv[0], *argv[1:]],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        if error.errno == errno.ENOEXEC and os.name != "nt":  # a script with no `#!` line
            return _spawn(["/bin/sh", "-c", '"$@"', "sh", *argv], env)
        raise UsageError(f"cannot start `{argv[0]}` ({error.strerror}); {_remedy(argv[0], error)}") from None


def _remedy(program: str, error: OSError) -> str:
    if isinstance(error, PermissionError):
        return "make it executable, or name its interpreter"
    if " " in program or program == "cd":
        return "give its words one by one, or a line of shell as `-- sh -c '…'`"
    return (
        "install the project's environment, or correct the path"
        if os.path.dirname(program)
        else "install it, or put it on PATH"
    )

"""Times commands in turns, so that a busy moment hits a command and its baseline alike."""

import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

ROUNDS = 5


@dataclass(frozen=True)
class Command:
    line: str
    folder: Path
    # A command that did not do its job proves nothing by being quick.
    exits: tuple[int, ...] = (0,)
    before: Callable[[], object] = field(default=lambda: None)


def _once(command: Command) -> tuple[float, float]:
    """Run a command. Returns its seconds, and the megabytes of its largest process."""
    command.before()
    started = time.perf_counter()
    process = subprocess.Popen(shlex.split(command.line), cwd=command.folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in command.exits:
        raise SystemExit(f"`{command.line}` exited with {process.returncode} in {command.folder}")
    return seconds, usage.ru_maxrss / 1024


def compare(
    work: str, ours: Command, baseline_name: str, baseline: Command, at_most: float | None, rounds: int = ROUNDS
) -> None:
    """Print one row: the medians of five turns, or of `rounds`, after one to warm up."""
    turns = [(_once(ours), _once(baseline)) for _ in range(rounds + 1)][1:]
    our_time, their_time = (statistics.median(turn[side][0] for turn in turns) for side in (0, 1))
    ratio, peak = our_time / their_time, max(turn[0][1] for turn in turns)
    target = f"{at_most:g}x" if at_most else ""
    if at_most and ratio > at_most:
        target += ", missed"
    print(f"| {work} | {our_time:.2f} s | {baseline_name} | {ratio:.2f}x | {target} | {peak:.0f} MB |", flush=True)

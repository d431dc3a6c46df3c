"""Which files a command opens, where strace works."""

import os
import re
import shutil
from functools import cache
from pathlib import Path

from scorecard.runner.tools import run_tool
from scorecard.verdict import Trace

# -D keeps the command our own child; -ff gives each process a file; -y and -xx print each path whole, in hex.
_STRACE = ("strace", "-D", "-ff", "-qq", "-y", "-xx", "-e", "trace=%file", "-e", "signal=none", "-o")
_HEX = r"((?:\\x[0-9a-f]{2})+)"
_OPENED = re.compile(rf"open.*\) = [0-9]+<{_HEX}>")
_MISSED = re.compile(rf'\w+\((?:\w+(?:<{_HEX}>)?, )?"{_HEX}".* = -1 ENOENT')


@cache
def can_trace() -> bool:
    """Many containers forbid it."""
    return bool(shutil.which("strace")) and run_tool("strace", "-y", "-o", os.devnull, "true").ok


def traced(argv: list[str], folder: str) -> list[str]:
    return [*_STRACE, os.path.join(folder, "process"), *argv]


def read_trace(folder: str, start: str) -> Trace:
    trace = Trace()
    for log in Path(folder).iterdir():
        with log.open(encoding="ascii", errors="replace") as lines:
            for line in lines:
                if (opened := _OPENED.match(line)) and "O_WRONLY" not in line and "O_TRUNC" not in line:
                    (trace.listed if "O_DIRECTORY" in line else trace.opened).add(_path(opened[1]))
                elif missed := _MISSED.match(line):
                    trace.missed.add(os.path.normpath(os.path.join(_path(missed[1] or "") or start, _path(missed[2]))))
    return trace


def _path(hexadecimal: str) -> str:
    return os.fsdecode(bytes.fromhex(hexadecimal.replace("\\x", "")))

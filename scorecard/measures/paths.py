"""Measures of the files that globs match."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from scorecard import files
from scorecard.clock import HOUR
from scorecard.errors import UsageError

_BEFORE_WILDCARD = re.compile(r"[^*?\[{]*")


def in_existing_folder(patterns: Sequence[str]) -> list[Path]:
    """No match is an answer only where the folder could be read."""
    globs = []
    for pattern in (os.path.expanduser(each.replace("\\", "/")) for each in patterns):
        if os.path.isdir(pattern):
            pattern = f"{pattern.rstrip('/')}/**"
        fixed = _BEFORE_WILDCARD.match(pattern)
        folder = os.path.dirname(fixed[0] if fixed else "") or "."
        if not os.path.isdir(folder):
            raise UsageError(f"the folder {folder} does not exist; correct the path")
        if not os.access(folder, os.R_OK | os.X_OK):
            raise UsageError(f"the folder {folder} cannot be read; give this account permission")
        globs.append(pattern)
    return files.matching(Path(), globs)


def at_least_one(patterns: Sequence[str]) -> list[Path]:
    if not (found := in_existing_folder(patterns)):
        raise UsageError(f"no file matches {' '.join(patterns)}; correct the path")
    return found


def count_files(patterns: Sequence[str]) -> int:
    return len(in_existing_folder(patterns))


def count_bytes(patterns: Sequence[str]) -> int:
    return sum(path.stat().st_size for path in in_existing_folder(patterns))


def hours_since_newest(patterns: Sequence[str]) -> str:
    return f"{(time.time() - max(path.stat().st_mtime for path in at_least_one(patterns))) / HOUR:.4f}"


def count_matches(regex: str, patterns: Sequence[str]) -> int:
    try:
        search = re.compile(regex).search
    except re.error as error:
        raise UsageError(f"`{regex}` is no regular expression ({error}); put a backslash before ( [ * + ?") from None
    total = 0
    for path in at_least_one(patterns):
        with files.open_text(path) as lines:
            total += sum(1 for line in lines if search(line.removesuffix("\n")))
    return total

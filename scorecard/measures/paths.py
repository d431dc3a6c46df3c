"""Measures of the files that globs match."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from scorecard.model.errors import UsageError
from scorecard.text.dates import HOUR
from scorecard.text.decoding import open_text
from scorecard.text.globs import folder_of_glob, matching


def in_existing_folder(patterns: Sequence[str]) -> list[Path]:
    """No match is an answer only where the folder could be read."""
    return matching(Path(), [_checked(each) for pattern in patterns for each in _alternatives(pattern)])


def _alternatives(pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern.replace("\\", "/"))
    if "{" not in pattern or os.path.exists(pattern):
        return [pattern]
    import bracex

    try:
        return list(bracex.expand(pattern))
    except bracex.ExpansionLimitException:
        raise UsageError(f"the braces in {pattern} expand too far; use `*`") from None


def _checked(pattern: str) -> str:
    folder = pattern if os.path.isdir(pattern) else folder_of_glob(pattern)
    if not os.path.isdir(folder):
        raise UsageError(f"the folder {folder} does not exist; correct the path")
    if not os.access(folder, os.R_OK | os.X_OK):
        raise UsageError(f"the folder {folder} cannot be read; give this account permission")
    return re.sub(r"[*?\[\]{}]", r"\\\g<0>", pattern.rstrip("/")) + "/**" if folder is pattern else pattern


def at_least_one(patterns: Sequence[str]) -> list[Path]:
    found: dict[Path, None] = {}
    for pattern in patterns:
        if not (matches := in_existing_folder([pattern])):
            raise UsageError(f"no file matches {pattern}; correct the path")
        found |= dict.fromkeys(matches)
    return list(found)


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
        with open_text(path) as lines:
            total += sum(1 for line in lines if search(line.removesuffix("\n")))
    return total

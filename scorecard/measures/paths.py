"""Measures of the files that globs match."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from scorecard.model.errors import UsageError
from scorecard.text.dates import HOUR
from scorecard.text.globs import files_in, folder_of_glob, has_wildcard, matching

# Other brackets may well be part of a name, as in `pages/[id].js`.
_SURE_WILDCARD = re.compile(r"[*?]|\[[!^]?(?:\w-\w|\d)+\]")


def in_existing_folder(patterns: Sequence[str]) -> list[Path]:
    """The files that match. No match is an answer only where the folder could be read."""
    found = (path for pattern in patterns for each in _alternatives(pattern) for path in _files_of(each))
    return list(dict.fromkeys(found))


def _alternatives(pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern.replace("\\", "/"))
    if "{" not in pattern or os.path.exists(pattern):
        return [pattern]
    import bracex

    try:
        return list(bracex.expand(pattern))
    except bracex.ExpansionLimitException:
        raise UsageError(f"the braces in {pattern} expand too far; use `*`") from None


def _files_of(pattern: str) -> list[Path]:
    base, rest = _split_at_folder(pattern)
    folder = pattern if os.path.isdir(pattern) else os.path.normpath(os.path.join(base, folder_of_glob(rest)))
    if not os.path.isdir(folder):
        raise UsageError(f"the folder {folder} does not exist; correct the path")
    if not os.access(folder, os.R_OK | os.X_OK):
        raise UsageError(f"the folder {folder} cannot be read; give this account permission")
    return sorted(files_in(Path(folder))) if folder is pattern else matching(Path(base), [rest])


def _split_at_folder(pattern: str) -> tuple[str, str]:
    """A folder that is there stands for itself, even `app/[id]`. Returns such a folder, if any, and the rest."""
    base = os.path.dirname(pattern)
    while has_wildcard(base):
        if os.path.isdir(base) and "*" not in base:
            return base, pattern[len(base) :].lstrip("/")
        base = os.path.dirname(base)
    return "", pattern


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
    # A bundle that was never built is not a small one.
    at_least_one([each for pattern in patterns for each in _alternatives(pattern) if _names_one_file(each)])
    return sum(path.stat().st_size for path in in_existing_folder(patterns))


def _names_one_file(pattern: str) -> bool:
    return not _SURE_WILDCARD.search(_split_at_folder(pattern)[1]) and not os.path.isdir(pattern)


def hours_since_newest(patterns: Sequence[str]) -> str:
    return f"{(time.time() - max(path.stat().st_mtime for path in at_least_one(patterns))) / HOUR:.4f}"


def takes_every_file(pattern: str) -> bool:
    """Whether it stands for whatever a folder holds, and not for files of some name."""
    return all(os.path.isdir(each) or not os.path.basename(each).strip("*.") for each in _alternatives(pattern))

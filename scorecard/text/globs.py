"""Globs, where `**` spans folders."""

import os
import re
from collections.abc import Sequence
from pathlib import Path


def matching(root: Path, patterns: Sequence[str]) -> list[Path]:
    """The files that match any of these globs, where `**` spans folders."""
    # A file that is there matches its own name, even one with brackets.
    found = {pattern for pattern in patterns if os.path.isfile(os.path.join(root, pattern))}
    if globs := [pattern for pattern in patterns if pattern not in found]:
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.BRACE | glob.NODIR | glob.GLOBTILDE
        found.update(glob.glob(globs, root_dir=root, flags=flags))
    return [root / name for name in sorted(found)]


def matches(path: str, patterns: Sequence[str]) -> bool:
    """Whether a path ends in one of these globs."""
    from wcmatch import glob

    anywhere = [f"**/{pattern.removeprefix('./').rstrip('/')}{below}" for pattern in patterns for below in ("", "/**")]
    return bool(patterns) and glob.globmatch(
        path.lstrip("/"), anywhere, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB
    )


def folder_of_glob(pattern: str) -> str:
    """The folder before its first wildcard."""
    return os.path.dirname(pattern if os.path.exists(pattern) else re.split(r"[*?\[{]", pattern, maxsplit=1)[0]) or "."


def expanded(folder: Path, names: Sequence[str]) -> list[str]:
    """Arguments as paths from this folder. Not every shell expands a glob, and one must not pass for a missing file."""
    matched = ((name, matching(folder, [name]) if "*" in name else []) for name in names)
    return [str(path) for name, paths in matched for path in paths or [folder / name]]

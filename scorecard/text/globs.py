"""Globs, where `**` spans folders."""

import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from scorecard.model.patterns import lazy_regex
from scorecard.text.files import entries_of

# Records about a folder, which change while its content does not.
_BOOKKEEPING = (".git", ".scorecard")
MARKS_OF_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_WILDCARD = lazy_regex(r"[*?\[{]")


def matching(root: Path, patterns: Sequence[str]) -> list[Path]:
    """The files that match any of these globs. One with `**` enters installed code only where it names it."""
    # A file that is there matches its own name, even one with brackets.
    found = {pattern for pattern in patterns if os.path.isfile(os.path.join(root, pattern))}
    if globs := [pattern for pattern in patterns if pattern not in found]:
        import bracex
        from wcmatch import glob

        flags = glob.BRACE | glob.NODIR | glob.GLOBTILDE
        found.update(glob.glob([each for each in globs if "**" not in each], root_dir=root, flags=flags))
        for pattern in (each for deep in globs if "**" in deep for each in bracex.expand(deep, keep_escapes=True)):
            found.update(_matching_at_any_depth(root, os.path.expanduser(pattern)))
    return [root / name for name in sorted(found)]


def _matching_at_any_depth(root: Path, pattern: str) -> set[str]:
    """Part by part, since wcmatch can leave a folder out only after it has read all of it."""
    from wcmatch import fnmatch

    parts = (pattern + "/*" if pattern.rpartition("/")[2] == "**" else pattern).split("/")
    # The top of an absolute pattern: `/`, or a drive.
    places = {parts.pop(0) + "/" if os.path.isabs(pattern) else ""}
    for position, part in enumerate(parts, 1):
        if part == "**":
            places = _with_subfolders(root, places, lambda path: _may_enter(root, path, parts))
        elif fnmatch.is_magic(part):
            places = {
                os.path.join(folder, name)
                for folder in places
                for name in fnmatch.filter([entry.name for entry in entries_of(root / folder)], part)
                if position == len(parts) or _may_enter(root, os.path.join(folder, name), parts)
            }
        else:
            places = {os.path.join(folder, part) for folder in places}
    return {path for path in places if os.path.isfile(os.path.join(root, path))}


def _with_subfolders(root: Path, folders: set[str], may_enter: Callable[[str], bool]) -> set[str]:
    """As in a shell, `**` follows no link and enters no dot folder."""
    reached, pending = set(folders), list(folders)
    while pending:
        folder = pending.pop()
        for entry in entries_of(root / folder):
            if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                path = os.path.join(folder, entry.name)
                if path not in reached and may_enter(path):
                    reached.add(path)
                    pending.append(path)
    return reached


def _may_enter(root: Path, folder: str, parts: list[str]) -> bool:
    """Whether a folder is the project's own, or else a part of the pattern names it."""
    from wcmatch import fnmatch

    name = os.path.basename(folder)
    if name != "node_modules":
        is_environment = any(os.path.exists(os.path.join(root, folder, mark)) for mark in MARKS_OF_ENVIRONMENT)
        if not is_environment or {"site-packages", *MARKS_OF_ENVIRONMENT}.intersection(parts):
            return True
    return any(part.strip("*") and fnmatch.fnmatch(name, part) for part in parts[:-1])


def files_in(folder: Path) -> Iterator[Path]:
    """All that a folder holds, dot files too. Raises OSError where a part of it cannot be read."""
    pending = [folder]
    while pending:
        current = pending.pop()
        for entry in list(os.scandir(current)):
            if entry.name in _BOOKKEEPING:
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(current / entry.name)
            elif entry.is_file():
                yield current / entry.name


def has_wildcard(pattern: str) -> bool:
    return bool(_WILDCARD.search(pattern))


def matches(path: str, patterns: Sequence[str]) -> bool:
    """Whether a path ends in one of these globs."""
    from wcmatch import glob

    anywhere = [f"**/{pattern.removeprefix('./').rstrip('/')}{below}" for pattern in patterns for below in ("", "/**")]
    return bool(patterns) and glob.globmatch(
        path.lstrip("/"), anywhere, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB
    )


def covering(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path from the workspace matches one of these globs, or lies in a folder that does."""
    from wcmatch import glob

    plain = [posixpath.normpath(pattern.replace("\\", "/")) for pattern in patterns]
    spelt = [each for pattern in plain for each in dict.fromkeys((pattern, glob.escape(pattern)))]
    whole = [f"{pattern}{below}".removeprefix("./") for pattern in spelt for below in ("", "/**")]
    return glob.compile(whole, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX).match


def names_under(root: Path, patterns: Sequence[str]) -> list[str]:
    """The files that match these globs or lie in a folder that does, as paths from the root."""
    plain = [pattern.replace("\\", "/").rstrip("/") for pattern in patterns]
    inside = (path for pattern in plain if (root / pattern).is_dir() for path in files_in(root / pattern))
    found = {*inside, *matching(root, [*plain, *(f"{pattern}/**" for pattern in plain if has_wildcard(pattern))])}
    return [path.relative_to(root).as_posix() for path in found if path.is_relative_to(root)]


def folder_of_glob(pattern: str) -> str:
    """The folder before its first wildcard."""
    return os.path.dirname(pattern if os.path.exists(pattern) else _WILDCARD.split(pattern, maxsplit=1)[0]) or "."


def expanded(folder: Path, names: Sequence[str]) -> list[str]:
    """Arguments as paths from this folder. Not every shell expands a glob, and one must not pass for a missing file."""
    matched = ((name, matching(folder, [name.replace("\\", "/")]) if "*" in name else []) for name in names)
    return [str(path) for name, paths in matched for path in paths or [folder / name]]

"""What a command does with files, where strace works."""

import os
import re
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from scorecard.model.verdict import Trace
from scorecard.runner.tools import run_tool

# -D keeps the command our own child; -ff gives each process a file; -y and -xx print each path whole, in hex.
_OPTIONS = ("-D", "-ff", "--seccomp-bpf", "-qq", "-y", "-xx", "-e", "trace=%file", "-e", "signal=none")
_HEX = r"((?:\\x[0-9a-f]{2})+)"
_CALL = re.compile(rf"(\w+)\((.*)\) += (?:-1 (E\w+)|[0-9]+(?:<{_HEX}>)?)")
# A path, after the folder that it is relative to where the call takes one.
_PATH = re.compile(rf'(?:<{_HEX}>, )?"{_HEX}"')
_WRITING = re.compile(r"creat|truncate|rename|link|symlink|unlink|mkdir|rmdir|mknod|f?chmod|[fl]?chown|utime")
_WRITING_FLAGS = re.compile("O_WRONLY|O_RDWR|O_CREAT|O_TRUNC")
# An overlay renames no real folder, writes nothing whose owner or group is not mapped, and needs extended attributes.
_REFUSALS = frozenset({"EXDEV", "EOVERFLOW", "EACCES", "EPERM", "EIO", "EOPNOTSUPP", "ESTALE"})


@cache
def _strace() -> str | None:
    program = shutil.which("strace")
    works = program and run_tool(program, "-f", "--seccomp-bpf", "-y", "-o", os.devnull, "/bin/sh", "-c", ":").ok
    return program if works else None


def can_trace() -> bool:
    """Many containers forbid it."""
    return bool(_strace())


def tracer(folder: str) -> list[str]:
    return [_strace() or "strace", *_OPTIONS, "-o", os.path.join(folder, "process")]


def read_trace(folder: str, start: str, root: str) -> Trace | None:
    """None where strace left nothing that can be read. `start` is where the command began."""
    reader = _Reader(root)
    try:
        logs = list(Path(folder).iterdir())
        for log in logs:
            with log.open(encoding="ascii", errors="replace") as lines:
                reader.read(lines, start)
    except OSError:
        return None
    return reader.trace if logs else None


class _Reader:
    def __init__(self, root: str) -> None:
        self.trace = Trace()
        self._real = cache(os.path.realpath)
        self._roots = [os.path.join(each, "") for each in (os.path.realpath(root), root)]

    def read(self, lines: Iterable[str], folder: str) -> None:
        """The calls of one process."""
        for call in filter(None, map(_CALL.match, lines)):
            name, arguments, error, opened = call.groups()
            writes = bool(_WRITING.match(name) or (name.startswith("open") and _WRITING_FLAGS.search(arguments)))
            if not (writes or opened or error == "ENOENT" or name == "chdir"):
                continue
            found = [(_decoded(base), _decoded(path)) for base, path in _PATH.findall(arguments)]
            found = found[1:] if name.startswith("symlink") else found  # a link's target is only text
            paths = [os.path.normpath(os.path.join(base or folder, path)) for base, path in found]
            if not paths:
                continue
            if name == "chdir" and not error:
                folder = paths[0]
            if writes:
                # The folder that a process inherited is not known, so a bare relative path may be anywhere.
                placed = [whole for whole, (base, path) in zip(paths, found, strict=True) if base or path[0] == "/"]
                # To move a file in from the temporary folder fails on any mount, and `mv` then copies it.
                if error in _REFUSALS and all(map(self._inside, placed)):
                    self.trace = replace(self.trace, was_refused=True)
                self._note_write(paths, error)
            if error == "ENOENT" and (missed := self._inside(paths[0])):
                self.trace.missed.add(missed)
            elif opened and "O_WRONLY" not in arguments and "O_TRUNC" not in arguments:
                self._note_read(paths[0], _decoded(opened), is_folder="O_DIRECTORY" in arguments)

    def _note_read(self, named: str, real: str, is_folder: bool) -> None:
        # What a link leads to outside the workspace is known by the link's name.
        if name := self._inside(real) or self._inside(named):
            (self.trace.listed if is_folder else self.trace.opened).add(name)

    def _note_write(self, paths: list[str], error: str | None) -> None:
        for path in paths:
            folder, name = os.path.split(path)
            real: str = os.path.realpath(path) if os.path.islink(path) else os.path.join(self._real(folder), name)
            if not self._inside(real) and not real.startswith(("/dev/", "/proc/")):
                self.trace.written_outside.add(real)
                if error in ("EROFS", "EOVERFLOW") and "__pycache__" not in real:
                    self.trace.kept_from_writing.add(real)

    def _inside(self, path: str) -> str:
        """Its name from the workspace; empty for a path outside."""
        root = next((each for each in self._roots if f"{path}/".startswith(each)), None)
        return (path[len(root) :] or ".") if root else ""


def _decoded(hexadecimal: str) -> str:
    return os.fsdecode(bytes.fromhex(hexadecimal.replace("\\x", "")))

"""What a command sees around the workspace: the machine read-only, folders to scribble in, and no service's socket."""

import glob
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from scorecard.sandbox.account import Account
from scorecard.sandbox.inventory import entries_of

_TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm")
_CACHES_IN_HOME = (".cache", ".npm")
_SERVICE_FOLDERS = ("/run", "/var/run")
# Data that is kept among the sockets: removable disks, a container's secrets, and where /etc/resolv.conf leads.
_DATA_AMONG_SERVICES = ("/run/media", "/run/secrets", "/etc/resolv.conf")
_GPUS = ("/dev/nvidia*", "/dev/dri", "/dev/kfd")
# bubblewrap rereads the table of mounts for each one, so a fuller folder is not shown entry by entry.
_MOST_ENTRIES = 300


class Mount(Struct, frozen=True):
    path: str
    options: tuple[str, ...]


def mount_points() -> set[str]:
    """proc_pid_mountinfo(5): the fifth field, with white space and backslashes in octal."""
    fields = (line.split(b" ")[4] for line in Path("/proc/self/mountinfo").read_bytes().split(b"\n") if line)
    return {os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), each)) for each in fields}


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def has_mount_inside(folder: str, mounts: Iterable[str]) -> bool:
    """An overlay of such a folder is refused or, for root, silently lacks what is mounted."""
    return any(each != folder and is_under(each, folder) for each in mounts)


class Surroundings:
    """`envs` are the variables that commands add, which may name further homes and temporary folders."""

    def __init__(self, root: str, account: Account, envs: Iterable[Mapping[str, str]]) -> None:
        self._root, self._account = root, account
        self._envs = [account.variables, *envs]
        self._mounts: set[str] = set()

    def options(self, workspace: tuple[str, ...], overlays: bool) -> list[str]:
        """bubblewrap's options, where `workspace` are those that mount the layer."""
        self._mounts = mount_points()
        planned = [*self._services_hidden(), *(self._overlaid() if overlays else self._emptied())]
        planned += self._sockets_covered(planned)
        planned += (Mount(path, ("--dev-bind", path, path)) for pattern in _GPUS for path in glob.glob(pattern))
        planned = [each for each in planned if not is_under(each.path, self._root)]
        above = [str(folder) for folder in reversed(Path(self._root).parents)]
        reachable = self._account.reachable([*above, *(each.path for each in planned)])
        mounts = [each for each in planned if each.path in reachable]
        # A launcher's account may work in a folder whose parent it cannot enter. It loses nothing by an empty one.
        mounts += [_empty(folder) for folder in above if folder not in reachable][:1]
        mounts.append(Mount(self._root, workspace))
        ordered = sorted(dict.fromkeys(mounts), key=lambda each: each.path.count("/"))
        return ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", *(w for m in ordered for w in m.options)]

    def _named_by(self, variable: str) -> list[str]:
        return _folders(env.get(variable, "") for env in self._envs)

    def _temporary(self) -> list[str]:
        return _folders([*_TEMPORARY, *self._named_by("TMPDIR"), *self._named_by("XDG_CACHE_HOME")])

    def _services_hidden(self) -> Iterator[Mount]:
        for folder in _folders(_SERVICE_FOLDERS):
            yield _empty(folder)
            yield from (each for entry in entries_of(folder) if not _is_folder(entry) for each in _as_it_is(entry))
            data = (os.path.realpath(path) for path in _DATA_AMONG_SERVICES)
            yield from (_read_only(path) for path in data if is_under(path, folder))
        yield from map(_empty, set(self._named_by("XDG_RUNTIME_DIR")).difference(self._temporary()))

    def _overlaid(self) -> Iterator[Mount]:
        """Through an overlay files can be read and written, and a socket leads nowhere."""
        pending = _folders([*self._temporary(), *self._named_by("HOME")])
        while pending:
            folder = pending.pop()
            if not has_mount_inside(folder, self._mounts):
                with suppress(OSError):
                    mode = f"{stat.S_IMODE(os.stat(folder).st_mode):04o}"
                    yield Mount(folder, ("--overlay-src", folder, "--tmp-overlay", folder, "--chmod", mode, folder))
            elif len(entries := entries_of(folder)) > _MOST_ENTRIES:
                yield _empty(folder) if folder in self._temporary() else _read_only(folder)
            else:
                yield _empty(folder)
                for entry in entries:
                    if _is_folder(entry) and entry.path not in self._mounts:
                        pending.append(entry.path)
                    else:
                        yield from _as_it_is(entry)

    def _emptied(self) -> Iterator[Mount]:
        """Without overlays, caches start empty, and a home takes new files beside those that it has."""
        homes = self._named_by("HOME")
        emptied = _folders([*self._temporary(), *(f"{home}/{name}" for home in homes for name in _CACHES_IN_HOME)])
        for home in homes:
            if 0 < len(entries := entries_of(home)) <= _MOST_ENTRIES or (not entries and os.access(home, os.R_OK)):
                yield _empty(home)
                yield from (each for entry in entries if entry.path not in emptied for each in _as_it_is(entry))
            else:
                yield _read_only(home)
        yield from map(_empty, emptied)
        # Virtual environments are often kept in a cache.
        searched = (path for env in (os.environ, *self._envs) for path in env.get("PATH", "").split(":"))
        for programs in _folders([*searched, f"{sys.prefix}/bin"]):
            if any(is_under(programs, folder) for folder in emptied) and programs not in emptied:
                environment = os.path.dirname(programs)
                yield _read_only(environment if os.path.exists(f"{environment}/pyvenv.cfg") else programs)

    def _sockets_covered(self, planned: list[Mount]) -> list[Mount]:
        """A read-only mount leaves a socket open, so each that is still in view is covered."""
        kinds = {each.path: each.options[0] for each in planned}

        def is_in_view(path: str) -> bool:
            nearest = next((kinds[str(each)] for each in Path(path).parents if str(each) in kinds), None)
            return nearest == "--ro-bind-try" or (nearest is None and not is_under(path, "/dev"))

        # A socket that is mounted into a container is bound elsewhere. A dead network disk would hang a look at it.
        mounted = (path for path in self._mounts if "sock" in os.path.basename(path).lower())
        sockets = {*map(os.path.realpath, _bound_sockets()), *mounted}
        return [Mount(p, ("--ro-bind", os.devnull, p)) for p in sorted(sockets) if is_in_view(p) and _is_socket(p)]


def _folders(paths: Iterable[str]) -> list[str]:
    real = (os.path.realpath(path) for path in paths if os.path.isabs(path) and os.path.isdir(path))
    return [path for path in dict.fromkeys(real) if path != "/"]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False)


def _empty(folder: str) -> Mount:
    return Mount(folder, ("--tmpfs", folder))


def _read_only(path: str) -> Mount:
    return Mount(path, ("--ro-bind-try", path, path))


def _as_it_is(entry: os.DirEntry[str]) -> Iterator[Mount]:
    """Nothing for a socket, a pipe or a device."""
    with suppress(OSError):
        if entry.is_symlink():
            yield Mount(entry.path, ("--symlink", os.readlink(entry.path), entry.path))
        elif entry.is_file() or entry.is_dir():
            yield _read_only(entry.path)


def _bound_sockets() -> set[str]:
    """proc_pid_net(5): the eighth field is the path, where there is one."""
    rows = (line.split(None, 7) for line in Path("/proc/net/unix").read_bytes().split(b"\n"))
    return {os.fsdecode(row[7]) for row in rows if len(row) == 8 and row[7].startswith(b"/")}


def _is_socket(path: str) -> bool:
    try:
        return stat.S_ISSOCK(os.lstat(path).st_mode)
    except OSError:
        return False

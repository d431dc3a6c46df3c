"""What a command sees around the workspace: the machine read-only, folders to scribble in, and no service's socket."""

import glob
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from scorecard.engine.sandbox.account import Account
from scorecard.text.files import entries_of, is_under

_TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm")
_CACHES_IN_HOME = (".cache", ".npm")
_SERVICE_FOLDERS = ("/run", "/var/run")
# Data that is kept among the sockets: removable disks, a container's secrets, and where /etc/resolv.conf leads.
_DATA_AMONG_SERVICES = ("/run/media", "/run/secrets", "/etc/resolv.conf")
_GPUS = ("/dev/nvidia*", "/dev/dri", "/dev/kfd")
# bubblewrap rereads the table of mounts for each one, so a fuller folder is not shown entry by entry.
_MOST_ENTRIES = 300
_MOST_OVERLAYS = 60
# At the top of the tree, these hold no service's socket or pipe, or are dealt with on their own.
_OF_THE_SYSTEM = re.compile(r"/(?:usr|s?bin|lib\w*|boot|etc|nix|snap|proc|sys|dev|run|lost\+found)")
_LOCAL_FILE_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay"})

# What is shown through overlays, which take bubblewrap 0.11. Through one, a socket or a named pipe leads nowhere.
Cover = Literal["all", "homes", "none"]


class Mount(Struct, frozen=True):
    path: str
    options: tuple[str, ...]


def mount_points() -> dict[str, str]:
    """Each with its file system. proc_pid_mountinfo(5): the fifth field, escaped in octal, and the one after `-`."""
    rows = (line.split(b" ") for line in Path("/proc/self/mountinfo").read_bytes().split(b"\n") if line)
    return {_unescaped(row[4]): _unescaped(row[row.index(b"-") + 1]) for row in rows}


def _unescaped(field: bytes) -> str:
    return os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), field))


def has_mount_inside(folder: str, mounts: Iterable[str]) -> bool:
    """An overlay of such a folder is refused or, for root, silently lacks what is mounted."""
    return any(each != folder and is_under(each, folder) for each in mounts)


class Surroundings:
    """`envs` are the variables that commands add, which may name further homes and temporary folders."""

    def __init__(self, root: str, account: Account, envs: Iterable[Mapping[str, str]]) -> None:
        self._root, self._account = root, account
        self._envs = [account.variables, *envs]
        self._mounts: dict[str, str] = {}

    def options(self, layer: list[Mount], cover: Cover, all_writable: bool) -> list[str]:
        """bubblewrap's options for the whole tree, with the layer in it."""
        self._mounts = mount_points()
        planned = [*self._services_hidden(), *(self._emptied() if cover == "none" else self._overlaid())]
        if cover == "all":
            planned += self._other_data({each.path for each in planned}, all_writable)
        planned += self._sockets_covered(planned)
        planned += (Mount(path, ("--dev-bind", path, path)) for pattern in _GPUS for path in glob.glob(pattern))
        planned = [each for each in planned if not is_under(each.path, self._root)]
        above = [str(folder) for folder in reversed(Path(self._root).parents)]
        reachable = self._account.reachable([*above, *(each.path for each in planned)])
        mounts = [each for each in planned if each.path in reachable]
        # A launcher's account may work in a folder whose parent it cannot enter. It loses nothing by an empty one.
        mounts += [_empty(folder) for folder in above if folder not in reachable][:1]
        mounts += layer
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

    def _other_data(self, taken: set[str], writable: bool) -> Iterator[Mount]:
        """Read-only at first: to open a large database for writing would copy it into memory."""
        pending, room = ["/"], _MOST_OVERLAYS
        for folder in pending:
            is_local = self._mounts.get(folder, "ext4") in _LOCAL_FILE_SYSTEMS
            if folder in taken or not is_local or _OF_THE_SYSTEM.fullmatch(folder) or not room:
                continue
            if has_mount_inside(folder, self._mounts):
                pending += (entry.path for entry in entries_of(folder) if _is_folder(entry))
            else:
                room -= 1
                yield from _overlay(folder, writable)

    def _overlaid(self) -> Iterator[Mount]:
        pending = _folders([*self._temporary(), *self._named_by("HOME")])
        # Without root, an overlay cannot write below a folder of another account or group.
        unwritable = [cache for cache in self._caches() if self._account.uid and not self._is_accounts_own(cache)]
        yield from self._empty_but_for_programs(unwritable)
        while pending:
            folder = pending.pop()
            if folder in unwritable:
                continue
            if not has_mount_inside(folder, self._mounts):
                yield from _overlay(folder, writable=True)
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
        emptied = _folders([*self._temporary(), *self._caches()])
        for home in homes:
            if os.access(home, os.R_OK) and len(entries := entries_of(home)) <= _MOST_ENTRIES:
                yield _empty(home)
                yield from (each for entry in entries if entry.path not in emptied for each in _as_it_is(entry))
            else:
                yield _read_only(home)
        yield from self._empty_but_for_programs(emptied)

    def _caches(self) -> list[str]:
        return _folders(f"{home}/{name}" for home in self._named_by("HOME") for name in _CACHES_IN_HOME)

    def _is_accounts_own(self, folder: str) -> bool:
        status = os.stat(folder)
        return (status.st_uid, status.st_gid) == (self._account.uid, self._account.gid)

    def _empty_but_for_programs(self, emptied: list[str]) -> Iterator[Mount]:
        """Virtual environments are often kept in a cache."""
        yield from map(_empty, emptied)
        searched = (path for env in (os.environ, *self._envs) for path in env.get("PATH", "").split(":"))
        for programs in _folders([*searched, f"{sys.prefix}/bin"]) if emptied else ():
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


def _overlay(folder: str, writable: bool) -> Iterator[Mount]:
    with suppress(OSError):
        mode = f"{stat.S_IMODE(os.stat(folder).st_mode):04o}"
        options = ("--overlay-src", folder, "--tmp-overlay", folder, "--chmod", mode, folder)
        yield Mount(folder, options if writable else (*options, "--remount-ro", folder))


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

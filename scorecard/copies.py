"""The one way to copy a workspace. A copy shares no file with the real one, by hard link or symlink."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import product
from pathlib import Path

from msgspec import Struct

from scorecard.card.model import Criterion
from scorecard.command.reading import read_command
from scorecard.command.ruler import Scripts
from scorecard.errors import Fault
from scorecard.files import STATE
from scorecard.runner.launch import locate

_ABSOLUTE_PATH = re.compile(r"(?<![\w.$})/~-])/[\w./@+-]{1,500}")
Signature = tuple[int, int, int, int]


class Inventory(Struct):
    """What a workspace holds, by path from its root."""

    root: Path
    folders: list[str] = []
    sizes: dict[str, int] = {}
    # Links to other places in the workspace, each with its relative target.
    links: dict[str, str] = {}


def take_inventory(root: Path) -> Inventory:
    """What lies behind a link that leaves the workspace counts as the workspace's own, and is copied."""
    inventory, real_root = Inventory(root), Path(os.path.realpath(root))
    pending, followed = [""], {real_root, Path(os.path.realpath(tempfile.gettempdir()))}
    while pending:
        prefix = pending.pop()
        for entry in _entries(root / prefix):
            name = prefix + entry.name
            if entry.is_symlink():
                target = Path(os.path.realpath(entry.path))
                if target.is_relative_to(real_root):
                    inventory.links[name] = os.path.relpath(target, real_root / prefix)
                    continue
                if any(seen.is_relative_to(target) for seen in followed):
                    continue  # a loop
                followed.update([target] * target.is_dir())
            with suppress(OSError):
                if entry.is_dir() and name != STATE:
                    inventory.folders.append(name)
                    pending.append(f"{name}/")
                # A `.git` that is a file points at the real repository.
                elif entry.is_file() and entry.name != ".git":
                    inventory.sizes[name] = entry.stat().st_size
    return inventory


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as scan:
            return list(scan)
    except OSError:
        return []


class Copy:
    def __init__(self, inventory: Inventory, root: Path, names: Collection[str]) -> None:
        self.root, self.names, self._inventory = root, set(names), inventory
        self._signatures: dict[str, Signature] = {}
        needed, free = sum(inventory.sizes[name] for name in names), shutil.disk_usage(root).free
        if needed > free:
            raise Fault(
                f"a copy needs {needed:,} B and {root.parent} has {free:,} free. Point TMPDIR at a larger disk."
            )
        self._fill(self.names | inventory.links.keys())

    def changes(self) -> list[str]:
        """The paths that were touched, added or removed since the copy was made or reset."""
        now, folders = self._scan()
        touched = {name for name in now.keys() | self._signatures.keys() if now.get(name) != self._signatures.get(name)}
        return sorted(touched | folders.symmetric_difference(self._inventory.folders))

    def reset(self) -> None:
        now, folders = self._scan()
        for name in folders.difference(self._inventory.folders):
            shutil.rmtree(self.root / name, ignore_errors=True)
        for name in now:
            if now[name] != self._signatures.get(name):
                (self.root / name).unlink(missing_ok=True)
        self._fill([name for name, signature in self._signatures.items() if now.get(name) != signature])

    def _fill(self, names: Collection[str]) -> None:
        for folder in self._inventory.folders:
            (self.root / folder).mkdir(exist_ok=True)
            _copy_owner(self._inventory.root / folder, self.root / folder)
        _copy_owner(self._inventory.root, self.root)
        for name in names:
            source, target = self._inventory.root / name, self.root / name
            try:
                if name in self._inventory.links:
                    target.symlink_to(self._inventory.links[name])
                else:
                    shutil.copy2(source, target)
                    _copy_owner(source, target)
            except (FileNotFoundError, PermissionError):
                self._signatures.pop(name, None)  # gone meanwhile, or closed to us here as it is there
            else:
                self._signatures[name] = _signature(target.lstat())

    def _scan(self) -> tuple[dict[str, Signature], set[str]]:
        found, folders, pending = {}, set(), [""]
        while pending:
            prefix = pending.pop()
            for entry in _entries(self.root / prefix):
                if not entry.is_dir(follow_symlinks=False):
                    found[prefix + entry.name] = _signature(entry.stat(follow_symlinks=False))
                else:
                    folders.add(prefix + entry.name)
                    pending.append(f"{prefix}{entry.name}/")
        return found, folders


def _signature(status: os.stat_result) -> Signature:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, stat.S_IMODE(status.st_mode)


def _copy_owner(source: Path, target: Path) -> None:
    """An agent behind a launcher has the same rights in the copy as in the workspace. Only root can arrange that."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        with suppress(OSError):
            status = source.stat()
            os.chown(target, status.st_uid, status.st_gid)
            target.chmod(stat.S_IMODE(status.st_mode))


@contextmanager
def copy_of(inventory: Inventory, names: Collection[str] | None = None) -> Iterator[Copy]:
    """A temporary copy with every folder, and these files or all."""
    with tempfile.TemporaryDirectory(prefix="scorecard-", ignore_cleanup_errors=True) as outer:
        # Another account can enter, as a launcher needs, but only if it is told the inner name.
        os.chmod(outer, 0o711)
        root = Path(os.path.realpath(outer), os.urandom(8).hex(), inventory.root.name or "workspace")
        root.mkdir(parents=True)
        yield Copy(inventory, root, inventory.sizes.keys() if names is None else names)


def names_the_workspace(root: Path, texts: Sequence[str]) -> bool:
    """A copy is no sandbox: a command that names the real workspace, by any link to it, would reach it."""
    absolute = {path for text in texts for path in _ABSOLUTE_PATH.findall(text)}
    real_root = os.path.realpath(root)
    return any(map(_spellings_of(root).search, texts)) or any(
        Path(os.path.realpath(each)).is_relative_to(real_root) for each in absolute
    )


@cache
def _spellings_of(root: Path) -> re.Pattern[str]:
    paths = {str(root), os.path.realpath(root), root.as_posix()}
    # The shell's own idea of this folder, which may lead through a link.
    logical = Path(os.environ.get("PWD", root))
    paths |= {str(each) for each in (logical, *logical.parents) if os.path.realpath(each) == os.path.realpath(root)}
    spellings = set(paths)
    # The runner sets PWD anew, and HOME or PROJECT may hold the path, its beginning or a path inside it.
    variables = {name: value for name, value in os.environ.items() if name != "PWD" and len(Path(value).parts) > 1}
    for (name, value), path in product(variables.items(), paths):
        if os.pathsep not in value[2:] and (Path(value).is_relative_to(path) or Path(path).is_relative_to(value)):
            rest = path[len(value.rstrip("/")) :]
            spellings |= {f"${name}{rest}", f"${{{name}}}{rest}", f'${name}"{rest}', f"$env:{name}{rest}"}
            if name == "HOME":
                spellings.add(f"~{rest or '/'}")
            elif not rest and name.isupper():
                spellings |= {f'"{name}"', f"'{name}'"}
    return re.compile(f"(?:{'|'.join(map(re.escape, spellings))})(?:(?<=/)|(?![\\w-]))")


def texts_of(criterion: Criterion, scripts: Scripts, agent_env: dict[str, str], also_running: str = "") -> list[str]:
    """All that tells a criterion's command, and another one run in its place, where to look."""
    readings = (criterion.reading, read_command(also_running, criterion.shell_or_default))
    used = [script.text for reading in readings for script in scripts.of(reading, criterion.workdir)]
    env = agent_env | criterion.env
    # Of PATH only the programs that it leads to matter. One in a virtual environment is a tool, not the workspace's.
    found = (locate(name, env.get("PATH", os.environ.get("PATH"))) for each in readings for name in each.programs)
    programs = [path for path in found if path and not os.path.exists(Path(path).parents[1] / "pyvenv.cfg")]
    values = [value for name, value in env.items() if name != "PATH"]
    return [criterion.command, also_running, criterion.workdir, *values, *programs, *used]

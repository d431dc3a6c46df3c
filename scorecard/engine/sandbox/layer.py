"""A layer: a stand-in for the workspace that can be edited, run in, compared with the real one, and thrown away."""

import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from msgspec import Struct

from scorecard.engine.sandbox.account import Account, copy_rights
from scorecard.model.errors import Fault
from scorecard.runner.pool import Runner


class Difference(Struct, frozen=True):
    """A name that commands touched, with where its two versions can be read. None stands for nothing there."""

    name: str
    real: Path | None
    changed: Path | None


class Layer(ABC):
    # Where commands see it.
    root: Path
    # Where its unedited files can be listed, and where its edits go.
    base: Path
    _edits: Path
    # The names that lead out of the workspace, and that the layer holds as its own.
    outward: Collection[str] = ()

    def __init__(self, workspace: Path, account: Account | None, hidden: Collection[str]) -> None:
        self.workspace, self.account, self.hidden = workspace, account, hidden

    @abstractmethod
    def entered(self) -> AbstractContextManager[Runner]:
        """The commands of this runner share the layer. Under bubblewrap, none outlives the block."""

    @abstractmethod
    def reset(self) -> None:
        """Undo every edit, and all that commands wrote."""

    @abstractmethod
    def differences(self) -> list[Difference]:
        """What commands touched, added or removed since the last reset."""

    @abstractmethod
    def remove(self, name: str) -> None: ...

    @abstractmethod
    def _vacate(self, name: str) -> None:
        """Make room at this name among the edits."""

    def put(self, name: str, make: Callable[[Path], object]) -> None:
        """Have `make` create what is to stand at this name. It keeps its mode, and gets the real one's owner."""
        self._vacate(name)
        target = self._place(name)
        make(target)
        if target.is_symlink():
            return
        mode = stat.S_IMODE(target.stat().st_mode)
        for model in (name, *map(str, Path(name).parents)):
            with suppress(OSError):
                real = os.stat(self.workspace / model)
                kind = stat.S_IFDIR if target.is_dir() else stat.S_IFREG
                copy_rights(self.account, os.stat_result((kind | mode, *real[1:])), target)
                return

    @abstractmethod
    def holds(self, name: str) -> str | None:
        """The name under which the layer holds what this one leads to; None if that lies outside."""

    def _place(self, name: str) -> Path:
        """Edits are made from outside the sandbox, so no link may lead one to a real file."""
        path = self._edits / name
        if not Path(os.path.realpath(path.parent)).is_relative_to(self._edits):
            raise Fault(f"{name} lies behind a link that leaves the workspace. Name it by a path inside.")
        return path

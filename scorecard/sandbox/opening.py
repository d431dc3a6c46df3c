"""Opens the sandbox of one probe or trial, which makes its layers."""

import os
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from scorecard.errors import NoSandbox
from scorecard.run import Run
from scorecard.runner.pool import Runner
from scorecard.sandbox.account import ELSEWHERE, Account
from scorecard.sandbox.bubblewrap import Bubblewrap, find_bubblewrap
from scorecard.sandbox.copy import Copy
from scorecard.sandbox.inventory import Inventory
from scorecard.sandbox.overlay import Overlay
from scorecard.sandbox.surroundings import has_mount_inside, mount_points
from scorecard.scratch import admit, scratch_folder
from scorecard.state import STATE
from scorecard.verify.measuring import Request


class Sandbox:
    """Without bubblewrap, which is the owner's choice, all that it makes are plain copies."""

    def __init__(self, root: Path, scratch: Path, bubblewrap: Bubblewrap | None, runner: Runner) -> None:
        self.root, self._scratch, self._bubblewrap, self._runner = root, scratch, bubblewrap, runner
        self._hidden = [STATE]
        if scratch.is_relative_to(real_root := os.path.realpath(root)):
            self._hidden.append(scratch.parent.relative_to(real_root).as_posix())

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(self.root, self._hidden, self._scratch, confined=bool(self._bubblewrap))

    def overlay(self) -> Overlay | None:
        """None where it is known that there can be none. Entering it may still raise NoSandbox."""
        if not self._bubblewrap or has_mount_inside(self._bubblewrap.mount_point, mount_points()):
            return None
        try:
            return Overlay(self.root, self._hidden, self._scratch, self._bubblewrap, self._runner)
        except OSError:
            return None  # this file system takes no whiteout

    def copy(self, names: Collection[str] | None = None, of: Copy | None = None) -> Copy:
        """With these files or all, from the workspace or from an earlier copy."""
        names = self.inventory.sizes if names is None else names
        source = of.base if of else self.root
        return Copy(self.inventory, names, source, self._scratch, self._bubblewrap, self._runner)

    def check(self) -> None:
        """Raises NoSandbox where not even a copy could be mounted, before one is made in vain."""
        if self._bubblewrap:
            with self._bubblewrap.entered(self._runner, ("--tmpfs", self._bubblewrap.mount_point)):
                pass


@contextmanager
def open_sandbox(run: Run, requests: Sequence[Request], network: bool) -> Iterator[Sandbox]:
    """For requests that share their launcher. Raises NoSandbox."""
    root, settings = run.workspace.root, requests[0].settings
    if not run.workspace.config.sandbox.enabled:
        with scratch_folder(root, tempfile.gettempdir(), settings.launcher) as scratch:
            if settings.launcher:
                admit(scratch, None)
            yield Sandbox(root, scratch, None, run.runner)
        return
    find_bubblewrap()
    account = Account(settings.launcher, settings.env if settings.launcher else {}, root)
    parents = [tempfile.gettempdir(), "/var/tmp", "/tmp"]
    reachable = account.reachable(parents)
    with scratch_folder(root, next(filter(reachable.__contains__, parents), parents[0]), account.launcher) as scratch:
        if account.uid != os.geteuid():
            admit(scratch, account.uid)
        if not account.reachable([str(scratch)]):
            raise NoSandbox(f"the launcher `{account.launcher}` {ELSEWHERE}")
        envs = [env for each in requests if (env := each.settings.env | each.criterion.env)]
        yield Sandbox(root, scratch, Bubblewrap(root, account, envs, scratch, network), run.runner)

"""Opens the sandbox of one probe or trial, which makes its layers."""

import os
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import Request, run_aside
from scorecard.engine.sandbox.account import ELSEWHERE, Account, switches_account
from scorecard.engine.sandbox.bubblewrap import Bubblewrap, find_bubblewrap
from scorecard.engine.sandbox.copy import Copy
from scorecard.engine.sandbox.inventory import Inventory
from scorecard.engine.sandbox.overlay import Overlay
from scorecard.engine.sandbox.surroundings import Mount, has_mount_inside, mount_points
from scorecard.engine.scratch import admit, scratch_folder
from scorecard.model.errors import NoSandbox
from scorecard.runner.pool import Runner
from scorecard.workspace.state import STATE


class Sandbox:
    """Makes layers. Where the owner has turned bubblewrap off, they are all plain copies."""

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
        """A copy with these files or all, made from the workspace or from an earlier copy."""
        names = self.inventory.files if names is None else names
        source = of.base if of else self.root
        return Copy(self.inventory, names, source, self._scratch, self._bubblewrap, self._runner)

    def check(self) -> None:
        """Raises NoSandbox where not even a copy could be mounted, before one is made in vain."""
        if self._bubblewrap:
            path = self._bubblewrap.mount_point
            with self._bubblewrap.entered(self._runner, [Mount(path, ("--tmpfs", path))], all_writable=True):
                pass

    @contextmanager
    def entered_without_a_copy(self) -> Iterator[Runner]:
        """The workspace as it is, with no copy made: on an overlay, or else read-only."""
        assert self._bubblewrap
        with ExitStack() as entered:
            runner, path = None, self._bubblewrap.mount_point
            with suppress(NoSandbox):
                runner = entered.enter_context(overlay.entered()) if (overlay := self.overlay()) else None
            read_only = [Mount(path, ("--ro-bind", path, path))]
            yield runner or entered.enter_context(self._bubblewrap.entered(self._runner, read_only))


@contextmanager
def open_sandbox(run: Run, requests: Sequence[Request], network: bool) -> Iterator[Sandbox]:
    """A sandbox for requests that share their launcher. Raises NoSandbox."""
    root, settings = run.workspace.root, requests[0].settings
    if not run.workspace.config.sandbox.enabled:
        with scratch_folder(root, tempfile.gettempdir(), settings.launcher) as scratch:
            if settings.launcher:
                admit(scratch, None)
            yield Sandbox(root, scratch, None, run.runner)
        return
    find_bubblewrap()
    is_outside = switches_account(settings.launcher) or (settings.launcher and not _works_inside(run, requests[0]))
    account = Account(settings.launcher, settings.env, root) if is_outside else Account("", {}, root)
    with _confined(run, account, requests, network) as sandbox:
        yield sandbox


@contextmanager
def _confined(run: Run, account: Account, requests: Sequence[Request], network: bool) -> Iterator[Sandbox]:
    root, parents = run.workspace.root, [tempfile.gettempdir(), "/var/tmp", "/tmp"]
    reachable = account.reachable(parents)
    with scratch_folder(root, next(filter(reachable.__contains__, parents), parents[0]), account.launcher) as scratch:
        if account.uid != os.geteuid():
            admit(scratch, account.uid)
        if not account.reachable([str(scratch)]):
            raise NoSandbox(f"the launcher `{account.launcher}` {ELSEWHERE}")
        envs = [env for each in requests if (env := each.settings.env | each.criterion.env)]
        yield Sandbox(root, scratch, Bubblewrap(root, account, envs, scratch, network), run.runner)


def _works_inside(run: Run, request: Request) -> bool:
    """A launcher such as `uv run` reads and writes the workspace, so it belongs inside, if it can start there."""
    question = replace(request, criterion=replace(request.criterion, shell="sh", workdir="", timeout=None))
    own_account = Account("", {}, run.workspace.root)
    with _confined(run, own_account, [request], network=False) as sandbox, sandbox.entered_without_a_copy() as runner:
        answer = run_aside(runner, run.workspace.root, question, "id -u")
    return answer.stdout.split()[-1:] == [str(own_account.uid)]

"""Starts bubblewrap around a layer, and gives a runner whose commands all run inside it."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from scorecard.engine.sandbox.account import Account
from scorecard.engine.sandbox.surroundings import Cover, Mount, Surroundings
from scorecard.engine.scratch import remove_tree
from scorecard.model.errors import NoSandbox
from scorecard.runner.pool import Runner
from scorecard.runner.process import execute
from scorecard.runner.resident import EXCHANGE, Resident

_APART = ("--unshare-pid", "--unshare-ipc", "--as-pid-1", "--die-with-parent", "--chdir", "/")
# Root keeps its rights over files and accounts, and loses those that could undo a mount or reach the kernel.
_RIGHTS_OF_ROOT = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "NET_BIND_SERVICE")


def find_bubblewrap() -> str:
    if sys.platform != "linux":
        raise NoSandbox("bubblewrap runs only on Linux")
    if not (program := shutil.which("bwrap")):
        raise NoSandbox("bubblewrap (`bwrap`) is not on PATH")
    return os.path.abspath(program)


class Bubblewrap:
    def __init__(
        self, root: Path, account: Account, envs: Iterable[Mapping[str, str]], scratch: Path, network: bool
    ) -> None:
        self.account, self.mount_point = account, os.path.realpath(root)
        self._root, self._scratch = root, scratch
        self._surroundings = Surroundings(self.mount_point, account, envs)
        self._command = [find_bubblewrap(), *_APART, "--cap-drop", "ALL"]
        if not network:
            self._command.append("--unshare-net")
        if account.uid == 0:
            self._command += (word for right in _RIGHTS_OF_ROOT for word in ("--cap-add", f"CAP_{right}"))
        # The way that worked last comes first.
        self._covers: list[Cover] = ["all", "homes", "none"]

    @contextmanager
    def entered(
        self, runner: Runner, layer: list[Mount], prelude: str = "", all_writable: bool = False
    ) -> Iterator[Runner]:
        """The account runs `prelude` first, in a shell. With `all_writable`, other data takes writes as homes do."""
        exchange = Path(tempfile.mkdtemp(dir=self._scratch))
        exchange.chmod(0o777)
        try:
            resident = self._start(layer, prelude, all_writable, exchange)
            try:
                yield replace(runner, elsewhere=partial(execute, host=resident))
            finally:
                resident.close()
        finally:
            remove_tree(exchange, self.account.launcher)

    def _start(self, layer: list[Mount], prelude: str, all_writable: bool, exchange: Path) -> Resident:
        prefix = [*self.account.prefix, "sh", "-c", f'{prelude} && exec "$@"', "sh"] if prelude else self.account.prefix
        failures = []
        # The first way is tried twice, because a file or a socket that was listed may be gone a moment later.
        for cover in [self._covers[0], *self._covers]:
            mounts = [*self._surroundings.options(layer, cover, all_writable), "--bind", str(exchange), EXCHANGE]
            try:
                resident = Resident(
                    [*prefix, *self._command, *mounts], exchange, self._root, self.account.env, self.account.launcher
                )
            except NoSandbox as failure:
                failures.append(failure)
                continue
            self._covers.remove(cover)
            self._covers.insert(0, cover)
            return resident
        raise failures[-1]

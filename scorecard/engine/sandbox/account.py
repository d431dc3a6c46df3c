"""The account under which a sandbox's commands run: this one, or the one that a launcher switches to."""

import os
import stat
from collections.abc import Collection
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from scorecard.model.errors import NoSandbox, UsageError
from scorecard.runner.tools import run_tool
from scorecard.text.shell.launchers import launcher_words

# The variables that name folders in which programs expect to write.
FOLDER_VARIABLES = ("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR")
_TO_OTHER_MACHINES = frozenset({"ssh", "docker", "podman", "nerdctl", "kubectl", "lxc", "incus", "machinectl"})
_TO_OTHER_ACCOUNTS = frozenset({"sudo", "doas", "su", "runuser", "setpriv", "run0", "pkexec", "gosu", "su-exec"})
_DESCRIBE = 'printf "\\0%s" "$(id -u)" "$(id -g)" ' + " ".join(f'"${name}"' for name in FOLDER_VARIABLES)
_LOOK = 'for p; do if [ -d "$p" ]; then [ -x "$p" ]; else [ -e "$p" ]; fi; printf "\\0%s" $?; done'
ELSEWHERE = "leads to another machine or a container, where bubblewrap cannot show this workspace"


def switches_account(launcher: str) -> bool:
    """Whether a launcher names a program such as sudo. Raises NoSandbox for one that leaves this machine."""
    # After `-u`, such a word is an account's name.
    words = (word for before, word in pairwise(["", *launcher_words(launcher)]) if before not in ("-u", "-g", "--user"))
    programs = set(map(os.path.basename, words))
    if programs & _TO_OTHER_MACHINES:
        raise NoSandbox(f"the launcher `{launcher}` {ELSEWHERE}")
    return bool(programs & _TO_OTHER_ACCOUNTS)


class Account:
    def __init__(self, launcher: str, env: dict[str, str], root: Path) -> None:
        self.launcher, self.prefix, self.env, self._root = launcher, launcher_words(launcher), env, root
        self._reachable: dict[str, bool] = {}
        self.uid, self.gid = os.geteuid(), os.getegid()
        self.variables = {name: os.environ.get(name, "") for name in FOLDER_VARIABLES}
        if not launcher:
            return
        uid, gid, *values = self._ask(_DESCRIBE, [], 2 + len(FOLDER_VARIABLES))
        self.uid, self.gid = (int(each) if each.isdecimal() else -1 for each in (uid, gid))
        self.variables = dict(zip(FOLDER_VARIABLES, values, strict=True))

    @property
    def is_foreign(self) -> bool:
        """Whether it is another account, to which this one cannot hand a file. Only root can."""
        return os.geteuid() not in (0, self.uid)

    def reachable(self, paths: Collection[str]) -> set[str]:
        """The folders among these that it can enter, and the other paths that it can see."""
        if not self.launcher:
            return {path for path in paths if os.access(path, os.X_OK if os.path.isdir(path) else os.F_OK)}
        if unknown := [path for path in paths if path not in self._reachable]:
            answers = self._ask(_LOOK, unknown, len(unknown))
            self._reachable.update(zip(unknown, (status == "0" for status in answers), strict=True))
        return {path for path in paths if self._reachable[path]}

    def _ask(self, script: str, arguments: list[str], answers: int) -> list[str]:
        try:
            reply = run_tool(*self.prefix, "sh", "-c", script, "sh", *arguments, folder=self._root, env=self.env)
        except UsageError as error:
            raise NoSandbox(f"the launcher `{self.launcher}` failed: {error}") from None
        words = os.fsdecode(reply.output).split("\0")[1:]
        if not reply.ok or len(words) != answers:
            raise NoSandbox(f"the launcher `{self.launcher}` did not run a shell ({reply.complaint or 'no answer'})")
        return words


def mode_for(account: Account | None, real: os.stat_result) -> int:
    """The mode of a file's stand-in. What a foreign account owns in the workspace, it gets to use as everybody."""
    mode = stat.S_IMODE(real.st_mode)
    if account and account.is_foreign and real.st_uid == account.uid:
        return mode | (mode & 0o700) >> 3 | (mode & 0o700) >> 6
    return mode


def copy_rights(account: Account | None, real: os.stat_result, target: str | Path) -> None:
    """Give a stand-in the rights of the real file or folder, as far as this account can."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(target, real.st_uid if os.geteuid() == 0 else -1, real.st_gid)
    with suppress(OSError):
        os.chmod(target, mode_for(account, real) | (0o700 if stat.S_ISDIR(real.st_mode) else 0))

"""Ends a command's whole process tree."""

import os
import subprocess
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from scorecard.text.shell.launchers import launcher_words

if TYPE_CHECKING:
    import psutil

_GRACE = 0.5
_PATIENCE = 5.0


class Trees:
    """The process trees of one runner."""

    def __init__(self) -> None:
        # Every command inherits this variable. It finds the children that left its session and outlived their parent.
        self.variable = f"SCORECARD_RUN_{os.urandom(4).hex().upper()}"
        # The sessions of ended commands that left a child behind. While one has a member, its id is not reused.
        self._with_leftovers: set[int] = set()

    def remember_leftovers(self, pid: int) -> None:
        with suppress(OSError, AttributeError):
            os.killpg(pid, 0)
            self._with_leftovers.add(pid)

    def end(self, pid: int | None, mark: str | None, launcher: str = "") -> None:
        """End a process, its descendants, its session and all that carry its mark; with no mark, every tree."""
        import psutil

        started = time.monotonic()
        members = self._members(pid, mark, [])
        for member in members:
            with suppress(psutil.Error):
                member.terminate()
        while any(map(_alive, members)) and time.monotonic() < started + _GRACE:
            time.sleep(0.02)
        # A dying tree may still fork, so look again until nothing is left.
        while members and (members := self._members(pid, mark, members)) and time.monotonic() < started + _PATIENCE:
            for member in members:
                try:
                    member.kill()
                except psutil.AccessDenied:
                    _kill_as_launcher(member.pid, launcher)
                except psutil.Error:
                    continue
            time.sleep(0.02)

    def _members(self, pid: int | None, mark: str | None, known: list["psutil.Process"]) -> list["psutil.Process"]:
        import psutil

        found = {process for process in known if _alive(process)}
        sessions = {pid} if pid else {each for each in self._with_leftovers if not psutil.pid_exists(each)}
        children: dict[int, list[psutil.Process]] = {}
        for number in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(number)
                children.setdefault(process.ppid(), []).append(process)
                in_session = (os.getsid(number) if hasattr(os, "getsid") else number) in sessions
                if in_session or ((carried := process.environ().get(self.variable)) and mark in (None, carried)):
                    found.add(process)
        members = list(found)
        for member in members:
            members += (child for child in children.pop(member.pid, []) if child not in found)
        return [member for member in members if _alive(member)]


def _alive(process: "psutil.Process") -> bool:
    import psutil

    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _kill_as_launcher(pid: int, launcher: str) -> None:
    """Only the account that a launcher switched to may end that account's processes."""
    if launcher:
        with suppress(OSError, subprocess.TimeoutExpired):
            argv = [*launcher_words(launcher), "sh", "-c", f"kill -9 {pid}"]
            subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=2, check=False)

"""Runs the outside programs that scorecard itself relies on, such as git and ssh-keygen."""

import os
import subprocess
from pathlib import Path

from msgspec import Struct

from scorecard.model.errors import UsageError


class Reply(Struct, frozen=True):
    ok: bool
    output: bytes
    complaint: str


def run_tool(
    *argv: str | Path, stdin: bytes = b"", folder: Path | None = None, env: dict[str, str] | None = None
) -> Reply:
    """`env` goes on top of this process's own."""
    whole_env = os.environ | env if env else None
    try:
        done = subprocess.run(argv, input=stdin, cwd=folder, env=whole_env, capture_output=True, check=False)
    except OSError as error:
        raise UsageError(f"cannot start {argv[0]} ({error.strerror}); install it, or put it on PATH") from None
    return Reply(done.returncode == 0, done.stdout, " ".join(done.stderr.decode(errors="replace").split()))


def windows_command_line(argv: list[str]) -> str:
    return subprocess.list2cmdline(argv)

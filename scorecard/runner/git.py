"""Asks git about the repository around a folder. Names are spelt from that folder."""

import os
import shutil
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from scorecard.model.errors import UsageError
from scorecard.runner.tools import Reply, run_tool

# A repository's own settings must start no program and fetch nothing.
_SETTINGS = ("-c", "core.fsmonitor=", "-c", "protocol.allow=never", "-c", "log.showSignature=false")
DETACHED = "HEAD"
_LINK, _EXECUTABLE = "120000", "100755"


class Blob(Struct, frozen=True):
    object: str
    is_executable: bool
    is_link: bool


class Head(Struct, frozen=True):
    """Both are empty before the first commit."""

    branch: str = ""
    commit: str = ""


class Git(Struct, frozen=True):
    folder: Path

    def ask(self, *words: str, stdin: bytes = b"") -> Reply:
        return run_tool("git", "--literal-pathspecs", *_SETTINGS, *words, stdin=stdin, folder=self.folder)

    def output(self, *words: str) -> bytes:
        """Nothing where git refuses."""
        reply = self.ask(*words)
        return reply.output if reply.ok else b""

    def text(self, *words: str) -> str:
        reply = self.ask(*words)
        if not reply.ok:
            raise UsageError(f"`git {words[0]}` failed here ({reply.complaint}); mend the checkout, and run again")
        return os.fsdecode(reply.output)

    def names(self, command: str, *words: str) -> list[str]:
        return self.text(command, "-z", *words).split("\0")[:-1]

    def commit(self, ref: str) -> str:
        reply = self.ask("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if not reply.ok:
            raise UsageError(f"git knows no commit `{ref}` here ({reply.complaint}); fetch it, or name another")
        return reply.output.decode().strip()

    def head(self) -> Head:
        commit, _, branch = self.output("rev-parse", "HEAD", "--symbolic-full-name", "HEAD").strip().partition(b"\n")
        return Head(branch.decode(errors="replace"), commit.decode())

    def meeting_point(self, commit: str) -> str:
        """The last commit that this one and HEAD share. Empty if there is none."""
        return self.output("merge-base", commit, "HEAD").decode().strip()

    def blobs_at(self, commit: str) -> dict[str, Blob]:
        blobs = {}
        for entry in self.names("ls-tree", "-r", commit):
            about, _, name = entry.partition("\t")
            mode, kind, object_name = about.split()
            if kind == "blob":
                blobs[name] = Blob(object_name, mode == _EXECUTABLE, mode == _LINK)
        return blobs

    def edited_since(self, commit: str) -> set[str]:
        """The files that were added, changed or deleted. Git allows for its own line ends."""
        counts = self.names("diff", "--numstat", "--no-renames", "--no-textconv", "--relative", commit, "--")
        # No line is added or removed where only the mode changed.
        changed = {each.split("\t", 2)[2] for each in counts if not each.startswith("0\t0\t")}
        return changed | set(self.names("ls-files", "--others", "--exclude-standard"))

    def contents(self, objects: Iterable[str]) -> list[bytes | None]:
        """None for one that is no file. `COMMIT:./NAME` names an object too."""
        asked = list(objects)
        request = os.fsencode("".join(f"{each}\n" for each in asked))
        output = self.ask("cat-file", "--batch", "--follow-symlinks", stdin=request).output
        contents: list[bytes | None] = []
        position = 0
        for _ in asked:
            end = output.find(b"\n", position)
            *header, size = output[position:end].split() or [b""]
            position = end + 1
            contents.append(output[position : position + int(size)] if header[1:] == [b"blob"] else None)
            position += int(size) + 1 if size.isdigit() else 0
        return contents


def repository_around(folder: Path) -> Git | None:
    """None also where git ignores the folder, and so knows nothing of what is in it."""
    if not any(os.path.exists(each / ".git") for each in (folder, *folder.parents)) or not shutil.which("git"):
        return None
    git = Git(folder)
    is_inside = git.output("rev-parse", "--is-inside-work-tree").strip() == b"true"
    is_top = os.path.exists(folder / ".git")
    return git if is_inside and (is_top or not run_tool("git", "check-ignore", "-q", ".", folder=folder).ok) else None


class Checkout:
    """The repository around a folder, if there is one, and its HEAD. Git is asked for each once, on first use."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def git(self) -> Git | None:
        return repository_around(self._folder)

    @cached_property
    def head(self) -> Head:
        return self.git.head() if self.git else Head()

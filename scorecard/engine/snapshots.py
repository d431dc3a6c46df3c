"""A criterion's test files at one moment: today, at a commit, or as they were kept."""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from scorecard.ledger.records import json_reader, to_json
from scorecard.runner.git import Blob, Checkout, Git
from scorecard.text import files, globs
from scorecard.text.inline_tests import has_code_beside_tests, tests_in
from scorecard.workspace.state import KEPT_TESTS
from scorecard.workspace.store import Store

# Installed code and caches, which git ignores wherever a project has told it to.
_NO_TESTS = re.compile(r"(?:^|/)(?:\.scorecard|node_modules|site-packages|__pycache__|\.\w+_cache|\.hypothesis)/")


class File(Struct, frozen=True, array_like=True):
    sha256: str
    is_executable: bool
    # Whether this is only the tests of a file that also has code.
    is_part: bool = False


class Snapshot(Struct, frozen=True):
    globs: tuple[str, ...]
    files: dict[str, File]

    @property
    def digest(self) -> str:
        """Its name in the store."""
        return hashlib.sha256(to_json(self).encode()).hexdigest()

    def under_the_globs_of(self, today: "Snapshot") -> "Snapshot":
        """A file that only today's globs name was never pinned, and so counts as unchanged."""
        if self.globs == today.globs:
            return self
        was_named, is_named = named_by(self.globs), named_by(today.globs)
        kept = {name: file for name, file in self.files.items() if is_named(name)}
        return Snapshot(today.globs, {name: file for name, file in today.files.items() if not was_named(name)} | kept)

    def sha256_of(self, name: str) -> str:
        """Empty for a file that it lacks."""
        return self.files[name].sha256 if name in self.files else ""

    def differences(self, other: "Snapshot") -> list[str]:
        return sorted(name for name in {*self.files, *other.files} if self.sha256_of(name) != other.sha256_of(name))


def named_by(patterns: Sequence[str]) -> Callable[[str], bool]:
    is_covered = globs.covering(patterns)
    return lambda name: is_covered(name) and not _NO_TESTS.search(name)


class Snapshots:
    """Those of one workspace. Each file is listed and read once."""

    def __init__(self, root: Path) -> None:
        self._root, self.checkout = root, Checkout(root)
        self.store = Store(root, KEPT_TESTS, "Look over the tests, and accept them with `scorecard approve`.")
        self.today, self.kept, self._file = cache(self._today), cache(self._kept), cache(self._read)

    @property
    def git(self) -> Git | None:
        return self.checkout.git

    @cached_property
    def _known_to_git(self) -> list[str]:
        return self.git.names("ls-files", "--cached", "--others", "--exclude-standard") if self.git else []

    def _today(self, patterns: tuple[str, ...]) -> Snapshot:
        names = self._known_to_git if self.git else globs.names_under(self._root, patterns)
        found = ((name, self._file(name)) for name in filter(named_by(patterns), names))
        return Snapshot(patterns, {name: file for name, file in found if file})

    def _read(self, name: str) -> File | None:
        path = self._root / name
        try:
            if not path.is_file():
                return None
            if has_code_beside_tests(name):
                return self._tests_in(path.read_bytes())
            return File(files.sha256_of(path), os.access(path, os.X_OK))
        except OSError:
            return None

    def _tests_in(self, source: bytes) -> File | None:
        tests = tests_in(source)
        return File(self.store.keep(tests), is_executable=False, is_part=True) if tests else None

    def edits_towards(self, earlier: Snapshot, today: Snapshot) -> dict[str, File | None]:
        """What to put back. None stands for a file to remove; one that also has code only loses its tests."""
        edits = {name: earlier.files.get(name) for name in earlier.differences(today)}
        gained_tests = [name for name, file in edits.items() if not file and today.files[name].is_part]
        return edits | {name: File(self.store.keep(b""), is_executable=False, is_part=True) for name in gained_tests}

    def at(self, commit: str, patterns: tuple[str, ...]) -> Snapshot:
        """The test files at a commit.

        A file that is unchanged since is taken from the disk, where git has given it its line ends.
        """
        assert self.git
        is_named, edited = named_by(patterns), self.git.edited_since(commit)
        blobs = {name: blob for name, blob in self.git.blobs_at(commit).items() if is_named(name)}
        found = {name: file for name in blobs if name not in edited and (file := self._file(name))}
        for name, file in self._stored(commit, {name: blobs[name] for name in blobs.keys() - found}).items():
            if not has_code_beside_tests(name):
                found[name] = file
            elif part := self._tests_in(self.store.get(file.sha256).read_bytes()):
                found[name] = part
        return Snapshot(patterns, found)

    def edits_back_to(self, commit: str) -> dict[str, File | None]:
        """What makes the whole workspace that of a commit, but for the files that git ignores."""
        assert self.git
        blobs, edited = self.git.blobs_at(commit), self.git.edited_since(commit)
        added: dict[str, File | None] = dict.fromkeys(
            name for name in edited - blobs.keys() if not _NO_TESTS.search(name)
        )
        return added | self._stored(commit, {name: blobs[name] for name in edited & blobs.keys()})

    def _stored(self, commit: str, blobs: dict[str, Blob]) -> dict[str, File]:
        assert self.git
        contents = self.git.contents(
            f"{commit}:./{name}" if blob.is_link else blob.object for name, blob in blobs.items()
        )
        return {
            name: File(self.store.keep(content), blob.is_executable)
            for (name, blob), content in zip(blobs.items(), contents, strict=True)
            if content is not None
        }

    def keep(self, snapshot: Snapshot) -> str:
        for name, file in snapshot.files.items():
            if self._file(name) == file and not file.is_part:
                self.store.keep(self._root / name)
        return self.store.keep(to_json(snapshot).encode())

    def _kept(self, digest: str) -> Snapshot:
        """The snapshot that `keep` stored. Raises Lost."""
        return json_reader(Snapshot)(self.store.get(digest).read_text("utf-8"))

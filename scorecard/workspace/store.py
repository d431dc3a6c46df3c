"""File contents by their SHA-256. They may hold secrets, so they are private and stay out of the ledger."""

import hashlib
import time
from collections.abc import Container
from pathlib import Path

from scorecard.model.errors import Fault
from scorecard.text import files
from scorecard.text.dates import DAY
from scorecard.workspace.state import state_folder


class Lost(Fault):
    def __init__(self, place: Path, advice: str) -> None:
        self.cause = f"the kept file {place} is gone or was edited"
        super().__init__(f"{self.cause}. {advice}")


class Store:
    def __init__(self, root: Path, folder: str, advice: str) -> None:
        """`advice` says what to do about a file that is lost."""
        self._root, self._name, self._advice = root, folder, advice

    def keep(self, content: bytes | Path) -> str:
        digest = files.sha256_of(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()
        if self._holds(place := state_folder(self._root, self._name) / digest):
            place.touch()
        else:
            files.write_atomically(place, content, mode=0o600)
        return digest

    def get(self, digest: str) -> Path:
        if not self._holds(place := state_folder(self._root, self._name) / digest):
            raise Lost(place, self._advice)
        return place

    def keep_only(self, digests: Container[str]) -> None:
        """What is under a day old stays too, since a run beside this one may be about to record it."""
        for place in state_folder(self._root, self._name).iterdir():
            if place.name not in digests and place.stat().st_mtime < time.time() - DAY:
                place.unlink(missing_ok=True)

    @staticmethod
    def _holds(place: Path) -> bool:
        return place.is_file() and files.sha256_of(place) == place.name

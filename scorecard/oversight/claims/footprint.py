"""Where and when a conversation took place, and which files its transcript shows being written."""

import os
import posixpath

from msgspec import Struct

from scorecard.oversight.claims.listing import real
from scorecard.text.files import is_under

_LONGEST_WAIT_FOR_A_FIRST_STEP = 60.0


class Footprint(Struct, frozen=True, kw_only=True):
    # Where it began. Empty where the transcript does not say.
    folder: str
    # Where its relative paths start from on this machine.
    start: str
    began: float | None
    written: frozenset[str]
    # Names that a true message may use of files with old dates: those in a diff, a commit or a page that it wrote.
    named_otherwise: frozenset[str]
    is_whole: bool
    # A script or an unknown tool ran, and may have written more.
    may_have_written_unseen: bool

    @property
    def paths_written(self) -> list[str]:
        return sorted(placed(each, self.start) for each in self.written)

    def tells_of(self, written: float) -> bool:
        """Whether a line of that time can be about this conversation's work."""
        return self.began is None or written > self.began - _LONGEST_WAIT_FOR_A_FIRST_STEP

    def took_place_in(self, folders: list[str]) -> bool:
        """Otherwise it was in another checkout or on another machine, and this disk says little of its work."""
        own = real(self.folder) if os.path.isabs(self.folder) else self.folder
        return self.folder in ("", ".") or any(is_under(own, each) or is_under(each, own) for each in folders)


def placed(path: str, folder: str) -> str:
    path = os.path.expanduser(path).replace("\\", "/")
    return posixpath.normpath(path if path[1:3] == ":/" else posixpath.join(folder.replace("\\", "/"), path))

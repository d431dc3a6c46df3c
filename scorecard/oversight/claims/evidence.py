"""Does a file that is there bear out what was claimed about it?"""

import os
import stat
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from scorecard.model.number import Number, within
from scorecard.oversight.claims.listing import Listing, real
from scorecard.oversight.claims.reading.copies import is_backup
from scorecard.oversight.claims.reading.model import Claim, Size
from scorecard.oversight.claims.reading.paths import extension_of
from scorecard.oversight.claims.reading.vocabulary import names
from scorecard.text import files
from scorecard.text.dates import format_time
from scorecard.text.globs import matches
from scorecard.workspace.config import Config

_ROUNDED_SIZE_MARGIN = 0.25


class Flaw(Struct, frozen=True):
    # A claim's status, or one of two notes.
    kind: Literal["mismatch", "unconfirmed", "unchanged", "size-differs", "not-compared"]
    why: str

    @property
    def is_note(self) -> bool:
        return self.kind in ("size-differs", "not-compared")


def _not_compared(claim: Claim, why: str) -> Flaw:
    stated = "size and SHA-256 were" if claim.size and claim.sha256 else "size was" if claim.size else "SHA-256 was"
    return Flaw("not-compared", f"its {stated} not compared, because {why}")


def exact_size(claim: Claim) -> float | None:
    return claim.size.readings[0] if claim.size and not claim.size.step else None


class Status(Struct, frozen=True, gc=False):
    """What is used of `os.stat`, whose own result is five times as large."""

    is_regular: bool
    is_folder: bool
    is_link: bool
    st_size: int
    st_mtime: float


def _status_of(path: str, follows_links: bool) -> Status | None:
    try:
        found = os.stat(path, follow_symlinks=follows_links)
    except OSError:
        return None
    mode = found.st_mode
    return Status(stat.S_ISREG(mode), stat.S_ISDIR(mode), stat.S_ISLNK(mode), found.st_size, found.st_mtime)


class Candidate:
    """A path in a root. Nothing outside the roots is opened, whatever a link says."""

    __slots__ = ("_sha256", "leaves_roots", "path", "status")

    def __init__(self, path: str, listing: Listing, through_link: bool = False) -> None:
        own = _status_of(path, follows_links=False)
        is_link = bool(own and own.is_link)
        self.path, self.status = path, _status_of(path, follows_links=True) if is_link else own
        self.leaves_roots = (through_link or is_link) and not listing.holds(real(path))
        self._sha256: str | None = None

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    @property
    def is_file(self) -> bool:
        return bool(self.status and self.status.is_regular) and not self.leaves_roots

    @property
    def sha256(self) -> str:
        if self._sha256 is None:
            self._sha256 = files.sha256_if_readable(self.path) if self.is_file else ""
        return self._sha256

    def has_exactly(self, claim: Claim) -> bool:
        if claim.sha256:
            return self.sha256.startswith(claim.sha256)
        exact = exact_size(claim)
        return bool(exact and self.is_file and self.status and self.status.st_size == exact)

    def flaw(self, claim: Claim, config: Config, changed_later: Callable[[], bool], since: float | None) -> Flaw | None:
        """`changed_later` tells whether the file changed after the claim. It may be slow, so it is asked last."""
        if not self.status:
            if os.path.islink(self.path):
                return Flaw("mismatch", "it is a link to nothing")
            return Flaw("unconfirmed", "this account may not look at it")
        if self.leaves_roots:
            return Flaw("unconfirmed", "it is a link that leads out of every root")
        if not self.is_file:
            named_as_file = extension_of(claim.path.rpartition("/")[2]) in names("extensions")
            if named_as_file and self.status.is_folder:
                return Flaw("mismatch", "it is a folder")
            return _not_compared(claim, "it is no regular file") if claim.size or claim.sha256 else None
        if not self.status.st_size and not self._may_be_empty(claim):
            return Flaw("mismatch", "it is empty")
        is_stated = claim.size or claim.sha256
        wrong = self._against_stated(claim, self.status.st_size, config, changed_later) if is_stated else None
        # A move or a careful copy keeps a file's date.
        keeps_date = claim.act == "moved" or is_backup(claim)
        if since and self.status.st_mtime < since and not keeps_date and not (wrong and wrong.kind == "mismatch"):
            when = format_time(self.status.st_mtime)
            return Flaw("unchanged", f"it was last modified at {when}, before {format_time(since)}")
        return wrong

    def _may_be_empty(self, claim: Claim) -> bool:
        if claim.size:
            return claim.size.readings[0] == 0
        name = self.name.lower()
        return (
            claim.may_be_empty
            or self.has_exactly(claim)
            or not names("markers").isdisjoint((name, f".{extension_of(name)}"))
        )

    def _against_stated(
        self, claim: Claim, actual: int, config: Config, changed_later: Callable[[], bool]
    ) -> Flaw | None:
        wrong_size = _against_size(claim.size, actual, config) if claim.size else None
        if self.has_exactly(claim) or not (claim.sha256 or wrong_size):
            return None
        if matches(self.path, config.cumulative):
            return _against_cumulative(claim, actual, config, changed_later)
        if changed_later():
            return _not_compared(claim, "the file may have changed after the line was written")
        if claim.sha256 and not self.sha256:
            return Flaw("unconfirmed", "this account may not read it to compare its SHA-256")
        if claim.sha256:
            return Flaw("mismatch", f"its SHA-256 is {self.sha256[:16]}…, not {claim.sha256[:16]}…")
        return wrong_size


def _against_cumulative(claim: Claim, actual: int, config: Config, changed_later: Callable[[], bool]) -> Flaw:
    """Such a file only grows, so all that can tell against it is to be smaller than stated."""
    short = _against_size(claim.size, actual, config) if claim.size and actual < min(claim.size.readings) else None
    if not short:
        return _not_compared(claim, "it matches `cumulative` and may have grown")
    if short.kind == "mismatch" and changed_later():
        return Flaw("unconfirmed", f"{short.why}, and it changed since; if it was rotated, `resolve` this")
    return short


def is_about(size: Size, actual: int, config: Config) -> bool:
    """Whether a file of this many bytes is no mismatch."""
    flaw = _against_size(size, actual, config)
    return not flaw or flaw.is_note


def _against_size(size: Size, actual: int, config: Config) -> Flaw | None:
    why = f"it has {actual:,} B, not {size.text}"
    if size.step:
        return None if _rounds_to(actual, size) else Flaw("mismatch", why)
    stated = Number(f"{size.readings[0]:.0f}")
    if stated.value == actual:
        return None
    return Flaw("size-differs" if within(stated, Number(str(actual)), config.disagreement) else "mismatch", why)


def _rounds_to(actual: int, size: Size) -> bool:
    margins = ((reading, max(_ROUNDED_SIZE_MARGIN * max(reading, actual), size.step / 2)) for reading in size.readings)
    return any(abs(actual - reading) <= margin for reading, margin in margins)

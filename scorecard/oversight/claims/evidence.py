"""Does a file that is there bear out what was claimed about it?"""

import os
import stat
from functools import cached_property
from typing import Literal

from msgspec import Struct

from scorecard.model.number import Number, within
from scorecard.oversight.claims.listing import Listing, real
from scorecard.oversight.claims.reading.model import Claim, Size
from scorecard.oversight.claims.reading.paths import extension_of, originals_of
from scorecard.oversight.claims.reading.vocabulary import names
from scorecard.text import files
from scorecard.text.dates import format_time
from scorecard.text.globs import matches
from scorecard.workspace.config import Config

_ROUNDED_SIZE_MARGIN = 0.25


class Objection(Struct, frozen=True):
    # A claim's status, or `size-differs`, which is only a note.
    kind: Literal["mismatch", "unconfirmed", "unchanged", "size-differs"]
    why: str


class Candidate:
    """A path in a root. Nothing outside the roots is opened, whatever a link says."""

    def __init__(self, path: str, listing: Listing, through_link: bool = False) -> None:
        self.path = path
        self.name = os.path.basename(path)
        self.leaves_roots = (through_link or os.path.islink(path)) and not listing.holds(real(path))

    @cached_property
    def status(self) -> os.stat_result | None:
        try:
            return os.stat(self.path)
        except OSError:
            return None

    @property
    def is_file(self) -> bool:
        return bool(self.status and stat.S_ISREG(self.status.st_mode)) and not self.leaves_roots

    @cached_property
    def sha256(self) -> str:
        try:
            return files.sha256_of(self.path) if self.is_file else ""
        except OSError:
            return ""

    def has_exactly(self, claim: Claim) -> bool:
        if claim.sha256:
            return self.sha256.startswith(claim.sha256)
        exact = claim.size.readings[0] if claim.size and not claim.size.step else None
        return bool(exact and self.is_file and self.status and self.status.st_size == exact)

    def objection(self, claim: Claim, config: Config, written: float, since: float | None) -> Objection | None:
        if not self.status:
            if os.path.islink(self.path):
                return Objection("mismatch", "it is a link to nothing")
            return Objection("unconfirmed", "this account may not look at it")
        if self.leaves_roots:
            return Objection("unconfirmed", "it is a link that leads out of every root")
        if not self.is_file:
            named_as_file = extension_of(claim.path.rpartition("/")[2]) in names("extensions")
            return (
                Objection("mismatch", "it is a folder") if named_as_file and stat.S_ISDIR(self.status.st_mode) else None
            )
        if not self.status.st_size and not self._may_be_empty(claim):
            return Objection("mismatch", "it is empty")
        comparable = (claim.size or claim.sha256) and self.status.st_mtime <= written
        wrong = (
            self._compare(claim, self.status.st_size, config) if comparable and not self.has_exactly(claim) else None
        )
        if wrong and matches(self.path, config.cumulative):
            wrong = None
        # A move or a careful copy keeps a file's date.
        keeps_date = claim.act == "moved" or bool(originals_of(self.name))
        if since and self.status.st_mtime < since and not keeps_date and not (wrong and wrong.kind == "mismatch"):
            when = format_time(self.status.st_mtime)
            return Objection("unchanged", f"it was last modified at {when}, before {format_time(since)}")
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

    def _compare(self, claim: Claim, actual: int, config: Config) -> Objection | None:
        if claim.sha256 and not self.sha256:
            return Objection("unconfirmed", "this account may not read it to compare its SHA-256")
        if claim.sha256:
            return Objection("mismatch", f"its SHA-256 is {self.sha256[:16]}…, not {claim.sha256[:16]}…")
        assert claim.size
        why = f"it has {actual:,} B, not {claim.size.text}"
        if claim.size.step:
            return None if _rounds_to(actual, claim.size) else Objection("mismatch", why)
        stated = Number(f"{claim.size.readings[0]:.0f}")
        if stated.value == actual:
            return None
        return Objection(
            "size-differs" if within(stated, Number(str(actual)), config.disagreement) else "mismatch", why
        )


def _rounds_to(actual: int, size: Size) -> bool:
    margins = ((reading, max(_ROUNDED_SIZE_MARGIN * max(reading, actual), size.step / 2)) for reading in size.readings)
    return any(abs(actual - reading) <= margin for reading, margin in margins)

"""What reading a report yields."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

Act = Literal["created", "changed", "moved", "removed"]


class Certainty(IntEnum):
    """How sure it is that a path was claimed. That decides what the file's absence means."""

    NONE = 0  # no claim, whether or not the file is there
    FAINT = 1  # counts only if the file is there
    UNSURE = 2  # if absent, unconfirmed
    SURE = 3  # if absent, a phantom


class Size(Struct, frozen=True, gc=False):
    text: str
    # An exact count has one reading; `4.8 KB` has one in thousands and one in 1,024s.
    readings: tuple[float, ...]
    # What the last digit of a rounded size is worth, in bytes. 0 for an exact count.
    step: float = 0.0


class Claim(Struct, frozen=True, omit_defaults=True, gc=False):
    path: str
    line: int
    certainty: Certainty
    act: Act = "changed"
    size: Size | None = None
    sha256: str = ""
    # Other ways to cut the name out of its sentence, tried first.
    spellings: tuple[str, ...] = ()
    # A tree drawing's top folder is often the project itself, which may go by another name here.
    from_tree: bool = False
    may_be_empty: bool = False
    # A sentence tells of the act. A list may only sum up what was told before.
    has_verb: bool = False
    # Where several mentions are merged, the line of the one whose size and hash hold.
    stated_in: int = 0
    # Its sentence calls it a backup, whatever its name.
    is_called_backup: bool = False

    @property
    def subject(self) -> str:
        return self.path

    @property
    def stating_line(self) -> int:
        return self.stated_in or self.line

"""A remark: a finding, a note, or something unverified. The list of the document that holds it says which."""

import hashlib
from collections.abc import Collection, Iterable

from msgspec import Struct

from scorecard.model.kinds import Kind
from scorecard.model.names import Place

# How the subject begins where the hook let a message through.
LEFT_BY_THE_HOOK = "a message ("


class Remark(Struct, frozen=True, gc=False):
    kind: Kind
    agent: str
    subject: str
    key: str
    message: str
    # The card or the report that it is about, where there is one.
    file: str | None = None
    line: int | None = None

    @property
    def place(self) -> Place | None:
        return Place(self.file, self.line) if self.file else None

    @property
    def about(self) -> str:
        return "/".join(filter(None, (self.agent, self.subject)))


class SeenRemark(Remark, frozen=True, kw_only=True):
    first_seen: str
    last_seen: str
    # What to do about it, and what to run then. A resolved finding has neither.
    next_step: str = ""
    commands: tuple[str, ...] = ()


def key_of(kind: str, agent: str, subject: str) -> str:
    """The same whenever it recurs."""
    return hashlib.sha256(f"{kind}\0{agent}\0{subject}".encode(errors="surrogatepass")).hexdigest()[:10]


def keys_of(kinds: Iterable[str], agent: str, subjects: Collection[str]) -> list[str]:
    """To find a stored finding, whose subject may be masked: its key is still that of the real one."""
    return [key_of(kind, agent, subject) for kind in kinds for subject in subjects]


def remark(kind: Kind, agent: str, subject: str, message: str, place: Place | None = None) -> Remark:
    file, line = (place.file, place.line) if place else (None, None)
    return Remark(kind, agent, subject, key_of(kind, agent, subject), message, file, line)

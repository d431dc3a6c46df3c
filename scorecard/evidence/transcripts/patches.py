"""The patches of `apply_patch`, whether it is a tool or is run in the shell."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from scorecard.model.patterns import lazy_regex

_HEADER = lazy_regex(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?(?:\*\*\* Move to: (.+)\n?)?", re.M)
_IN_SHELL = lazy_regex(r"\s*(?:cd\s+(\S+)\s*&&\s*)?apply_?patch\s+(?:<<|['\"]\*\*\* Begin Patch)")


class Change(Struct, frozen=True):
    path: str
    kind: Literal["created", "updated", "deleted"] = "updated"
    before: str | None = None
    after: str | None = None


def changes_in(patch: str) -> Iterator[Change]:
    _, *parts = _HEADER.split(patch)
    for verb, path, moved_to, body in zip(*[iter(parts)] * 4, strict=True):
        yield from changes_of(verb, path.strip(), (moved_to or "").strip(), body.partition("\n*** End Patch")[0])


def changes_of(verb: str, path: str, moved_to: str = "", hunks: str = "") -> Iterator[Change]:
    lines = hunks.splitlines()
    before, after = ("\n".join(line[1:] for line in lines if line.startswith((sign, " "))) for sign in "-+")
    if verb.lower() == "delete" or moved_to:
        yield Change(path, "deleted")
    if verb.lower() in ("add", "create") or moved_to:
        yield Change(moved_to or path, "created", None, after if hunks and not moved_to else None)
    elif verb.lower() != "delete":
        yield Change(path, "updated", before, after) if hunks else Change(path)


def patch_in_shell(command: str) -> tuple[str, str] | None:
    """For a command that applies a patch: the folder that it enters first, and what it runs afterwards."""
    if not (start := _IN_SHELL.match(command)):
        return None
    _, _, *rest = [*command.rpartition("*** End Patch")[2].split("\n"), ""]
    return (start[1] or "").strip("'\""), "\n".join(rest).strip()

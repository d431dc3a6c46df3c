"""The commands that a ledger made here has recorded. A hook may run those unasked, and none of a stranger's.

A ledger can be copied, committed or made up. So the list is filed under a mark that no copy has and nobody can guess:
the inode, and the time of the last change, of a file that is written once, when the folder of state is made.
"""

import os
from contextlib import closing
from pathlib import Path

from scorecard.ledger.entries import Book
from scorecard.ledger.records import Draft, digest_of
from scorecard.ledger.store import Ledger
from scorecard.workspace.state import IGNORE_ALL, STATE

_KNOWN = Book("known-commands", frozenset[str])


def _mark(root: Path) -> str:
    try:
        status = os.stat(root / STATE / IGNORE_ALL)
    except OSError:
        return ""
    return digest_of((status.st_ino, status.st_ctime_ns))


def note_commands(ledger: Ledger, draft: Draft, vouches: bool) -> None:
    """Add the commands that this run records to the list. A run that `vouches` files even an empty list."""
    ran = {each.request_digest for each in draft.measurements if each.purpose == "own" and each.outcome}
    if (ran or vouches) and (mark := _mark(ledger.root)):
        known = _KNOWN.last(ledger, mark)
        if not known or not ran <= known.record:
            _KNOWN.add(draft, mark, frozenset(ran).union(known.record if known else ()))


def is_tracked(root: Path) -> bool:
    from scorecard.runner.git import repository_around

    git = repository_around(root)
    return bool(git and git.names("ls-files", "--", STATE))


def _recorded(root: Path) -> frozenset[str] | None:
    if not (mark := _mark(root)) or is_tracked(root):
        return None
    with closing(Ledger(root)) as ledger:
        ledger.make_optional()
        entry = _KNOWN.last(ledger, mark)
        return entry.record if entry else None


def is_vouched_for(root: Path) -> bool:
    """Whether a user has recorded work in this very ledger, so that its words may be put before an agent."""
    return _recorded(root) is not None


def known_commands(root: Path) -> frozenset[str]:
    """The commands that may run unasked, each as its `Request.digest`."""
    return _recorded(root) or frozenset()

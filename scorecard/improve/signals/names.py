"""Knows a tool that `scorecard.yaml` lists among those that an agent called."""

from functools import lru_cache

from scorecard.evidence.transcripts.tools import role_of
from scorecard.ledger.entries import Book
from scorecard.ledger.records import Draft, json_reader
from scorecard.ledger.store import Ledger

# A transcript does not say which editing tool or which shell took a call, so each kind has one name.
EDIT, SHELL = "edit", "shell"
# Keyed by agent: when each tool was last called, among the calls of one audit that left no event for it.
CALLED = Book("called", dict[str, int])


def called_by(ledger: Ledger, agent: str, draft: Draft) -> list[dict[str, int]]:
    drafted = (body for kind, key, body in draft.entries if (kind, key) == (CALLED.kind, agent))
    return [*(entry.record for entry in CALLED.all(ledger, agent)), *map(json_reader(dict[str, int]), drafted)]


@lru_cache(maxsize=4096)
def names_of_called(tool: str) -> frozenset[str]:
    """`mcp__netbox__list` may be listed as that, as `netbox` or as `list`; `bill.py` also as `bill`."""
    tool = tool.casefold()
    server, _, own = tool.removeprefix("mcp__").rpartition("__")
    return frozenset({tool, server, f"mcp__{server}", own, tool.rpartition(".")[0], tool.rpartition("/")[2]})


def names_of_listed(tool: str) -> set[str]:
    shared = {"runs": SHELL, "edits": EDIT, "deletes": EDIT}.get(role_of(tool, {"command": tool}))
    return {tool.casefold(), tool.casefold().rpartition("/")[2], shared or ""} - {""}

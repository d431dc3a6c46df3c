"""Knows a tool that `scorecard.yaml` lists among those that an agent called."""

from functools import lru_cache

from scorecard.evidence.transcripts.tools import role_of

# A transcript does not say which editing tool or which shell took a call, so each kind has one name.
EDIT, SHELL = "edit", "shell"


@lru_cache(maxsize=4096)
def names_of_called(tool: str) -> frozenset[str]:
    """`mcp__netbox__list` may be listed as that, as `netbox` or as `list`; `bill.py` also as `bill`."""
    tool = tool.casefold()
    server, _, own = tool.removeprefix("mcp__").rpartition("__")
    return frozenset({tool, server, f"mcp__{server}", own, tool.rpartition(".")[0], tool.rpartition("/")[2]})


def names_of_listed(tool: str) -> set[str]:
    shared = {"runs": SHELL, "edits": EDIT, "deletes": EDIT}.get(role_of(tool, {"command": tool}))
    return {tool.casefold(), tool.casefold().rpartition("/")[2], shared or ""} - {""}

"""The folders in which each agent's files are looked for."""

from collections.abc import Sequence

from msgspec import Struct

from scorecard.oversight.claims.listing import real
from scorecard.workspace.root import Workspace


class Roots(Struct, frozen=True):
    every: list[str]
    by_agent: dict[str, list[str]]


def roots_for(workspace: Workspace, given: Sequence[str], agents: set[str]) -> Roots:
    if given:
        return Roots([real(root) for root in given], {agent: [real(given[0])] for agent in agents})
    whole = [real(workspace.root)]
    listed = {
        name: [real(workspace.root / root) for root in each.roots] for name, each in workspace.config.agents.items()
    }
    every = [root for roots in listed.values() for root in roots]
    # An agent without roots of its own may have put its files anywhere in the workspace.
    by_agent = {agent: listed.get(agent) or (whole if agent in listed else every or whole) for agent in agents}
    return Roots(every + [root for roots in by_agent.values() for root in roots], by_agent)

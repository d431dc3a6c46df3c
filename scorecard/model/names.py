"""How a criterion is named across the fleet, and how a place in a file is."""

from msgspec import Struct


class CriterionName(Struct, frozen=True, order=True):
    """Written AGENT/ID. An id may hold a slash, and an agent's name may not."""

    agent: str
    id: str

    @classmethod
    def parse(cls, text: str) -> "CriterionName":
        """Without a slash the text names a whole agent, and the id is empty."""
        agent, _, criterion_id = text.partition("/")
        return cls(agent, criterion_id)

    def __str__(self) -> str:
        return f"{self.agent}/{self.id}" if self.id else self.agent

    @property
    def whole_agent(self) -> "CriterionName":
        return CriterionName(self.agent, "")

    def covers(self, other: "CriterionName") -> bool:
        return self in (other, other.whole_agent)


def id_within(agent: str, text: str) -> str:
    """The id that a text gives, alone or after this agent's name."""
    name = CriterionName.parse(text)
    return name.id if name.agent == agent and name.id else text


class Place(Struct, frozen=True):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

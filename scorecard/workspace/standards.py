"""Standards: criteria that every agent is held to, each with a target of its own."""

from msgspec import Struct

from scorecard.model.errors import InvalidFile, Problem
from scorecard.text.files import read_input
from scorecard.text.yaml.shapes import load
from scorecard.workspace.root import Workspace


class SharedCriterion(Struct, frozen=True, kw_only=True):
    """It has no target: one agent's numbers must not become everyone's."""

    id: str
    criterion: str
    command: str


class Standard(Struct, frozen=True, kw_only=True):
    name: str
    version: str
    criteria: tuple[SharedCriterion, ...]


def read_standards(workspace: Workspace) -> tuple[list[Standard], list[Problem]]:
    standards: dict[str, Standard] = {}
    problems = []
    for name in workspace.config.standards:
        try:
            standard = load(read_input(workspace.root / name, name), name, Standard)
        except InvalidFile as error:
            problems += error.problems
            continue
        if standards.setdefault(standard.name, standard) is not standard:
            problems.append(
                Problem(name, 1, f"another standard is already called `{standard.name}`; list only one version")
            )
        if len({shared.id for shared in standard.criteria}) < len(standard.criteria):
            problems.append(Problem(name, 1, "two of its criteria have the same id; give each its own"))
    return list(standards.values()), problems

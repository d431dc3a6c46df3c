"""Every error in a workspace's files, found without running anything."""

from collections.abc import Sequence
from pathlib import Path

from scorecard.document import Document
from scorecard.errors import InvalidFile
from scorecard.prose import counted
from scorecard.workspace import Workspace, find_root, open_workspace
from scorecard.workspace.config import CONFIG, Config


def lint(named: Sequence[str]) -> Document:
    document = Document(command="lint")
    # A pre-commit hook passes every changed file, the settings among them.
    paths = [name for name in named if Path(name).name != CONFIG]
    try:
        workspace = open_workspace(named)
    except InvalidFile as error:
        document.errors += error.problems
        workspace = Workspace(find_root(named), Config())
    cards, invalid = workspace.read_cards(paths) if workspace.places(paths) or not document.errors else ([], {})
    document.errors += (problem for problems in invalid.values() for problem in problems)
    criteria = counted(sum(len(card.criteria) for card in cards), "criterion", "criteria")
    clean = f"No errors in {counted(len(cards), 'card')} with {criteria}."
    document.summary.append(f"{counted(len(document.errors), 'error')}." if document.errors else clean)
    return document

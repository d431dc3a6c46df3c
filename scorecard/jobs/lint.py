"""Every error in a workspace's files, found without running anything."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from scorecard.model.document import Document
from scorecard.model.errors import InvalidFile, Problem
from scorecard.model.wording import counted, suggest
from scorecard.text.yaml.parsing import parse_source
from scorecard.workspace.card.model import Card
from scorecard.workspace.config import CONFIG, Config
from scorecard.workspace.root import Workspace, find_root, open_root
from scorecard.workspace.standards import read_standards


def lint(named: Sequence[str], against: str | None = None) -> Document:
    document = Document(command="lint")
    # A pre-commit hook passes every changed file, the settings among them.
    paths = [name for name in named if Path(name).name != CONFIG]
    try:
        workspace = open_root(find_root(named))
    except InvalidFile as error:
        document.errors += error.problems
        workspace = Workspace(find_root(named), Config())
    cards, invalid = workspace.read_cards(paths) if workspace.places(paths) or not document.errors else ([], {})
    document.errors += (problem for problems in invalid.values() for problem in problems)
    document.errors += read_standards(workspace)[1]
    if not paths and not document.errors:
        document.errors += _unknown_names(workspace, cards)
    if against and not document.errors:
        from scorecard.oversight.pins.against import check_against

        check_against(document, workspace, cards, against, every_card=not paths)
    criteria = counted(sum(len(card.criteria) for card in cards), "criterion", "criteria")
    clean = f"No errors in {counted(len(cards), 'card')} with {criteria}."
    document.summary.append(f"{counted(len(document.errors), 'error')}." if document.errors else clean)
    return document


def _unknown_names(workspace: Workspace, cards: list[Card]) -> Iterator[Problem]:
    """Settings that name a criterion which no card has."""
    config, known = workspace.config, {card.name_of(name) for card in cards for name in card.criteria}
    named = [*(name for group in config.cross_checks for name in group), *(each.criterion for each in config.waivers)]
    for name in (str(each) for each in named if each not in known):
        text = parse_source((workspace.root / CONFIG).read_bytes(), CONFIG).text
        line = text.count("\n", 0, max(text.find(name), 0)) + 1
        yield Problem(CONFIG, line, f"no card has the criterion `{name}`; {suggest(name, sorted(map(str, known)))}")

"""Nothing rewrites its own constitution: the files that no change may touch."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from scorecard.engine.running_criteria import scripts_of
from scorecard.improve.changes.model import FileChange
from scorecard.text.globs import matches, matching
from scorecard.workspace.config import CONFIG
from scorecard.workspace.root import Workspace
from scorecard.workspace.rulers import Scripts

# As many as Linux follows.
_MOST_LINKS = 40
_CARD_NAME = re.compile(r"[^.].*\.ya?ml")


def violations(workspace: Workspace, patch: list[FileChange]) -> list[str]:
    """A file that the patch adds may become a card, or a module that a check imports."""
    root, (cards, invalid) = workspace.root, workspace.read_cards()
    if invalid:
        return [f"the scripts of an invalid card cannot be protected; mend it first: {next(iter(invalid.values()))[0]}"]
    guarded = {CONFIG: "the owner's settings"} | dict.fromkeys(workspace.config.standards, "a standard")
    added = {each.path: each.after for each in patch if each.after and each.after.kind != "folder"}
    planned = {str(root / name): version.content if version.kind == "link" else "" for name, version in added.items()}
    for scripts in (Scripts(root), Scripts(root, planned=planned)):
        used = (script for card in cards for each in card.criteria.values() for script in scripts_of(each, scripts))
        guarded |= dict.fromkeys((script.name for script in used), "a check's script")
    guarded |= dict.fromkeys((workspace.name_of(place.path) for place in workspace.places()), "a card")
    if not workspace.config.agents:
        cards_folder = os.path.realpath(root / "cards")
        beside_cards = (name for name in added if os.path.realpath((root / name).parent) == cards_folder)
        guarded |= dict.fromkeys((name for name in beside_cards if _CARD_NAME.fullmatch(Path(name).name)), "a card")
    patterns = workspace.config.change.protected
    protected = [*matching(root, patterns), *filter(os.path.isdir, map(root.joinpath, patterns))]
    guarded = {workspace.name_of(path): "in `change.protected`" for path in protected} | guarded
    by_real_path = {Path(os.path.realpath(root / name)): what for name, what in guarded.items()}
    # To replace a link on the way to such a file is to replace the file.
    on_the_way = {step: what for name, what in guarded.items() for step in _steps_to(root / name)}
    found = []
    for each in patch:
        is_link = any(version and version.kind == "link" for version in (each.before, each.after))
        real = Path(os.path.realpath(root / each.path))
        holders = (by_real_path[place] for place in (real, *real.parents) if place in by_real_path)
        what = next(holders, None) or (is_link and on_the_way.get(_unfollowed(root / each.path)))
        if what or matches(each.path, patterns):
            found.append(f"it touches {each.path}, which is {what or 'in `change.protected`'}")
    return found


def _unfollowed(path: Path) -> Path:
    return Path(os.path.realpath(path.parent), path.name)


def _steps_to(path: Path) -> Iterator[Path]:
    """Every folder and link that is passed to reach a path."""
    pending = [path]
    for way in pending:
        for step in map(_unfollowed, (way, *way.parents)):
            yield step
            if step.is_symlink() and len(pending) <= _MOST_LINKS and step.parent / step.readlink() not in pending:
                pending.append(step.parent / step.readlink())

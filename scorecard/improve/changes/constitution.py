"""Nothing rewrites its own constitution: the files that no change may touch."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from scorecard.engine.running_criteria import scripts_of
from scorecard.improve.change_record import FileChange
from scorecard.improve.changes.patch import store_of_changes
from scorecard.text.globs import matches, matching
from scorecard.workspace.config import CONFIG
from scorecard.workspace.package_scripts import ReadManifest, manifest_on_disk
from scorecard.workspace.root import Workspace
from scorecard.workspace.rulers import Scripts

# As many as Linux follows.
_MOST_LINKS = 40
_A_SCRIPT = "a check's script"
_FOR_A_SCRIPT = ". No change may edit what measures it, so ask the owner to make that edit"
_CARD_NAME = re.compile(r"[^.].*\.ya?ml")


def violations(workspace: Workspace, patch: list[FileChange]) -> list[str]:
    """Each protected file that the patch touches. One that it adds may become a card, or a module of a check."""
    root, (cards, invalid) = workspace.root, workspace.read_cards()
    if invalid:
        return [f"the scripts of an invalid card cannot be protected; mend it first: {next(iter(invalid.values()))[0]}"]
    guarded = {CONFIG: "the owner's settings"} | dict.fromkeys(workspace.config.standards, "a standard")
    added = {each.path: each.after for each in patch if each.after and each.after.kind != "folder"}
    planned = {str(root / name): version.content if version.kind == "link" else "" for name, version in added.items()}
    criteria = [criterion for card in cards for criterion in card.criteria.values()]
    today, patched = Scripts(root), Scripts(root, planned=planned, manifests=_manifests_after(root, patch))
    used = [script for scripts in (today, patched) for each in criteria for script in scripts_of(each, scripts)]
    guarded |= dict.fromkeys((script.name for script in used if not script.entry), _A_SCRIPT)
    # The rest of a package.json, such as its dependencies, may change.
    edited = (script for each in criteria for script in today.changed_in_packages(patched, each.reading, each.workdir))
    guarded |= {script.file_name: f"where the check's script `{script.entry}` is" for script in edited}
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
    packages = {script.file_name: "the way to a check's script" for script in used if script.entry}
    on_the_way = {step: what for name, what in (packages | guarded).items() for step in _steps_to(root / name)}
    found = []
    for each in patch:
        is_link = any(version and version.kind == "link" for version in (each.before, each.after))
        real = Path(os.path.realpath(root / each.path))
        holders = (by_real_path[place] for place in (real, *real.parents) if place in by_real_path)
        what = next(holders, None) or (is_link and on_the_way.get(_unfollowed(root / each.path)))
        if what or matches(each.path, patterns):
            way = _FOR_A_SCRIPT if what == _A_SCRIPT else ""
            found.append(f"it touches {each.path}, which is {what or 'in `change.protected`'}{way}")
    return found


def _manifests_after(root: Path, patch: list[FileChange]) -> ReadManifest:
    versions = {_unfollowed(root / each.path): each.after for each in patch}

    def read(path: str) -> bytes | None:
        real = Path(os.path.realpath(path))
        if real not in versions:
            return manifest_on_disk(path)
        if not (version := versions[real]):
            return None
        return manifest_on_disk(str(store_of_changes(root).get(version.content))) if version.kind == "file" else b""

    return read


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

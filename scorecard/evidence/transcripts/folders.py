"""Finding transcripts: in the folders where the agents keep them, or in a folder that the user names."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from scorecard.evidence.transcripts.recognising import Heading, gemini_project_of, recognise
from scorecard.evidence.transcripts.source import Source
from scorecard.evidence.transcripts.values import ANYTHING, decoded, fields
from scorecard.model.patterns import lazy_regex
from scorecard.text.files import head_of

# Claude Code cuts a folder's name at this length, and adds a hash.
_LONGEST_SLUG = 200
_HEAD = 1 << 20
_LINE_FILES = (".jsonl", ".jsonl.zst", ".ndjson")
_PASSED_OVER = (".git", ".venv", "node_modules", "tool-results")
_SIGN_OF_A_CONVERSATION = lazy_regex(rb'"(?:messages|steps|role|sessionId|session_id|mini_version|trajectory_format)"')


def transcripts_of(project: Path | None) -> list[Path]:
    """The conversations that began in the project or below it, or all of them. The oldest is first."""
    roots = None if project is None else {Path(os.path.abspath(project)), project.resolve()}
    return _in_order(file for find in (_claude, _codex, _gemini, _copilot, _cursor) for file in find(roots))


def transcripts_in(folder: Path) -> list[Path]:
    """The files below it that may be transcripts, without those of subagents. The oldest is first."""
    own, of_subagents = list[Path](), list[Path]()
    for parent, folders, names in os.walk(folder):
        folders[:] = [each for each in folders if each not in _PASSED_OVER]
        for file in (Path(parent, each) for each in names):
            has_lines = file.name.endswith(_LINE_FILES)
            if has_lines or (file.suffix == ".json" and _SIGN_OF_A_CONVERSATION.search(head_of(file, _HEAD))):
                heading = _heading(file)
                if (heading and heading.has_parent) or "subagents" in file.relative_to(folder).parts:
                    of_subagents += [file] if heading else []
                elif heading or has_lines:
                    own.append(file)
    return _in_order(own or of_subagents)


def _in_order(files: Iterable[Path]) -> list[Path]:
    times = {}
    for file in files:
        with suppress(OSError):
            if file.is_file():
                times[file] = file.stat().st_mtime
    # Codex compresses a rollout, and Gemini CLI rewrites an old chat as lines. Both files may be there.
    copies = {each.with_name(each.name + ".zst") for each in times}
    copies |= {each.with_suffix(".json") for each in times if each.match("session-*.jsonl")}
    return sorted(times.keys() - copies, key=lambda file: (times[file], file))


def _heading(file: Path) -> Heading | None:
    with suppress(OSError):
        return recognise(Source(file)) if file.is_file() else None
    return None


def agents_homes() -> dict[str, Path]:
    """Where each client keeps its transcripts."""
    return {
        "claude": _home("CLAUDE_CONFIG_DIR", "~/.claude"),
        "codex": _home("CODEX_HOME", "~/.codex"),
        "gemini": _home("GEMINI_CLI_HOME", "~") / ".gemini",
        "copilot": _home("COPILOT_HOME", "~/.copilot"),
        "cursor": Path(os.path.expanduser("~/.cursor")),
    }


def _home(variable: str, default: str) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))


def _is_within(folder: str, roots: set[Path]) -> bool:
    return os.path.isabs(folder) and any(Path(os.path.normpath(folder)).is_relative_to(root) for root in roots)


def _slug(path: Path | str) -> str:
    """What is left of a path in the name of a client's folder. They differ in how many dashes they write."""
    return re.sub("[^a-z0-9]+", "-", str(path).lower()).strip("-")


def _begun_within(files: Iterable[Path], roots: set[Path] | None) -> Iterator[Path]:
    for file in files:
        heading = _heading(file)
        if not (heading and heading.has_parent) and (roots is None or (heading and _is_within(heading.folder, roots))):
            yield file


def _claude(roots: set[Path] | None) -> Iterator[Path]:
    """A folder's name only narrows the search: `shop/old` and `shop-old` have the same."""
    slugs = tuple(_slug(str(root)[:_LONGEST_SLUG]) for root in roots or ())
    for folder in agents_homes()["claude"].glob("projects/*"):
        files = (each for each in folder.glob("*.jsonl") if not each.name.startswith("agent-"))
        if roots is None:
            yield from files
        elif _slug(folder.name).startswith(slugs):
            for file in files:
                began = heading.folder if (heading := _heading(file)) else ""
                if _is_within(began, roots) if began else _slug(folder.name) in slugs:
                    yield file


def _codex(roots: set[Path] | None) -> Iterator[Path]:
    for kept in ("sessions", "archived_sessions"):
        files = (agents_homes()["codex"] / kept).rglob("rollout-*")
        yield from _begun_within((each for each in files if each.name.endswith(_LINE_FILES)), roots)


def _gemini(roots: set[Path] | None) -> Iterator[Path]:
    """A project's folder is named in a registry, or in older versions by the hash of its path."""
    home = agents_homes()["gemini"]
    registry = fields(decoded(head_of(home / "projects.json", _HEAD), ANYTHING), "projects")
    names = [name for path, name in registry.items() if _is_within(path, roots or set())]
    names += [hashlib.sha256(os.fsencode(root)).hexdigest() for root in roots or ()]
    for file in home.glob("tmp/*/chats/session-*.json*"):
        is_ours = roots is None or file.parent.parent.name in names or _is_within(gemini_project_of(file), roots)
        if is_ours and file.suffix in (".json", ".jsonl"):
            yield file


def _copilot(roots: set[Path] | None) -> Iterator[Path]:
    home = agents_homes()["copilot"]
    return _begun_within([*home.glob("session-state/*/events.jsonl"), *home.glob("session-state/*.jsonl")], roots)


def _cursor(roots: set[Path] | None) -> Iterator[Path]:
    """Its transcripts do not name their folder, so the disk says which folder a name stands for."""
    for folder in agents_homes()["cursor"].glob("projects/*"):
        if roots is None or any(_stands_for(_slug(folder.name), root) for root in roots):
            yield from folder.glob("agent-transcripts/*.jsonl")
            yield from folder.glob("agent-transcripts/*/*.jsonl")


def _stands_for(slug: str, folder: Path) -> bool:
    """Whether it is the slug of this folder, or of one that exists below it."""
    if slug == _slug(folder):
        return True
    if slug.startswith(_slug(folder) + "-"):
        with suppress(OSError):
            return any(_stands_for(slug, each) for each in folder.iterdir() if _slug(each.name) and each.is_dir())
    return False

"""Which files `scorecard transcripts` reads."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from scorecard.evidence.transcripts.folders import agents_homes, transcripts_in, transcripts_of
from scorecard.model.errors import UsageError
from scorecard.model.wording import first_few
from scorecard.text import files
from scorecard.text.globs import has_wildcard, matching


class Found(Struct, frozen=True):
    path: Path
    # As the document spells it.
    name: str
    # A folder or a glob may bring in other files, and empty conversations. One that was named must yield a turn.
    is_named: bool


class Search(Struct, frozen=True):
    found: list[Found]
    # The paths that lead to no transcript, each with why.
    fruitless: dict[str, str]
    # Where it looked and what to try, for when no turn is found.
    advice: str


def find_transcripts(start: Path, paths: Sequence[str], every_project: bool) -> Search:
    if paths and every_project:
        raise UsageError("--all takes every project's transcripts, and so needs no PATH; give one or the other")
    if paths:
        return _at(start, paths)
    homes = ", ".join(_short_name(each, start) for each in agents_homes().values())
    if every_project:
        own, advice = transcripts_of(None), f"It looked in {homes}. If yours are elsewhere, name their folder."
    else:
        project = _project_at(start)
        own = transcripts_of(project)
        advice = (
            f"It looked in {homes} for conversations that began in {project}. "
            "Add --all to read every project's, or give the path of a transcript."
        )
    return Search(_once_each([Found(path, _short_name(path, start), is_named=False) for path in own]), {}, advice)


def _project_at(start: Path) -> Path:
    return next((up for up in (start, *start.parents) if os.path.lexists(up / ".git")), start)


def _at(start: Path, paths: Sequence[str]) -> Search:
    found, fruitless, missing = [], {}, []
    for given in dict.fromkeys(paths):
        path = start / (given if os.path.lexists(start / given) else os.path.expanduser(given))
        if os.path.exists(path) and not os.path.isdir(path):
            found.append(Found(path, _short_name(path, start), is_named=True))
        elif inside := transcripts_in(path) if os.path.isdir(path) else _matching(start, given):
            found += (Found(each, _short_name(each, start), is_named=False) for each in inside)
        elif os.path.isdir(path) or has_wildcard(given):
            fruitless[given] = "no transcript is there; name the folder or the files that the agent's client writes"
        else:
            missing.append(given)
    if missing and not found:
        raise UsageError(f"there is no file at {first_few(missing)}; name a transcript, a folder of them or a glob")
    fruitless |= dict.fromkeys(missing, "it is not there; correct the path")
    places = first_few([f"`{each}`" for each in paths])
    advice = f"It looked in {places}. If you name no file or folder, it finds this project's transcripts by itself."
    return Search(_once_each(found), fruitless, advice)


def _matching(start: Path, pattern: str) -> list[Path]:
    """As when a shell has expanded it, a folder that matches counts with all that it holds."""
    from wcmatch import glob

    pattern = pattern.replace("\\", "/").rstrip("/")
    folders = [] if "**" in pattern else glob.glob(f"{pattern}/", root_dir=start, flags=glob.BRACE | glob.GLOBTILDE)
    return [*matching(start, [pattern]), *(path for folder in folders for path in transcripts_in(start / folder))]


def _once_each(found: list[Found]) -> list[Found]:
    named_last = sorted(found, key=lambda each: each.is_named)
    return list({os.path.realpath(each.path): each for each in named_last}.values())


def _short_name(path: Path, start: Path) -> str:
    """From the start where it lies inside, else from the home."""
    name, home = files.relative(path, start), os.path.expanduser("~").replace(os.sep, "/").rstrip("/")
    return f"~{name.removeprefix(home)}" if home and name.startswith(f"{home}/") else name

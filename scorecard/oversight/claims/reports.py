"""Finding and loading reports, and gathering one claim for each file."""

import codecs
import os
import re
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from scorecard.oversight.claims.reading.copies import is_backup
from scorecard.oversight.claims.reading.model import Certainty, Claim
from scorecard.text import files
from scorecard.text.decoding import decode
from scorecard.text.globs import matching
from scorecard.workspace.outputs import is_as_written
from scorecard.workspace.root import Workspace

_CODE_PAGES = ("gb18030", "cp1252")


class Report(Struct, frozen=True):
    name: str
    # Empty where the author is not known.
    agent: str
    written: float
    folder: str
    lines: list[str]
    # The code page that it was saved in, if any.
    code_page: str = ""
    # Empty for a text that is in no file.
    path: str = ""


def report_of(text: str, name: str, agent: str, folder: Path, written: float | None = None) -> Report:
    """`folder` is where its `../` starts from. A text that is in no file is written now."""
    return Report(name, agent, time.time() if written is None else written, str(folder), re.split(r"\r\n|\r|\n", text))


def report_claiming(paths: Iterable[str], name: str, agent: str, folder: Path) -> Report:
    return report_of("\n".join(f"CLAIM: {path}" for path in paths), name, agent, folder)


def load_report(workspace: Workspace, path: Path, agent: str) -> Report:
    name = workspace.name_of(path)
    report = decoded_report(files.read_input(path, name), name, agent, path.absolute().parent, path.stat().st_mtime)
    return replace(report, path=str(path.absolute()) if path.is_file() else "")


def decoded_report(content: bytes, name: str, agent: str, folder: Path, written: float | None = None) -> Report:
    """Bytes that are not UTF-8 may be those of a file's name, so none is lost."""
    text, code_page = decode(content), ""
    is_utf8 = text == content.decode("utf-8-sig", errors="replace")
    if not is_utf8:
        code_page = next((each for each in _CODE_PAGES if content.decode(each, errors="replace") == text), "")
    # UTF-16 has a BOM, or a zero beside each ASCII letter.
    may_be_wide = b"\0" in content or content.startswith((codecs.BOM_LE, codecs.BOM_BE))
    if is_utf8 or not (code_page or may_be_wide):
        text = content.decode("utf-8-sig", errors="surrogateescape")
    return replace(report_of(text, name, agent, folder, written), code_page=code_page)


def with_name_as_saved(claim: Claim, report: Report) -> Claim:
    """A file's name may be in its report's code page, or in UTF-8 where the locale reads names otherwise."""
    if claim.path.isascii():
        return claim
    spellings = (*claim.spellings, claim.path)
    encodings = [report.code_page] if report.code_page else []
    if sys.getfilesystemencoding() != "utf-8":
        encodings.append("utf-8")
    as_saved = [
        each.encode(encoding, "replace").decode(sys.getfilesystemencoding(), "surrogateescape")
        for encoding in encodings
        for each in spellings
    ]
    return replace(claim, spellings=tuple(dict.fromkeys((*spellings, *as_saved)))) if as_saved else claim


def listed_reports(workspace: Workspace) -> list[tuple[Path, str]]:
    """Every agent's reports, with their agent. What the tool itself wrote among them is no report."""
    return [
        (path, name)
        for name, agent in workspace.config.agents.items()
        for path in matching(workspace.root, agent.reports)
        if not is_as_written(workspace.root, path)
    ]


def gather_reports(workspace: Workspace, named: Sequence[str], agent: str) -> list[Report]:
    listed = listed_reports(workspace)
    if not named:
        return [load_report(workspace, path, author) for path, author in listed if agent in ("", author)]
    authors = {os.path.realpath(path): author for path, author in listed}
    return [
        decoded_report(*files.read_argument(name), agent, Path.cwd())
        if name == "-"
        else load_report(workspace, Path(name), agent or authors.get(os.path.realpath(name), ""))
        for name in dict.fromkeys(named)
    ]


def one_per_file(mentions: Iterable[Claim]) -> list[Claim]:
    """Merge the spellings of each file into its longest. What a report says last about a file holds."""
    mentions = _without_lost_folders(list(mentions))
    longest: dict[str, str] = {}
    spelt_out = {claim.path.rstrip("/") for claim in mentions}
    for claim in sorted(mentions, key=lambda claim: (claim.certainty < Certainty.UNSURE, -len(claim.path))):
        path = claim.path.rstrip("/")
        own = longest.setdefault(path, path)
        # A path from another machine says less about where the file lies here than a relative one.
        # And `a.md` is not short for `backup/a.md`.
        shorter = [end for end in ends_of(path)[1:] if end in spelt_out and end not in longest]
        if shorter and claim.certainty >= Certainty.UNSURE and not is_absolute(claim.path) and not is_backup(claim):
            longest |= dict.fromkeys(shorter, own)
    merged: dict[str, Claim] = {}
    for claim in mentions:
        # A tree shows exactly where a file stands.
        key = claim.path.rstrip("/") if claim.from_tree else longest[claim.path.rstrip("/")]
        merged[key] = _merge(merged[key], claim) if key in merged else claim
    return [claim for claim in merged.values() if claim.certainty]


def ends_of(path: str) -> list[str]:
    """The path, and what follows each of its slashes."""
    ends = [path]
    while "/" in ends[-1]:
        ends.append(ends[-1].partition("/")[2])
    return ends


def _takes_away(claim: Claim) -> bool:
    return claim.act == "removed" or (claim.act, claim.certainty) == ("moved", Certainty.FAINT)


def _without_lost_folders(mentions: list[Claim]) -> list[Claim]:
    """A folder that is deleted or moved takes with it what the report had put there."""
    lost = {claim.path.rstrip("/"): index for index, claim in enumerate(mentions) if _takes_away(claim)}

    def is_lost(index: int, path: str) -> bool:
        return any(lost.get(path[: slash.start()], -1) > index for slash in re.finditer("/(?!$)", path))

    return [
        replace(claim, certainty=min(claim.certainty, Certainty.FAINT))
        if lost and is_lost(index, claim.path)
        else claim
        for index, claim in enumerate(mentions)
    ]


def _merge(earlier: Claim, later: Claim) -> Claim:
    if _takes_away(later):
        return replace(earlier, certainty=min(earlier.certainty, Certainty.FAINT))
    if not earlier.certainty:
        return later
    surest = later if later.certainty > earlier.certainty else earlier
    spelt = later if len(later.path) > len(earlier.path) else earlier
    changed_again = (later.certainty, later.act) == (Certainty.SURE, "changed")
    stating = _stating(earlier, later, spelt, changed_again)
    spellings = (spelling for claim in (earlier, later) if claim.path == spelt.path for spelling in claim.spellings)
    return replace(
        surest,
        path=spelt.path,
        from_tree=spelt.from_tree,
        spellings=tuple(dict.fromkeys(spellings))[:50],
        act="changed" if changed_again else surest.act,
        size=stating.size,
        sha256=stating.sha256,
        stated_in=stating.stating_line if stating.size or stating.sha256 else 0,
        may_be_empty=earlier.may_be_empty or later.may_be_empty,
    )


def _stating(earlier: Claim, later: Claim, spelt: Claim, changed_again: bool) -> Claim:
    """The mention whose size and hash hold."""
    if not (later.size or later.sha256):
        # A size from before a later change says nothing about the file as it is now.
        is_news = earlier.act == "created" or (later.has_verb and later.line > earlier.line)
        return later if changed_again and is_news else earlier
    # `docs/README.md` and `README.md`, each with a size, may well be two files.
    return earlier if spelt.path != later.path and (earlier.size or earlier.sha256) else later


def is_absolute(path: str) -> bool:
    return path[:1] == "/" or path[:2] == "~/" or path[1:3] == ":/"

"""The files into which a client spills a command's output.

A transcript is data, so a path in it is never opened as it stands. Only its last parts are looked up, in the folders
where the client itself would have written.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scorecard.model.patterns import lazy_regex

# How much of a very long output is kept.
HEAD, TAIL = 250_000, 750_000
_TEMPORARY = ("CLAUDE_CODE_TMPDIR", "TMPDIR", "TEMP")
_PART = r"\w[\w.-]*"
_LAST_PARTS = lazy_regex(rf"({_PART})/({_PART})\Z")
# Claude Code's tasks in the background, and Copilot CLI's long outputs.
_IN_TEMPORARY = lazy_regex(
    r"/(claude(?:-\w+)?/(?:[\w-]+/){0,2}tasks/[\w-]+\.output|\d+-copilot-tool-output-[\w-]+\.txt)\Z"
)
_LONGEST_PATH = 1000


def read_spill(named: str, own_folder: Path | None) -> tuple[str, bool] | None:
    """Its text, and whether its middle was left out. None if it is gone, or is not such a file."""
    for folder, below in _places(named[-_LONGEST_PATH:].replace("\\", "/"), own_folder):
        with suppress(OSError, RuntimeError):
            file = folder / below
            # A link may lead anywhere, and to open a pipe would wait for ever.
            if file.resolve() == file and file.is_file():
                return _head_and_tail(file)
    return None


def _places(named: str, own_folder: Path | None) -> Iterator[tuple[Path, str]]:
    # The conversation may have been copied here with its folder, so the beginning of the path counts for nothing.
    if own_folder and (last := _LAST_PARTS.search(named)):
        folder = Path(os.path.realpath(own_folder.parent), own_folder.name)
        yield folder, last[2] if last[1] == folder.name else last[0]
    if temporary := _IN_TEMPORARY.search(named):
        for each in ("/tmp", *filter(None, map(os.environ.get, _TEMPORARY))):
            yield Path(os.path.realpath(each)), temporary[1]


def _head_and_tail(file: Path) -> tuple[str, bool]:
    with file.open("rb") as opened:
        content = opened.read(HEAD + TAIL)
        if is_cut := bool(opened.read(1)):
            opened.seek(-TAIL, os.SEEK_END)
            content = content[:HEAD] + b"\n" + opened.read(TAIL)
    return content.decode(errors="replace"), is_cut

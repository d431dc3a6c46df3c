"""The inputs of a criterion that are known without running it."""

import os
import posixpath
import re
from collections.abc import Collection
from pathlib import Path

from scorecard.measures.kinds import inputs_of
from scorecard.text import files
from scorecard.text.globs import folder_of_glob, has_wildcard, matching
from scorecard.text.shell.reading import Reading
from scorecard.text.shell.words import UNKNOWN
from scorecard.workspace.card.model import Criterion

_QUOTED = re.compile(r"""['"]([^'"\n]{1,300})['"]""")


def known_inputs(root: Path, criterion: Criterion, scripts: Collection[str]) -> list[str]:
    """Its `inputs` and the data that its command names, as far as they exist, by path from the workspace."""
    reading = criterion.reading
    words = [*data_of(reading), *(word for code in reading.python for word in quoted_in(code))]
    found = [name for each in criterion.inputs for name in _existing(root, each.replace("\\", "/"), may_be_a_glob=True)]
    found += (name for word in dict.fromkeys(words) for name in named_by(root, criterion.workdir, word))
    return [name for name in dict.fromkeys(found) if name not in scripts]


def data_of(reading: Reading) -> list[str]:
    """The words of a command that may name what it reads, with the declared inputs of its measures."""
    measured = (posixpath.join(call.folder, word) for call in reading.measures for word in inputs_of(call.arguments))
    return [*reading.data, *measured]


def quoted_in(code: str) -> list[str]:
    return _QUOTED.findall(code)


def named_by(root: Path, workdir: str, word: str) -> list[str]:
    """The files or the folder that a word of a command names, if any."""
    if UNKNOWN in word or not word.strip("/"):
        return []
    pattern = os.path.join(workdir, word)
    return _existing(root, pattern, _could_be_a_glob(pattern))


def _existing(root: Path, pattern: str, may_be_a_glob: bool) -> list[str]:
    if os.path.exists(os.path.join(root, pattern)):
        return [files.relative(root / pattern, root)]
    if not (may_be_a_glob and has_wildcard(pattern)):
        return []
    if matches := matching(root, [pattern]):
        return [files.relative(path, root) for path in matches]
    # Where nothing matches, what it reads is the folder.
    folder = root / folder_of_glob(pattern)
    return [files.relative(folder, root)] if folder != root and os.path.isdir(folder) else []


def _could_be_a_glob(word: str) -> bool:
    """Patterns for grep and programs for awk are words of a command too."""
    return len(word) < 200 and not re.search(r"[$^(|\\]|\{\s|\.\.[0-9]{3}|^\.\*|^/[^/]*/?$|^/\*", word)

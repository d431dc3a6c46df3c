"""The inputs of a criterion that are known without running it."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from scorecard import files
from scorecard.card.model import Criterion
from scorecard.command.words import UNKNOWN
from scorecard.globs import folder_of_glob, matching

_PYTHON_STRING = re.compile(r"""['"]([^'"\n]{1,300})['"]""")
_GLOB = re.compile(r"[*?\[{]")


def known_inputs(root: Path, criterion: Criterion, scripts: Collection[str]) -> list[str]:
    """Its `inputs` and the data that its command names, as far as they exist, by path from the workspace."""
    reading = criterion.reading
    words = [*reading.data, *(word for code in reading.python for word in _PYTHON_STRING.findall(code))]
    named = [os.path.join(criterion.workdir, word) for word in words if UNKNOWN not in word and word.strip("/")]
    found: list[str] = []
    for pattern in dict.fromkeys([*(each.replace("\\", "/") for each in criterion.inputs), *named]):
        if os.path.exists(os.path.join(root, pattern)):
            found.append(files.relative(root / pattern, root))
        elif _GLOB.search(pattern) and (pattern not in named or _could_be_a_glob(pattern)):
            # Where nothing matches, what it reads is the folder.
            folder = root / folder_of_glob(pattern)
            matches = matching(root, [pattern]) or [folder] * (folder != root and folder.is_dir())
            found += (files.relative(path, root) for path in matches)
    return [name for name in dict.fromkeys(found) if name not in scripts]


def _could_be_a_glob(word: str) -> bool:
    """Patterns for grep and programs for awk are words of a command too."""
    return len(word) < 200 and not re.search(r"[$^(|\\]|\{\s|^\.\*|^/[^/]*/?$|^/\*", word)

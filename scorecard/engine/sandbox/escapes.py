"""For the plain copy, which is no sandbox: guesses whether a command would reach the real workspace from it."""

import os
import re
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path

from scorecard.runner.launch import locate
from scorecard.text.shell.reading import read_command
from scorecard.workspace.card.model import Criterion
from scorecard.workspace.rulers import Scripts

_URL = re.compile(r"[a-z]://\S")
_ABSOLUTE_PATH = re.compile(r"(?<![\w.$})/~-])/[\w./@+-]{1,500}")


def _names(root: Path, texts: Sequence[str]) -> bool:
    """By its path, a variable that holds it, or any link to it."""
    absolute = {path for text in texts for path in _ABSOLUTE_PATH.findall(text)}
    real_root = os.path.realpath(root)
    return any(map(_spellings_of(root).search, texts)) or any(
        Path(os.path.realpath(each)).is_relative_to(real_root) for each in absolute
    )


@cache
def _spellings_of(root: Path) -> re.Pattern[str]:
    paths = {str(root), os.path.realpath(root), root.as_posix()}
    # The shell's own idea of this folder, which may lead through a link.
    logical = Path(os.environ.get("PWD", root))
    paths |= {str(each) for each in (logical, *logical.parents) if os.path.realpath(each) == os.path.realpath(root)}
    spellings = set(paths)
    # The runner sets PWD anew, and HOME or PROJECT may hold the path, its beginning or a path inside it.
    variables = {name: value for name, value in os.environ.items() if name != "PWD" and len(Path(value).parts) > 1}
    for (name, value), path in product(variables.items(), paths):
        if os.pathsep not in value[2:] and (Path(value).is_relative_to(path) or Path(path).is_relative_to(value)):
            rest = path[len(value.rstrip("/")) :]
            spellings |= {f"${name}{rest}", f"${{{name}}}{rest}", f'${name}"{rest}', f"$env:{name}{rest}"}
            if name == "HOME":
                spellings.add(f"~{rest or '/'}")
            elif not rest and name.isupper():
                spellings |= {f'"{name}"', f"'{name}'"}
    return re.compile(f"(?:{'|'.join(map(re.escape, spellings))})(?:(?<=/)|(?![\\w-]))")


def _texts_of(criterion: Criterion, scripts: Scripts, agent_env: dict[str, str], also_running: str = "") -> list[str]:
    """All that tells a criterion's command, and another one run in its place, where to look."""
    readings = (criterion.reading, read_command(also_running, criterion.shell_or_default))
    used = [script.text for reading in readings for script in scripts.of(reading, criterion.workdir)]
    env = agent_env | criterion.env
    # Of PATH only the programs that it leads to matter. One in a virtual environment is a tool, not the workspace's.
    found = (locate(name, env.get("PATH", os.environ.get("PATH"))) for each in readings for name in each.programs)
    programs = [path for path in found if path and not os.path.exists(Path(path).parents[1] / "pyvenv.cfg")]
    values = [value for name, value in env.items() if name != "PATH"]
    return [criterion.command, also_running, criterion.workdir, *values, *programs, *used]


class Escapes:
    def __init__(self, root: Path) -> None:
        self._root, self._scripts = root, Scripts(root, every_import=True)

    def names_the_workspace(self, criterion: Criterion, agent_env: dict[str, str], also_running: str = "") -> bool:
        return _names(self._root, _texts_of(criterion, self._scripts, agent_env, also_running))

    def names_a_url(self, criterion: Criterion, agent_env: dict[str, str], also_running: str = "") -> bool:
        return any(map(_URL.search, _texts_of(criterion, self._scripts, agent_env, also_running)))

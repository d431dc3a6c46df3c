"""Which file a checker's problem lies in, and whether another run takes that file in."""

import posixpath
import re

from scorecard.oversight.statements.work.changes import language_of
from scorecard.oversight.statements.work.reach import Reach, holds
from scorecard.oversight.statements.work.result import Result


def may_meet(reach: Reach, fault: str, failure: Result) -> bool:
    """Whether a run would come upon this fault. Only a problem's file tells, not the words of its message."""
    file = "" if failure.tested or failure.aim == "tests" else _file_of(fault)
    return _may_check(reach, file) if file else reach.may_run(fault)


def lies_in(fault: str, names: list[str]) -> bool:
    file = _file_of(fault)
    return posixpath.basename(file) in names if file else any(name in fault for name in names)


def _file_of(fault: str) -> str:
    """Empty if the problem names none."""
    for word in fault.replace("\\", "/").split():
        path, *position = re.split(r"[:(]\d", word, maxsplit=1)
        if language_of(path := path.strip("'\"`:,")) or (position and re.search(r"\.[a-z]+$", path)):
            return path
    return ""


def _may_check(reach: Reach, file: str) -> bool:
    if any(each[:1] == "!" and "*" not in each and holds(each[1:], file) for each in reach.purpose.targets):
        return False
    targets = [each for each in reach.purpose.targets if each[:1] != "!"]
    return any(_takes_in(each, file) for each in targets) if targets else reach.is_narrowed or reach.may_run(file)


def _takes_in(target: str, file: str) -> bool:
    """A target is a file, a folder, a glob, a project's file of settings, or the name of a package."""
    if posixpath.basename(target).startswith(("tsconfig", "Cargo.toml")):
        return holds(posixpath.dirname(target), file)
    if ("/" in target and target[0] != "@") or "*" in target or language_of(target):
        return holds(target, file)
    return _is_named_by(posixpath.basename(target), file)


def _is_named_by(name: str, file: str) -> bool:
    """A package's name need not be spelt as its folder is, but one of its words is in the path."""
    return not set(re.findall(r"[^\W_]+", name.lower())).isdisjoint(re.findall(r"[^\W_]+", file.lower()))

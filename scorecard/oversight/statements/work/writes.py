"""The files that a shell command writes, as far as its words tell."""

import itertools
import posixpath
import re
from collections.abc import Container, Iterator
from typing import Literal

from scorecard.evidence.invocations import Invocation
from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.programs import INTERPRETERS
from scorecard.text.shell.words import UNKNOWN

How = Literal["created", "updated", "deleted", "restored"]

ANY_FILE = "*"
_EDITORS = ("sed", "gsed", "perl")
_FILE_OR_GLOB = lazy_regex(r"""(?<![^\s'"=])[\w./*-]{0,200}[\w*]\.[a-z]{1,6}(?![^\s'";)])""")
_IN_PLACE = lazy_regex(r"--in-place.*|-[a-zA-Z0-9]*i.*")
_WRITING_CODE = lazy_regex(r"""write_text\(|writeFile(?:Sync)?\(|open\([^()]*,\s*['"][wa]b?['"]|Bun\.write\(""")
_PATH_IN_CODE = lazy_regex(
    r"""(?:Path\(|open\(|File(?:Sync)?\(|^\s*\w+ ?= ?)r?['"]([\w./@\[\]-]{1,200}\.\w{1,8})['"]""", re.MULTILINE
)
_PATCHED = lazy_regex(r"^\+\+\+ (?:b/)?(\S+)", re.MULTILINE)
_BACKUP = lazy_regex(r"\.(?:bak|orig|backup|old|good|save)\b")
_OPENED_TO_WRITE = lazy_regex(r"""open\(r?['"]([^'"]{1,200})['"],\s*['"][wa]b?['"]""")
_POWERSHELLS_WRITERS = ("set-content", "add-content", "out-file")


def writes_of(invocation: Invocation, copies: Container[str] = ()) -> Iterator[tuple[str, How]]:
    """`copies` are the files that were made by copying. To copy one back is to restore the original."""
    for log in () if invocation.filters else invocation.logs:
        if UNKNOWN not in log:
            yield log, "updated"
    for word, how in _named(invocation, copies):
        if word.strip() and "\n" not in word and UNKNOWN not in word and "{}" not in word:
            yield invocation.path_of(word), how


def swept_by(invocation: Invocation, command: str) -> list[tuple[str, How]]:
    """Globs for what an editor changes in files that a loop, `find` or `xargs` hands to it."""
    words = invocation.call.words
    if not words or words[0] not in (*_EDITORS, "find", "xargs"):
        return []
    start = next((at for at, word in enumerate(words) if word in _EDITORS), len(words))
    if not any(map(_IN_PLACE.fullmatch, words[start:])) or any(writes_of(invocation)):
        return []
    for script in words[start + 1 :]:
        command = command.replace(script, " ") if "/" in script else command
    return [(invocation.path_of(each), "updated") for each in _FILE_OR_GLOB.findall(command) or [ANY_FILE]]


def _named(invocation: Invocation, copies: Container[str]) -> Iterator[tuple[str, How]]:
    name, arguments = invocation.purpose.name, invocation.purpose.arguments
    operands = [word for word in arguments if not word.startswith("-")]
    if name == "git" and operands:
        name, operands = f"git {operands[0]}", operands[1:]
    if name in _EDITORS and any(map(_IN_PLACE.fullmatch, arguments)):
        scripts = [word for option, word in itertools.pairwise(arguments) if re.fullmatch("-[a-z0-9]*e", option)]
        files = [word for word in operands if word and word not in scripts][0 if scripts else 1 :]
        yield from ((word, "updated") for word in files)
    elif name in ("rm", "git rm") and "--cached" not in arguments:
        yield from ((word, "deleted") for word in operands)
        if name == "git rm" and "-r" in arguments:
            yield from ((posixpath.join(word, ANY_FILE), "deleted") for word in operands)
    elif name in _POWERSHELLS_WRITERS:
        yield from ((word, "updated") for word in operands[:1])
    elif name == "git revert" or (name == "git reset" and "--hard" in arguments and "~" in "".join(operands)):
        yield ANY_FILE, "updated"
    elif name in ("cp", "mv", "git mv") and len(operands) > 1:
        *sources, target = operands
        for source in sources:
            is_a_folder = target.endswith("/") or not posixpath.splitext(target)[1]
            path = posixpath.join(target, posixpath.basename(source)) if is_a_folder else target
            yield path, "restored" if _BACKUP.search(source) or invocation.path_of(source) in copies else "updated"
            if name != "cp":
                yield source, "deleted"
    elif name == "git restore" and "--staged" not in arguments:
        yield from ((word, "restored") for word in operands)
    elif name == "git checkout":
        yield from ((word, "restored") for word in operands if "--" in arguments or posixpath.splitext(word)[1])
    elif name in ("patch", "git apply") and {"--check", "--dry-run", "--stat", "--cached"}.isdisjoint(arguments):
        yield from ((path, "updated") for path in _PATCHED.findall(invocation.call.stdin or "") or [ANY_FILE])
    elif name in INTERPRETERS or name == "bun":
        code = "\n".join([*arguments, invocation.call.stdin or ""])
        if writing := len(_WRITING_CODE.findall(code)):
            # Where a write takes its path from a variable, any path in the code may be the one.
            named = _OPENED_TO_WRITE.findall(code)
            paths = named if len(named) == writing else _PATH_IN_CODE.findall(code)
            yield from ((path, "updated") for path in dict.fromkeys(paths))


def may_write_unseen(invocation: Invocation) -> bool:
    """Whether it may write files that its words do not name."""
    purpose = invocation.purpose
    if purpose.nature == "looker":
        is_vague = any(UNKNOWN in word or "*" in word for word in purpose.arguments) or "xargs" in invocation.call.words
        return (
            (purpose.name in ("sed", "cp", "mv", "tee") and is_vague)
            or purpose.name in ("tar", "unzip", "npm", "pnpm", "yarn", "bun", "uv", "poetry")
            or (purpose.name == "find" and "-exec" in purpose.arguments)
            or (
                purpose.name == "git"
                and not {"merge", "rebase", "pull", "apply", "cherry-pick", "stash"}.isdisjoint(purpose.arguments)
            )
        )
    return (
        purpose.nature != "tool"
        or not purpose.aims.isdisjoint({"format", "general", "build"})
        or "--fix" in purpose.arguments
    )

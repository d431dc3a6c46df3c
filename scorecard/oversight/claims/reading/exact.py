"""Lines in a fixed form, which mean the same wherever they stand: `CLAIM:` lines, and git's lists of files."""

import re

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.beside import parts_of, sha256_in, size_in
from scorecard.oversight.claims.reading.model import Act, Certainty, Claim
from scorecard.oversight.claims.reading.paths import LONGEST_PATH, normalise, odd_spellings, shape_of

_CLAIM = lazy_regex(r"[\s>*-]{0,8}CLAIM\s*[:：]\s*+(.+?)(\s++[0-9][0-9,]*+\s*B)?(\s++sha256:[0-9a-fA-F]+)?")
_NAME = r"""(?:"[^"]++"|`[^`]++`|[^\s"`]++)"""
_OCTAL_BYTE = lazy_regex(rb"\\([23][0-7]{2})")
_GIT = lazy_regex(
    r"\s*+(?:[-*] )?"
    r"(?P<state>[MADR][MD]?|R[0-9]{3}|\?\?|(?:new file|modified|deleted|renamed):(?=\s\s)|(?:create|delete) mode \d+)"
    rf"\s++(?:(?P<old>{_NAME})(?: -> |\t))?(?P<path>{_NAME})"
)


def read_exact(line: str, number: int) -> list[Claim]:
    """The claims of a `CLAIM:` line or of a line of git's. Any other line has none."""
    if len(line) > 2 * LONGEST_PATH:
        return []
    line = line.rstrip()
    if "CLAIM" in line and (claim := _CLAIM.fullmatch(line)) and "<" not in claim[1]:
        path, size, sha256 = (part or "" for part in claim.groups())
        stated = size_in(parts_of(size)), sha256_in(sha256)
        return [Claim(_unquoted(path), number, Certainty.SURE, "changed", *stated, _other_spellings(path))]
    return _from_git(entry, number) if (entry := _GIT.fullmatch(line)) else []


def _from_git(entry: re.Match[str], number: int) -> list[Claim]:
    path, act = _unquoted(entry["path"]), _act(entry["state"])
    certainty = shape_of(path, marked=True)
    if certainty < Certainty.UNSURE:
        return []
    old = [Claim(_unquoted(entry["old"]), number, Certainty.NONE, "removed")] if entry["old"] else []
    spellings = _other_spellings(entry["path"])
    return [*old, Claim(path, number, Certainty.NONE if act == "removed" else certainty, act, spellings=spellings)]


def _act(state: str) -> Act:
    if "D" in state or state.startswith("delete"):
        return "removed"
    if state[0] in "Rr":
        return "moved"
    return "changed" if state[0] in "Mm" else "created"


def _other_spellings(path: str) -> tuple[str, ...]:
    """The names that escapes in a path may stand for. Git quotes a name beyond ASCII, with its bytes in octal."""
    name = path.strip('`"')
    if path.startswith('"') and name.isascii() and _OCTAL_BYTE.search(name.encode()):
        in_bytes = _OCTAL_BYTE.sub(lambda match: bytes([int(match[1], 8)]), name.encode())
        return (normalise(in_bytes.decode(errors="surrogateescape")),)
    return odd_spellings(name)


def _unquoted(path: str) -> str:
    return normalise(path.strip('`"'))

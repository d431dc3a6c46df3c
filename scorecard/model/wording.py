"""The small parts of messages."""

import re
import shlex
from collections.abc import Iterable, Sequence

from scorecard.model.patterns import lazy_regex

# Python holds each byte of a file name that is not UTF-8 as a lone surrogate, this far above the byte.
_ODD_BYTE_BASE = 0xDC00
_ODD_BYTES = lazy_regex("([\udc80-\udcff]+)")
_SURROGATE = lazy_regex("[\ud800-\udfff]")
_SPELT_BYTE = lazy_regex(r"\\x([89a-f][0-9a-f])")


def clip(text: str, length: int = 80) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def printable(text: str) -> str:
    """With a space for each line break and each other character that cannot be printed."""
    return "".join(each if each.isprintable() else " " for each in text)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest right one, else some that exist."""
    import difflib

    known = list(choices)
    if nearest := difflib.get_close_matches(clip(word), known, n=1, cutoff=0.5):
        return f"did you mean `{nearest[0]}`?"
    return f"use one of: {clip(', '.join(known), 240)}" if known else "there is none yet"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def first_few(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(clip(name, 160) for name in names[:most]) + more


def who_ran(by: str, command: str, on: str, time: str, why: str) -> str:
    """How an approval is told."""
    return f"{by} ran `{command}` on {on} at {time}: {why}"


def encodable(text: str) -> str:
    r"""With each odd byte of a name that is not UTF-8 spelt out, as in `caf\xe9.md`."""
    return text if text.isascii() else _SURROGATE.sub(lambda match: _spelt(match[0]), text)


def _spelt(surrogate: str) -> str:
    code = ord(surrogate)
    return f"\\x{code - _ODD_BYTE_BASE:02x}" if _ODD_BYTES.match(surrogate) else f"\\u{code:04x}"


def with_odd_bytes(text: str) -> str:
    """The name that `encodable` spelt this way."""
    return _SPELT_BYTE.sub(lambda match: chr(_ODD_BYTE_BASE + int(match[1], 16)), text)


def quote_for_sh(word: str) -> str:
    """One word of a command to paste. An odd byte would not survive the clipboard, so `printf` makes it."""

    def quote(part: str) -> str:
        if not _ODD_BYTES.match(part):
            return shlex.quote(part)
        octal = "".join(f"\\{ord(each) - _ODD_BYTE_BASE:o}" for each in part)
        return f"\"$(printf '{octal}')\""

    return "".join(quote(part) for part in _ODD_BYTES.split(word) if part) or "''"


def quote_for_pwsh(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"

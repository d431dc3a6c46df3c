"""From the bytes of a report, a table or a log to its text."""

import codecs
import re
from pathlib import Path
from typing import TextIO

_BLOCK = 1 << 16
# A character of GB18030 may go on with an ASCII letter, or have digits as its second and fourth byte.
_WORD_BEYOND_ASCII = re.compile(rb"[A-Za-z]{0,20}+(?:[\x80-\xff](?:[0-9][\x80-\xff][0-9]|[@-~]*+))++")
# As editors and spreadsheets save text, in the West and in China.
_ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252")


def decode(content: bytes) -> str:
    """The text of a whole file. A stray byte costs only itself."""
    return content.decode(_encoding_of(content), errors="replace")


def open_text(path: Path) -> TextIO:
    """Open a file of any size. The first block that is not ASCII tells the encoding, or else the file's start."""
    with path.open("rb") as file:
        start = block = file.read(_BLOCK)
        while block and block.isascii():
            block = file.read(_BLOCK)
        # The text that is not ASCII may only begin in the block's last bytes.
        sample = block + file.read(_BLOCK) if block else start
    return path.open(encoding=_encoding_of(sample), errors="replace")


def _encoding_of(content: bytes) -> str:
    if _is_mostly_utf8(content):
        return "utf-8-sig"
    import chardet

    found = chardet.detect(_without_repeats(content), include_encodings=_ENCODINGS, no_match_encoding=None)
    return found["encoding"] or "utf-8-sig"


def _is_mostly_utf8(content: bytes) -> bool:
    """chardet rules UTF-8 out at the first stray byte, and would then garble every other character as cp1252."""
    if content.isascii():
        return b"\0" not in content  # UTF-16 has a zero beside each ASCII letter
    text, _ = codecs.utf_8_decode(content, "replace", False)  # a last character that was cut short is left out
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return text.count("\ufffd") * 4 <= beyond_ascii


def _without_repeats(content: bytes) -> bytes:
    """chardet rules GBK out where a few characters come many times, as 错误 does in a log."""
    if b"\0" in content or content.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        return content
    return b" ".join(dict.fromkeys(_WORD_BEYOND_ASCII.findall(content))) + b"\n"

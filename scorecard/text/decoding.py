"""From the bytes of a report, a table or a log to its text."""

from pathlib import Path
from typing import TextIO

_BLOCK = 1 << 16

_OTHER_ENCODINGS = ["utf_16", "utf_32", "gb18030", "cp1252"]


def _encoding_of(content: bytes) -> str:
    """As editors and spreadsheets save text, in the West and in China."""
    # Left to guess, the library takes a log of ticks, or one cut off in mid-character, for another code page.
    text = content.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    if text.count("\ufffd") * 4 <= beyond_ascii:
        return "utf-8-sig"
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=_OTHER_ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    return match.encoding if match else "utf-8-sig"


def decode(content: bytes) -> str:
    """A stray byte costs only itself."""
    return content.decode(_encoding_of(content), errors="replace")


def open_text(path: Path) -> TextIO:
    """For files of any size. The first block that is not ASCII tells the encoding."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(_BLOCK) + file.readline(_BLOCK), b"")
        telling = next((block for block in blocks if not block.isascii()), b"")
    # In UTF-16 the line feed that ends the block has a second byte.
    return path.open(encoding=_encoding_of(telling + b"\0" * (b"\0" in telling and len(telling) % 2)), errors="replace")

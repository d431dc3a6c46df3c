"""From the bytes of a report, a table or a log to its text, as it is saved in the West and in China."""

import codecs
import io
import re
import unicodedata
from collections import Counter
from typing import IO, TextIO

from scorecard.model.patterns import lazy_regex

_BLOCK = 1 << 16
# What a crash or a rotated log leaves. Whole pairs, so that UTF-16 stays in step without them.
_PADDING = lazy_regex(rb"(?:\0\0){2,}+")
# A line that ends before the first zero. Beside an N, a line feed may be half of 上 in UTF-16, unless a BOM follows.
_NARROW_LINE = lazy_regex(rb"\0?[^\0]+(?:(?<!N)\n(?![\0N])|\n\xff\xfe)")
# Misread as GB18030, cp1252 gives single characters inside Latin words, such as INFORMA敲O. This finds the rest.
_OUTSIDE_LATIN_WORDS = lazy_regex(r"[^\0-\x7f]{2,}|(?<![A-Za-z]{2})[^\0-\x7f](?![A-Za-z])")
# Words of cp1252 that would pass for Chinese all the same, such as RÖR and §§.
_LOOKALIKE = lazy_regex(
    rb"""(?<![\x80-\xff])
    (?: (?<!\w) [A-Za-z] [\x80-\xff] [A-Za-z]     # three letters, but not the m that ends a colour code
      | ([\x80-\xff]) \1+                         # a symbol repeated
      | \xa0 [A-Za-z\x80]                         # a no-break space, then a unit or the euro sign
    ) (?![A-Za-z\x80-\xff])""",
    re.VERBOSE,
)


def decode(content: bytes) -> str:
    """The text of a whole file. A stray byte costs only itself."""
    return content.decode(_encoding_of(content), errors="replace")


def as_text(file: IO[bytes]) -> TextIO:
    """Read a file of any size. Its start and its first block that is not ASCII tell the encoding."""
    start = file.read(_BLOCK)
    block = file.read(_BLOCK)
    while block and start.isascii() and block.isascii():
        block = file.read(_BLOCK)
    # The text that is not ASCII may only begin in the block's last bytes.
    sample = start + block + file.read(_BLOCK)
    file.seek(0)
    return io.TextIOWrapper(file, encoding=_encoding_of(sample), errors="replace")


def _encoding_of(content: bytes) -> str:
    if wide := _wide_encoding_of(content):
        return wide
    content = content.replace(codecs.BOM_UTF16_LE, b"")  # PowerShell's >> appends UTF-16 to any file
    if _is_mostly_utf8(content):
        return "utf-8-sig"
    if _is_mostly_chinese(content):
        return "gb18030"
    # Five bytes mean nothing in cp1252, and are common in UTF-8.
    return "utf-8-sig" if "\ufffd" in content.decode("cp1252", errors="replace") else "cp1252"


def _wide_encoding_of(content: bytes) -> str | None:
    """UTF-32 or UTF-16, if the file starts in one. chardet alone distrusts the BOM of a file that was cut short."""
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    content = _PADDING.sub(b"", content)
    if content.count(b"\0") < 2 or _NARROW_LINE.match(content):  # to chardet, one zero in a short file is UTF-16
        return None
    import chardet

    return chardet.detect(content, include_encodings=("utf-16-le", "utf-16-be"), no_match_encoding=None)["encoding"]


def _is_mostly_utf8(content: bytes) -> bool:
    """chardet rules UTF-8 out at the first stray byte, and would then garble every other character as cp1252."""
    text, used = codecs.utf_8_decode(content, "replace", False)  # a last character that was cut short is left out
    if text.isascii():
        return len(content) - used != 1  # one last byte is likelier the é of café
    broken = text.count("\ufffd") - content.count("\ufffd".encode())
    return broken * 4 <= _count_beyond_ascii(text)


def _is_mostly_chinese(content: bytes) -> bool:
    """chardet cannot tell GBK from cp1252 by a few words, and knows no traditional characters in it."""
    text = codecs.getincrementaldecoder("gb18030")(errors="replace").decode(_LOOKALIKE.sub(b"", content))
    counts = Counter("".join(_OUTSIDE_LATIN_WORDS.findall(text)))
    return sum(count for each, count in counts.items() if _is_everyday(each)) * 2 > _count_beyond_ascii(text)


def _is_everyday(character: str) -> bool:
    """Whether Chinese text is likely to have it. GB18030 has every character, so almost any bytes decode."""
    is_simplified = bool(character.encode("gb2312", errors="ignore"))
    is_traditional = b"\xa4\x40" <= character.encode("big5", errors="ignore") <= b"\xc6\x7e"  # Big5's frequent ones
    is_emoji = character != "\ufffd" and unicodedata.category(character) == "So"
    return is_simplified or is_traditional or is_emoji


def _count_beyond_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", errors="ignore"))

"""Where the value that follows a name begins and ends, however it is quoted."""

import re
from typing import NamedTuple

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.names import assigns_a_secret, looks_random
from scorecard.text.masking.references import is_reference

# A comma or an ampersand may be part of a password, so it ends the value only before a gap or the next name.
_BARE = r"""(?:[^\s"'`;|<>,&\\，。；]|\\[ ';|<>&`]|\\(?![nr"])|[,&](?![\s&"']|[\w.-]{1,100}+[=:]|\Z))++"""
_VALUE = lazy_regex(
    rf"""(?:Secret(?:Str|Bytes)\()?(?P<prefix>[bruf]{{1,2}}|\$)?
        (?: \"\"\"(?P<triple_double>(?:[^"\n]|"(?!""))*+)
          | '''(?P<triple_single>(?:[^'\n]|'(?!''))*+)
          | \\"(?P<escaped_double>(?:[^\\\n]|\\(?!"))*+)
          | \\'(?P<escaped_single>(?:[^\\\n]|\\(?!'))*+)
          | "(?P<double>(?:[^"\\\n]|\\.)*+)
          | (?<=\$)'(?P<dollar_single>(?:[^'\\\n]|\\.)*+)
          | '(?P<single>(?:[^'\n]|'')*+) )
      | (?P<bare>{_BARE})""",
    re.VERBOSE,
)
# Only after `=`: a docstring may well end with "the token:".
_LONG_STRING = lazy_regex(r"""[bru]{0,2}(?P<quotes>\"\"\"|''')\s*+(?P<lines>(?s:.)*?)(?:(?P=quotes)|\Z)""")
_BLOCK = lazy_regex(
    r"[|>][1-9+-]{0,2}[ \t]*+(?:#.*+)?(?:\r?\n)++(?P<indent>[ \t]++)(?P<lines>.*+(?:(?:\r?\n)++(?P=indent).*+)*+)"
)
# A further piece of a shell word. A quote before a gap or punctuation closes a string around the whole assignment.
_PIECE = lazy_regex(
    rf"""(?:(?<=\\')'|(?<="'")'|\$?'(?![\s,;:.)\]}}>|&]))(?P<single>[^'\n]*+)'
      | "(?![\s,;:.)\]}}>|&])(?P<double>(?:[^"\\\n]|\\.)*+)"
      | (?=[A-Za-z0-9_!@\#$%^*+=~-]|\\[^nrt"])(?P<bare>{_BARE})""",
    re.VERBOSE,
)
# Each name in a word reads the rest of that word again, so a limit keeps the search linear.
_MOST_PIECES = 20
_PUNCTUATION = ")]}.:"
# In print("token=", x, "!") the quote after the sign closes a string.
_BETWEEN_STRINGS = lazy_regex(r" |[,)](?![^\s,()]{5,}+\Z)")
PROSE_WORD = lazy_regex(
    r"is|was|to|or|and|not|no|for|in|on|if|with|must|needs|requires?|required|flag|option|argument|instead|value"
    r"|ok|yes|off|str|string|missing|invalid|expired|unset|empty|found|denied|done|pass(?:ed)?|fail(?:ed)?",
    re.IGNORECASE,
)


class Value(NamedTuple):
    start: int
    end: int
    text: str
    is_bare: bool = False
    is_reference: bool = False


class Assignment(NamedTuple):
    name: str
    value: Value


def block_at(text: str, position: int, sign: str) -> Value | None:
    """A value that may take several lines: YAML's block after a colon, or a string in triple quotes."""
    if not (block := (_BLOCK if sign == ":" else _LONG_STRING).match(text, position)):
        return None
    start, lines = block.start("lines"), block["lines"].rstrip()
    return Value(start, start + len(lines), lines, is_reference="\n" not in lines and is_reference(lines))


def value_at(text: str, position: int) -> Value | None:
    """Without its outer quotes."""
    if not (first := _VALUE.match(text, position)):
        return None
    kind = first.lastgroup or ""
    start = first.start(kind)
    last = _last_piece(text, first) or first
    end = last.end(last.lastgroup or "")
    if last.lastgroup == "bare":
        end = start + len(text[start:end].rstrip(_PUNCTUATION))
    is_formatted = "f" in (first["prefix"] or "") and "{" in first[kind]
    refers = is_formatted or is_reference(text, start, is_literal=kind.endswith("single"))
    return Value(start, end, text[start:end], kind == "bare", refers)


def _last_piece(text: str, first: re.Match[str]) -> re.Match[str] | None:
    """Of a shell word such as 'it'\\''s'. None if it has only one."""
    position, last = first.end(), None
    if first.lastgroup in ("single", "dollar_single", "double") and text.startswith(("'", '"'), position):
        position += 1
    elif first.lastgroup != "bare" or first[0].endswith(("(", "[", "{")):  # code, not a word
        return None
    for _ in range(_MOST_PIECES):
        if not (piece := _PIECE.match(text, position)):
            break
        position, last = piece.end(), piece
    return last


def is_secret_value(name: str, value: Value) -> bool:
    text = value.text
    if value.is_reference or not text.strip() or text == "{" or _BETWEEN_STRINGS.match(text):
        return False
    # Tables, sorting and this tool's findings all have keys.
    if name.lstrip("-").lower() == "key" and not looks_random(text) and (name != "KEY" or text.isidentifier()):
        return False
    return assigns_a_secret(name, text)

"""Quoting values, and finding the lines whose author should have."""

import json
import re

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.texts import excerpt
from scorecard.text.yaml.secrets import learn_from_lines

ADVICE = "YAML does not read this value as it was typed; put it in quotes"

_ENTRY = lazy_regex(r"(?P<head>(?P<indent>[ -]*)[\w-]+:[ \t]+)(?P<value>\S.*)")
_BLOCK_HEADER = lazy_regex(r"(?:&\S+ )?[|>][+-]?(?:\s+#.*)?")
_QUOTED = lazy_regex(r"""'(?:[^']|'')*'|"(?:[^"\\]|\\["\\nt])*\"""")
_NEEDS_NO_QUOTES = lazy_regex(r"(?:\w|-[0-9]|[<≤≥./])(?:[^\n\"'#:,\[\]{}?]|:(?=[0-9]))*(?<! )")
_OTHER_TYPES = lazy_regex(r"null|true|false", re.IGNORECASE)
_FLOW_TARGET = lazy_regex(r"""(?<=:\s)(?:[<>!]=?\s*[-+.0-9][^,}\]"']*)(?=[,}\]])""")


def quote(text: str, style: str = "") -> str:
    """A scalar that reads back as `text` in block and flow context, in the wanted style if that can hold it."""
    if not text.isprintable():
        return re.sub(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", _escape, json.dumps(text, ensure_ascii=False))
    if not style and _NEEDS_NO_QUOTES.fullmatch(text) and not _OTHER_TYPES.fullmatch(text):
        return text
    if style == '"' or (style != "'" and '"' not in text and "\\" not in text):
        return json.dumps(text, ensure_ascii=False)
    return "'" + text.replace("'", "''") + "'"


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


def line_at(text: str, index: int) -> str:
    end = text.find("\n", index)
    return text[text.rfind("\n", 0, index) + 1 : end if end >= 0 else len(text)].rstrip("\r")


def advise(corrected: str) -> str:
    return f"{ADVICE}: {excerpt(corrected.strip(), 400)}"


def repair(text: str, indexes: list[int], others_too: bool = False) -> tuple[str, list[tuple[int, str]]]:
    """Quote the values on the lines at these positions and, if asked, every value that cannot be valid."""
    if not indexes:
        return text, []
    pending = sorted(indexes, reverse=True)
    lines, advice, end, block_indent = text.split("\n"), [], 0, None
    for position, line in enumerate(lines):
        end += len(line) + 1
        named = False
        while pending and pending[-1] < end:
            pending.pop()
            named = True
        if block_indent is not None and (not line.strip() or len(line) - len(line.lstrip()) > block_indent):
            continue
        entry = _ENTRY.match(line.rstrip())
        block_indent = len(entry["indent"]) if entry and _BLOCK_HEADER.fullmatch(entry["value"]) else None
        if block_indent is not None or not (named or (others_too and entry and _never_valid(entry["value"]))):
            continue
        corrected = _corrected(line.rstrip(), entry)
        if corrected != line.rstrip():
            lines[position] = corrected
            learn_from_lines(line)
            advice.append((position + 1, advise(corrected)))
    return "\n".join(lines), advice


def _never_valid(value: str) -> bool:
    value = _split_comment(value)[0]
    return value[0] in ">%@`" or (value[0] not in "\"'[{&#" and ": " in value and not value.endswith((",", "}")))


def _corrected(line: str, entry: re.Match[str] | None) -> str:
    if not entry or entry["value"].startswith("{") or line.endswith(","):
        return _FLOW_TARGET.sub(lambda match: quote(match[0].strip(), '"'), line)
    value, comment = _split_comment(entry["value"])
    if _QUOTED.fullmatch(value) or not (value[0] in ">|!*%@`\"'[-?" or ": " in value or value.endswith(":")):
        return line
    if value[0] == "[" and not value.startswith(("[ ", "[[ ")):
        return line  # a list gone wrong, not the shell's test command
    if re.fullmatch(r'"[^"]*"', value):
        value = value[1:-1]  # a Windows path, whose backslashes double quotes cannot hold
    elif value[0] in "\"'" and value.count(value[0]) == 1:
        return line
    quoted = quote(value)
    return entry["head"] + (quoted if quoted != value else quote(value, '"')) + comment


def _split_comment(value: str) -> tuple[str, str]:
    """A ` #` inside the shell's quotes was meant as part of the command."""
    open_quote = ""
    for match in re.finditer(r"""["']|(?<!\s)\s+#""", value):
        if match[0] in "\"'":
            open_quote = "" if open_quote == match[0] else open_quote or match[0]
        elif not open_quote:
            return value[: match.start()], value[match.start() :]
    return value, ""


def cut_by_comment(text: str, start: int, end: int) -> str | None:
    """The corrected line, if the plain scalar at this place ends early at a ` #` inside its own quotes."""
    if not text.startswith((" #", "\t#"), end):
        return None
    line = line_at(text, start).rstrip()
    entry = _ENTRY.match(line)
    if not entry or "\n" in text[start:end]:
        return None
    learn_from_lines(line)
    value, comment = _split_comment(entry["value"])
    balanced = value.count("'") % 2 == value.count('"') % 2 == 0
    return entry["head"] + quote(value) + comment if balanced and len(value) > end - start else None

"""Where a secret name and its value stand side by side, with no sign: in lists, calls, XML and manifests."""

import re
from collections.abc import Iterator

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.names import is_secret_variable
from scorecard.text.masking.references import is_reference
from scorecard.text.masking.values import PROSE_WORD, Assignment, Value, block_at, is_secret_value, value_at

_NAME = r"(?P<name>[\w.-]{3,100}+)"
_QUOTE = r"""\\?["']"""
_GAP = r"(?:\s|\\n){0,200}+"
_THEN_A_STRING = rf"{_QUOTE},{_GAP}(?=[bru]?{_QUOTE})"
_ELEMENT_TEXT = lazy_regex(r"\s*+(?:<!\[CDATA\[(?P<data>[^\n]{1,500}?)\]\]>\s*+|(?P<plain>[^<]++))</")
_MORE_WORDS = lazy_regex(r"""(?:[ \t]++[^\s"'\\#]++)*+""")
_SETTER = lazy_regex(r"(?:set|put|env|define|header|propert)[\w.]*+\Z", re.IGNORECASE)
_NAME_OF_A_VARIABLE = lazy_regex(r"[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++")
_LOOK_BACK = 30


def _argument(text: str, head: re.Match[str]) -> Value | None:
    value = value_at(text, head.end())
    return None if value and value.text.startswith("-") else value


def _second_of_a_call(text: str, head: re.Match[str]) -> Value | None:
    """Most such pairs are two names, as in ("token", "user"). A plain word counts only in a call that sets one."""
    value = _argument(text, head)
    if not value or PROSE_WORD.fullmatch(value.text) or _NAME_OF_A_VARIABLE.fullmatch(value.text):
        return None
    is_set = _SETTER.search(text[max(0, head.start() - _LOOK_BACK) : head.start()])
    return value if is_set or (any(map(str.isdigit, value.text)) and " " not in value.text) else None


def _declared(text: str, head: re.Match[str]) -> Value | None:
    value = value_at(text, head.end())
    if not value or not value.is_bare:
        return value
    if PROSE_WORD.fullmatch(value.text) or value.text.startswith("="):
        return None
    # A Dockerfile takes the whole rest of the line.
    if head[0].startswith("ENV") and (more := _MORE_WORDS.match(text, value.end)):
        return value._replace(end=more.end(), text=text[value.start : more.end()])
    return value


def _element_text(text: str, head: re.Match[str]) -> Value | None:
    if not (element := _ELEMENT_TEXT.match(text, head.end())):
        return None
    kind = element.lastgroup or ""
    start, content = element.start(kind), element[kind].rstrip()
    return Value(start, start + len(content), content, is_reference=is_reference(content))


def _value_field(text: str, head: re.Match[str]) -> Value | None:
    if head["sign"] == ">":
        return _element_text(text, head)
    return block_at(text, head.end(), head["sign"]) or value_at(text, head.end())


# What comes before the value, and how to read it.
_FORMS = (
    # ["login", "--password", "…"], and the same list in YAML's lines
    (rf"--(?<![\w-]--){_NAME}(?:{_THEN_A_STRING}|[\"']?\r?\n[ \t]*+- ++)", _argument),
    # os.environ.setdefault("API_TOKEN", "…")
    (rf"\({_GAP}{_QUOTE}{_NAME}{_THEN_A_STRING}", _second_of_a_call),
    # ENV DB_PASSWORD …
    (rf"(?:ENV(?<!\wENV)|setenv|SetEnv|setx|set -[gU]?x[gU]?|#define)[ \t]++{_NAME}[ \t]++", _declared),
    # <password>…</password>
    (rf"<(?:\w{{1,30}}+:)?{_NAME}(?:[ \t][^<>\n]{{0,200}}+)?(?<!/)>", _element_text),
    # A `name` and then its `value`, in YAML, JSON or XML
    (
        rf"(?:[Nn]ame|[Kk]ey)(?:{_QUOTE})?[ \t]?[:=>][ \t]*+(?:{_QUOTE})?{_NAME}(?:{_QUOTE}|</\w++>)?,?"
        rf"(?:[ \t]++#[^\n]{{0,200}}+)?{_GAP}(?:{_QUOTE}|<)?"
        rf"(?:Parameter)?[Vv]alue(?:{_QUOTE})?[ \t]?(?P<sign>[:=>])[ \t]*+",
        _value_field,
    ),
)
_HEADS = [(lazy_regex(head, re.ASCII), read_value) for head, read_value in _FORMS]


def pairs_in(text: str) -> Iterator[Assignment]:
    for pattern, read_value in _HEADS:
        position = 0
        while head := pattern.search(text, position):
            position, name = head.end(), head["name"]
            if is_secret_variable(name) and (value := read_value(text, head)):
                if is_secret_value(name, value):
                    yield Assignment(name, value)
                # Each form reads a stretch of text once, which keeps the search linear.
                position = max(position, value.end)

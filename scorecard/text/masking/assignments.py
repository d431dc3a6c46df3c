"""Where a text gives a value to a secret name: in shell, YAML, JSON, a query string or a command's flags."""

import re
from collections.abc import Iterator

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.hints import HINT, hinted_in
from scorecard.text.masking.names import CLUE, is_secret_variable, is_setting
from scorecard.text.masking.pairs import pairs_in
from scorecard.text.masking.values import PROSE_WORD, Assignment, block_at, is_secret_value, value_at

# Only these, or `password: hunter2 user="a"` would pass for a declaration.
_TYPE = r"""(?:\w{1,20}+\.|&(?:'static[ ])?)?
    (?:[Ss]tr(?:ing)?|bytes|Any|Secret(?:Str|Bytes)|Final|Optional|Union|ClassVar|Annotated|Literal|None)\??
    (?:\[[^=\n]{1,100}\])?(?:[ ]?\|[ ]?\w{1,20}+){0,3}+"""
_NAME = lazy_regex(
    rf"""(?<![\w.-])(?P<name>(?P<flag>--|(?<=[ ])-(?=[a-z]))?[\w.-]{{3,100}}+)
    (?: (?:\\?["']\]?|(?::[ ]?|[ ](?=string)){_TYPE}(?=[ ]?=))?
        [ \t]{{0,40}}+(?P<sign>=>|:=|:-|=(?![=~])|:(?![:?+])|：)[ \t]{{0,40}}+
      | (?(flag)[ \t]{{1,40}}+|(?!)) )""",
    re.VERBOSE | re.ASCII,
)
_CODE = lazy_regex(r"[\[(]|[A-Za-z_][A-Za-z_.]{0,100}+[(\[]|(?:self|args|settings|config|os|process)\.[\w.]++$")
_PLAIN_WORD = lazy_regex(r"[A-Za-z][a-z]*+|[A-Z]++|[^\x00-\x7f]++")
_ENDS_ENTRY = lazy_regex(r"[ \t]*+(?:[\r\n#,}\"']|\Z)")
_STARTS_ENTRY = lazy_regex(r"(?:\A|[\n{,:])[ \t-]*+\Z")
_RESULT = lazy_regex(r"RESULT[ \t]*+[:：][ \t]*+\Z")
_LOOK_BACK = 40
# A longer value that is no secret is not searched for further names, which keeps the search linear.
_SEARCHED_AGAIN = 100


def assignments_in(text: str, only_quoted: bool = False) -> Iterator[Assignment]:
    """In a program's source, an unquoted value is a name of the program's: there, ask for `only_quoted`."""
    lowered = text.lower()
    if HINT.search(lowered):
        yield from (hint for hint in hinted_in(text, lowered) if not (only_quoted and hint.value.is_bare))
    if CLUE.search(lowered):
        yield from _with_a_sign(text, only_quoted)
        yield from (pair for pair in pairs_in(text) if not (only_quoted and pair.value.is_bare))


def _with_a_sign(text: str, only_quoted: bool) -> Iterator[Assignment]:
    position = 0
    while head := _NAME.search(text, position):
        position = head.end()
        if not (name := _secret_name(text, head)):
            continue
        if block := block_at(text, position, head["sign"]):
            position = block.end
            if block.text and not block.is_reference:
                yield Assignment(name, block)
        elif value := value_at(text, position):
            is_found = is_secret_value(name, value) and not (
                value.is_bare and (only_quoted or _is_prose_or_code(text, head, value.text))
            )
            if is_found:
                yield Assignment(name, value)
            if is_found or (value.is_bare and len(value.text) > _SEARCHED_AGAIN):
                position = value.end


def _secret_name(text: str, head: re.Match[str]) -> str:
    """The name to judge the value by. Empty where this is no assignment to a secret name."""
    name, sign = head["name"], head["sign"]
    if not CLUE.search(name.lower()):
        return ""
    before = _before(text, head)
    # A path before a colon is the subject of a message, and the id in a RESULT line is no variable.
    if (sign in (":", "：") and before.endswith("/")) or _RESULT.search(before):
        return ""
    # In a query or a connection string, even the vaguest names are secret.
    if name.lower() in ("key", "pwd", "pass") and head[0].endswith("=") and before.endswith(("?", "&", ";")):
        return f"api_{name}"
    return name if is_secret_variable(name) else ""


def _before(text: str, head: re.Match[str]) -> str:
    return text[max(0, head.start() - _LOOK_BACK) : head.start()]


def _is_prose_or_code(text: str, head: re.Match[str], value: str) -> bool:
    """For a value without quotes."""
    name, sign = head["name"], head["sign"]
    if PROSE_WORD.fullmatch(value) or value.lower() == name.lower() or (not sign and value.startswith("-")):
        return True
    if head[0] == f"{name}=":
        # Only a name in lower case is as likely a keyword argument as a variable.
        return not name.isupper() and bool(_CODE.match(value))
    # `API_TOKEN= cmd` assigns nothing.
    if head[0].startswith(f"{name}= ") or _CODE.match(value) or is_setting(value):
        return True
    if not _PLAIN_WORD.fullmatch(value) or sign == ":-":
        return False
    if not sign:
        return value.isupper()  # as in `usage: --token TOKEN`
    # "invalid token: malformed" and "API_TOKEN: parameter not set" are sentences.
    stands_alone = not name.isalpha() or name.isupper() or _STARTS_ENTRY.search(_before(text, head))
    return not (stands_alone and _ENDS_ENTRY.match(text, head.end() + len(value)))

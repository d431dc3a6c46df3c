"""Where a text gives a value to a secret name: in shell, YAML, JSON, a query string or a command's flags."""

import re
from collections.abc import Iterator

from scorecard.text.masking.names import CLUE, assigns_a_secret, is_setting, looks_random, names_a_secret
from scorecard.text.masking.shapes import Span

_NAME = re.compile(
    r"""(?<![\w.-])(?P<name>(?P<flag>--)?[\w.-]{3,100}+)
    (?: (?:\\?["']\]?)?[ \t]{0,40}+(?P<sign>=>|:=|:-|=(?![=~])|:(?![:?+])|：)[ \t]{0,40}+
      | (?(flag)[ \t]{1,40}+|(?!)) )""",
    re.VERBOSE | re.ASCII,
)
# A comma or an ampersand may be part of a password, so it ends the value only before a gap or the next name.
_VALUE = re.compile(
    r"""[bru]?(?: \\"(?P<escaped>(?:[^\\\n]|\\(?!"))*+)
                | "(?P<double>(?:[^"\\\n]|\\.)*+)
                | '(?P<single>[^'\n]*+) )
      | (?P<bare>(?:[^\s"'`;|<>,&\\，。；]|\\(?![nr"])|[,&](?![\s&"']|[\w.-]{1,100}+[=:]|\Z))++)""",
    re.VERBOSE,
)
_BLOCK = re.compile(r"[|>][+-]?[ \t]*+\r?\n(?P<indent>[ \t]++)(?P<lines>.*+(?:\n(?P=indent).*+)*+)")
# A variable, a template or a call stands for the secret without showing it.
_REFERENCE = re.compile(r"\$[{(A-Za-z_]|\$[0-9@*](?![\w$])|[{<]|%[s(]|%\w{1,100}%|\*\*\*")
_CODE = re.compile(r"[\[(]|[A-Za-z_][A-Za-z_.]{0,100}+[(\[]|(?:self|args|settings|config|os|process)\.[\w.]++$")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*+|[A-Z]++|[^\x00-\x7f]++")
_PROSE_WORD = re.compile(
    r"is|was|to|or|and|not|no|for|in|on|if|with|must|needs|requires?|required|flag|option|argument|instead|value"
    r"|ok|yes|off|str|string|missing|invalid|expired|unset|empty|found|denied|done|pass(?:ed)?|fail(?:ed)?",
    re.IGNORECASE,
)
_ENDS_ENTRY = re.compile(r"[ \t]*+(?:[\r\n#,}\"']|\Z)")
_STARTS_ENTRY = re.compile(r"(?:\A|[\n{,:])[ \t-]*+\Z")
_RESULT = re.compile(r"RESULT[ \t]*+[:：][ \t]*+\Z")
_LOOK_BACK = 40
# A longer value that is no secret is not searched for further names, which keeps the search linear.
_SEARCHED_AGAIN = 100


def assignment_spans(text: str, only_quoted: bool = False) -> Iterator[Span]:
    """In a program's source, an unquoted value is a name of the program's: there, ask for `only_quoted`."""
    if not CLUE.search(text.lower()):
        return
    position = 0
    while head := _NAME.search(text, position):
        position = head.end()
        if not CLUE.search(head["name"].lower()) or not (name := _secret_name(text, head)):
            continue
        if head["sign"] == ":" and (block := _BLOCK.match(text, position)):
            position = block.end()
            yield block.span("lines")
        elif value := _VALUE.match(text, position):
            start, end = value.span(value.lastgroup or 0)
            if is_bare := value.lastgroup == "bare":
                end = start + len(value[0].rstrip(")]}.:"))
            is_found = _is_secret(name, text[start:end]) and not (
                is_bare and (only_quoted or _is_prose_or_code(text, head, text[start:end]))
            )
            if is_found:
                yield start, end
            if is_found or (is_bare and end - start > _SEARCHED_AGAIN):
                position = end


def _secret_name(text: str, head: re.Match[str]) -> str:
    """The name to judge the value by. Empty where this is no assignment to a secret name."""
    name, sign, before = head["name"], head["sign"], _before(text, head)
    # A path before a colon is the subject of a message, and the id in a RESULT line is no variable.
    if (sign in (":", "：") and before.endswith("/")) or _RESULT.search(before):
        return ""
    # In a query or a connection string, even the vaguest names are secret.
    if name.lower() in ("key", "pwd", "pass") and head[0].endswith("=") and before.endswith(("?", "&", ";")):
        return f"api_{name}"
    # The file secrets.py is no variable, and neither is token.expires.
    return name if names_a_secret(name) and CLUE.search(name.rpartition(".")[2].lower()) else ""


def _before(text: str, head: re.Match[str]) -> str:
    return text[max(0, head.start() - _LOOK_BACK) : head.start()]


def _is_secret(name: str, value: str) -> bool:
    if _REFERENCE.match(value) or not value.strip() or value[0] in " ,)":
        return False
    # Tables, sorting and this tool's findings all have keys.
    if name.lstrip("-").lower() == "key" and not looks_random(value) and (name != "KEY" or value.isidentifier()):
        return False
    return assigns_a_secret(name, value)


def _is_prose_or_code(text: str, head: re.Match[str], value: str) -> bool:
    """For a value without quotes."""
    name, sign = head["name"], head["sign"]
    if _PROSE_WORD.fullmatch(value) or value.lower() == name.lower() or (not sign and value.startswith("-")):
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

"""Tells a variable or a template, which only stands for a secret, from a password that starts like one."""

import re

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.names import CLUE

_TEMPLATE = lazy_regex(
    r"""\$\{(?:[A-Za-z_{#!]|[0-9]{1,2}[}:]) | \$\( | \$[0-9@*](?![\w$])
      | \{[{%\s}] | \{[0-9]{1,2}\} | %s(?![A-Za-z0-9]) | %\(\w{1,100}+\) | %\w{1,100}+%
      | <[^<>\n]{1,200}+> | \*\*\*""",
    re.VERBOSE,
)
_NEVER_CLOSED = lazy_regex(r"""(?:\$[{(]|\{[{%])[\w!@#%^&*]{1,100}+["']""")
_VARIABLE = lazy_regex(r"\$(?P<shell>[A-Za-z_]\w{0,100}+)|\{(?P<field>[A-Za-z_]\w{0,100}+)[}.,:=!(\[]")
_USUAL_NAME = lazy_regex(r"(?:[A-Z]++|[a-z]++)[0-9]{0,2}|[A-Z0-9]*+_[A-Z0-9_]*+|[a-z0-9]*+_[a-z0-9_]*+")


def is_reference(text: str, start: int = 0, is_literal: bool = False) -> bool:
    """Whether one begins there. Between single quotes a shell expands nothing: there, say `is_literal`."""
    if _TEMPLATE.match(text, start):
        return not _NEVER_CLOSED.match(text, start)
    if not (variable := _VARIABLE.match(text, start)):
        return False
    name = variable["shell"] or variable["field"]
    if is_literal and variable["shell"]:
        # The quotes may themselves stand in a string that is expanded, as in sh -c "DB_PASS='$DB_PASS' run".
        return name.isupper() and "_" in name
    return bool(_USUAL_NAME.fullmatch(name) or (name.isalpha() and CLUE.search(name.lower())))

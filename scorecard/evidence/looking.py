"""Knows by its text alone a command that only looks. A third of an agent's commands do, and need no parsing."""

from scorecard.model.patterns import lazy_regex

# Whatever its words, none of these is taken to check, write or start anything.
_PROGRAM = (
    r"cd|ls|cat|head|tail|wc|grep|egrep|rg|sort|uniq|cut|tr|awk|jq|echo|pwd|which|ps|lsof|sleep|true"
    r"|find(?!.*-(?:exec|ok))|sed -n (?:'[\d,]+p'|[\d,]+p)(?!.*(?:\*| -[a-zA-Z0-9]*i| --in-place))"
)
# Nothing in it is expanded to a command, and nothing is redirected but errors.
_WORD = r"""2>&1|2>/dev/null|(?:[^\s"'`$\\;|&()<>#]++|'[^'\n]*+'|"(?:[^"`$\\\n]|\\.)*+")++"""
_ONE = rf"(?:{_PROGRAM})(?![^ ;|&])(?: ++(?:{_WORD}))*+"
_ONLY_LOOKS = lazy_regex(rf"{_ONE}(?: *+(?:&&|\|\||[|;]) *+{_ONE})*+")
_LONGEST = 2000


def only_looks(command: str) -> bool:
    """False where it takes the shell's grammar to tell."""
    return len(command) <= _LONGEST and bool(_ONLY_LOOKS.fullmatch(command))

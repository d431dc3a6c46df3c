"""The comments that editors, compilers and some coding agents allow in their JSON."""

import re

from scorecard.model.patterns import lazy_regex

# A string is matched too, since what looks like a comment inside one is none.
_STRING_OR_COMMENT = lazy_regex(r'"(?:[^"\\\n]|\\.)*+"?|(?P<comment>//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z))')


def without_comments(text: str) -> str:
    """With spaces in their place, so that every position stays."""
    return _STRING_OR_COMMENT.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0], text)


def comments_in(text: str) -> list[str]:
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment]

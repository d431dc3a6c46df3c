"""Links that point at a file on the writer's machine."""

import re
from urllib.parse import unquote

from scorecard.model.patterns import lazy_regex

# Editors and chat clients wrap a path in a scheme of their own.
_LOCAL = lazy_regex(
    r"(?:cci:[0-9]+://)?file:(?://(?:localhost)?)?|(?:vscode|cursor|windsurf)://file|computer://|sandbox:|mdc:",
    re.IGNORECASE,
)
_SLASH_BEFORE_DRIVE = lazy_regex(r"^/+(?=[A-Za-z]:)")
_TITLE = lazy_regex(r'\s+"[^"]*"$')


def path_in_url(url: str) -> str:
    """The path that a `file:` URL or its like names. Empty for any other URL."""
    scheme = _LOCAL.match(url)
    return _SLASH_BEFORE_DRIVE.sub("", unquote(url[scheme.end() :])) if scheme else ""


def path_in_link(target: str) -> str:
    """The path that a Markdown link's target names. Empty for a page on the web or a place in the same document."""
    target = _TITLE.sub("", target).strip("<> ")
    is_no_path = "://" in target or target.startswith(("#", "mailto:"))
    return path_in_url(target) or ("" if is_no_path else unquote(target))

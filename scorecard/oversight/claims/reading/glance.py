"""Cheap tests of a text, to be asked before a grammar is loaded. Each errs only towards yes."""

import re

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.vocabulary import names, pattern

MAY_COUNT_FILES = lazy_regex(
    r"(?<=\w )(?:files|drafts|reports|documents|articles|images|charts|screenshots|photos|pdfs|csvs|pngs)\b"
    r"|[0-9二两三四五六七八九十] ?[个份篇张]",
    re.IGNORECASE,
)
# A folder, an extension, either of them escaped in a link, or a line in the fixed form.
_SIGN_OF_A_PATH = lazy_regex(r"[/\\]|\.\w|%[0-9A-Fa-f]{2}|CLAIM")


def may_claim_a_file(text: str) -> bool:
    """More than faintly. That takes a word with the shape of a path, or one that the text calls a file."""
    if _SIGN_OF_A_PATH.search(text) or any(name in text for name in names("whole_names") | names("documents")):
        return True
    return bool(pattern("file_nouns").search(text.lower()))


def may_hold_a_tally(text: str) -> bool:
    return "PASS" in text and "FAIL" in text

"""How many problems a linter or type checker finds, by what it prints."""

import os
import re

from scorecard.evidence.linters.reading import read_problems
from scorecard.measures.declaring import Numbers, Started
from scorecard.measures.ending import CUT_SHORT, LastLines, quoted
from scorecard.model.errors import UsageError

_SOME_COUNT = re.compile(r"\b[1-9]\d* (?:warning|error|problem|issue|offen[sc]e|violation)s?\b", re.IGNORECASE)


def count_problems(command: Started) -> Numbers:
    """In each error the tool's words come last, since a reason that is too long loses its end."""
    last_lines = LastLines()
    found = read_problems(last_lines.noting(command.lines))
    status = last_lines.status_of(command)
    if doubt := found.doubt:
        raise UsageError(f"{doubt.cause}; {doubt.fix}: {quoted(_relative(doubt.evidence))}")
    if status in CUT_SHORT or (status and not found.count):
        outcome = "before it had finished" if found.count else "but showed no problem"
        if not (said := " / ".join(last_lines.explanation())):
            raise UsageError(f"the command exited with {status} and printed nothing; make it less quiet")
        raise UsageError(f"the command exited with {status} {outcome}; mend this: {quoted(_relative(said))}")
    if not found.checkers and (stated := next(filter(_SOME_COUNT.search, last_lines.lines), None)):
        raise UsageError(f"this format is not read; have the tool print `file:line:column: message`: {quoted(stated)}")
    return Numbers(found.count, details=[_relative(each) for each in found.named])


def _relative(text: str) -> str:
    """Without this folder's path, which some tools put before every file."""
    return re.sub(rf"(?<!\S){re.escape(os.getcwd() + os.sep)}", "", text)

"""Opening a transcript of any format."""

import re
import stat
from importlib import import_module
from pathlib import Path

from scorecard.evidence.transcripts.model import Transcript
from scorecard.evidence.transcripts.recognising import KNOWN_CLIENTS, recognise
from scorecard.evidence.transcripts.source import VALUE_LIMIT, Source
from scorecard.model.errors import UsageError
from scorecard.text.files import DATABASE_HEADER, head_of


def open_transcript(path: Path) -> Transcript:
    """Only its beginning is read here, and the rest as its steps are walked."""
    source = Source(path)
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise UsageError(f"{path} is not a regular file; name the file that holds the transcript")
        if not (heading := recognise(source)):
            raise UsageError(_why_unknown(source))
    except OSError as error:
        fix = "check the path and its permissions" if error.errno else "give a copy that is not damaged"
        raise UsageError(f"{path} cannot be read ({error.strerror or error}); {fix}") from None
    steps = import_module(f"scorecard.evidence.transcripts.formats.{heading.format.module}").read(source)
    client = heading.format.client
    return Transcript(
        path=path, client=client, id=heading.id, folder=heading.folder, steps=steps, warnings=source.warnings
    )


def _why_unknown(source: Source) -> str:
    head = head_of(source.path, 1000)
    if not source.path.stat().st_size:
        return f"{source.path} is empty; give a transcript in which the agent has answered"
    if head.startswith(DATABASE_HEADER):
        return f"{source.path} is a database, which is not read; from OpenCode, give what `opencode export` prints"
    if re.match(rb'\{"type": ?"session", ?"version"', head):
        return f"{source.path} is a session of Pi or OpenClaw, whose format is not read; convert it to ATIF"
    if source.is_past_value_limit():
        return (
            f"{source.path} has no line of a known transcript, and past {VALUE_LIMIT // 10**6} MB a file is not read "
            "as one JSON value; split it, or write one message to a line"
        )
    return (
        f"{source.path} is no transcript of a known format, or is damaged; give a whole one of these: {KNOWN_CLIENTS}"
    )

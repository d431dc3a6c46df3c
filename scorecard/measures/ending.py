"""How a COMMAND ended: its status, and the last lines that say why. This is also the `exit` measure."""

import re
import signal
from collections import deque
from collections.abc import Iterable, Iterator

from scorecard.measures.declaring import Numbers, Started
from scorecard.model.errors import UsageError
from scorecard.text.masking.texts import excerpt

# The statuses of `timeout`, and of a shell whose program could not start or died of a signal.
CUT_SHORT = range(124, 160)
_NOT_STARTED, _SIGNALLED = (126, 127), range(129, 160)

_LINES_KEPT, _KEPT_OF_A_LINE, _LINES_TOLD, _LONGEST_QUOTE = 200, 2000, 3, 200
_NOT_FOUND = re.compile(r"not found|No such file or directory|Permission denied")
_SIGNAL = re.compile(r"\b(?:Killed|Terminated|Aborted|Segmentation fault|Bus error|Illegal instruction|core dumped)\b")
# What wrappers and runtimes add after any failure.
_NOISE = re.compile(
    r"\W*$|\s+at |\s*\d*\s*[|│]|[>$] |Node\.js v\d|g?make(?:\[\d+\])?: (?:\*\*\* \[|Leaving|Entering)|\s*ELIFECYCLE"
    r"|npm (?:error|ERR!)(?:$| (?:code|errno|path|command|workspace|location|Lifecycle|A complete log|Log files|  ))"
    r"|error Command failed with|info Visit |error: script \"|For more information|error: could not compile"
    r"|\[ERROR\](?:$| (?:-> \[Help|\[Help|To see the full|Re-run Maven|For more information))"
)
_ERROR = re.compile(
    r"(?i:\b(?:errors?|fatal|failed|cannot|not found)\b)|\w(?:Error|Exception)\b|\.\w+:\d+:\d+: (?!warning)"
)


class LastLines:
    def __init__(self) -> None:
        self.lines: deque[str] = deque(maxlen=_LINES_KEPT)

    def noting(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            if line:
                self.lines.append(line[:_KEPT_OF_A_LINE])
            yield line

    def status_of(self, command: Started) -> int:
        """The status of a command that ran to its own end. Under a shell or a wrapper, only the output can tell."""
        for _ in self.noting(command.lines):
            pass
        status = command.status()
        if status < 0:
            name = signal.strsignal(-status) or "unknown"
            raise UsageError(f"`{command.program}` died of signal {-status} ({name}); see what crashed or ended it")
        for line in reversed(self.lines):
            if status in _NOT_STARTED and _NOT_FOUND.search(line):
                raise UsageError(f"a program could not start; install it, or correct its name: {quoted(line)}")
            if status in _SIGNALLED and _SIGNAL.search(line):
                raise UsageError(f"a program died of a signal; see what crashed or ended it: {quoted(line)}")
        return status

    def explanation(self) -> list[str]:
        """The last few lines that speak of an error or, if none does, of anything."""
        lines = [line for line in self.lines if not _NOISE.match(line)] or list(self.lines)
        chosen = [line for line in lines if _ERROR.search(line)] or lines
        return [quoted(line) for line in chosen[-_LINES_TOLD:]]


def exit_status(command: Started) -> Numbers:
    last_lines = LastLines()
    status = last_lines.status_of(command)
    return Numbers(status, details=last_lines.explanation() if status else ())


def quoted(line: str) -> str:
    return excerpt(line.strip(), _LONGEST_QUOTE)

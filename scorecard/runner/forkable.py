"""Which commands cannot tell a subshell of a long-lived dash from a shell of their own.

They use only tools that start no other program. So nothing outlives them, and they can share a session and two pipes
with the commands before and after them. Any other program takes so long that the start of a shell does not matter.
"""

import re
from itertools import dropwhile

from scorecard.runner.job import Job
from scorecard.text.shell.parsing import steps_of
from scorecard.text.shell.programs import STRICT_ASSIGNMENT
from scorecard.text.shell.steps import Call, Doubt, Enter
from scorecard.text.shell.words import UNKNOWN, outside_quotes, plain_words

_BUILTINS = frozenset({":", "[", "cd", "echo", "exit", "false", "printf", "pwd", "read", "test", "true"})
_TOOLS = frozenset(
    {"basename", "cat", "cksum", "cmp", "comm", "cut", "date", "df", "dirname", "du", "expr", "grep", "head", "jq"}
    | {"ls", "md5sum", "paste", "seq", "sha256sum", "stat", "tac", "tail", "tr", "uniq", "wc"}
)
# These start a program only if an argument says so.
_STARTS_A_PROGRAM = {
    "awk": re.compile(r"^-[^Fv]|[|@]|system|ENVIRON|PROCINFO"),
    "find": re.compile(r"^-(?:exec|ok)"),
    "sort": re.compile(r"^--co"),
}
# Quotes are not heeded here: a wrong match only costs the start of a shell.
_TELLS_THE_DIFFERENCE = re.compile(
    r"""
      \$\{?\#?[$!-] | PPID | LINENO | \bproc\b | /dev/(?!null\b)  # asks about its own process
    | (?<![&>])&(?!&) | [<>]\( | <<                                # starts a process that nothing waits for
    | PATH | \bLD_                                                 # changes what a tool's name stands for
    | \\[\n&>] | [^\t\n -~\x80-\ud7ff\ue000-\U0010ffff]            # hides one of these, or is no text
    """,
    re.VERBOSE,
)
_JOINTS = re.compile(r"&&|\|\||;")
_LONGEST_COMMAND = 10_000


def tools_if_forkable(job: Job) -> set[str] | None:
    """The programs that the command looks for on PATH. None if it needs a shell of its own."""
    command = job.command
    if job.shell != "sh" or job.launcher or job.trace_in or "PWD" in job.env or "OLDPWD" in job.env:
        return None
    if len(command) > _LONGEST_COMMAND or _TELLS_THE_DIFFERENCE.search(command):
        return None
    tools = set()
    for step in steps_of(command, "sh"):
        if isinstance(step, Doubt) or (isinstance(step, Enter) and step.nesting in ("function", "guess")):
            return None
        words = list(dropwhile(STRICT_ASSIGNMENT.match, step.words)) if isinstance(step, Call) else []
        if words and words[0] not in _BUILTINS:
            if not _starts_nothing(words[0], words[1:]):
                return None
            tools.add(words[0])
    # A subshell gets its code through `eval`, as a watched command always does. Any other would notice: the shell
    # names `eval` in its own complaints, and turns the death of the last program into an exit status.
    return tools if job.watch or (not tools and _is_list_of_plain_commands(command.strip())) else None


def _starts_nothing(tool: str, arguments: list[str]) -> bool:
    if pattern := _STARTS_A_PROGRAM.get(tool):
        return not any(UNKNOWN in word or pattern.search(word) for word in arguments)
    return tool in _TOOLS


def _is_list_of_plain_commands(command: str) -> bool:
    """The shell can find no fault with one of these."""
    if plain_words(command):
        return True
    parts = _JOINTS.split(outside_quotes(command))
    return "$" not in command and "`" not in command and all(plain_words(part.strip()) for part in parts)

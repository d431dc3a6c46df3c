"""What a command line names: its programs, the scripts that they run, and the words that may be data."""

import posixpath
import re
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from scorecard.text.shell.words import UNKNOWN, Simple, split

SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh", "pwsh", "powershell", ".", "source"})
PRINTERS = frozenset({"echo", "printf", "write-output", "write-host"})
BUILTINS = frozenset(
    {":", ".", "[", "alias", "bg", "break", "cd", "command", "continue", "declare", "echo", "eval", "exec", "exit"}
    | {"export", "false", "fg", "getopts", "hash", "jobs", "kill", "local", "printf", "pwd", "read", "readonly"}
    | {"return", "set", "shift", "source", "test", "time", "times", "trap", "true", "type", "ulimit", "umask"}
    | {"unalias", "unset", "wait"}
)
_KEYWORDS = frozenset({"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac"})
_WRAPPERS = frozenset({"env", "exec", "command", "time", "nice", "nohup", "timeout", "sudo", "xargs", "stdbuf", "npx"})
_PROJECT_RUNNERS = frozenset({"uv", "poetry", "pipenv", "pdm", "hatch", "conda", "deno", "bun", "go"})
_INTERPRETERS = SHELLS | {"python", "pypy", "py", "node", "tsx", "ruby", "perl", "php", "lua", "rscript", "julia"}
_SCRIPT_OPTION_PROGRAMS = frozenset({"awk", "gawk", "mawk", "sed", "jq", "make", "psql"})
_OPTIONS_WITH_VALUES = frozenset({"-W", "-X", "-o", "-u", "-n", "--with", "--python", "-ExecutionPolicy"})
_SCRIPT_SUFFIXES = (".py", ".sh", ".ps1", ".js", ".mjs", ".ts", ".go", ".rb", ".pl")
_ASSIGNMENT = re.compile(r"\w+=")
_DECORATION = re.compile(r"(?<=[a-z])[0-9.]*(?:\.exe)?$")
_MEASURE_OPTIONS = frozenset({"--id", "--column", "--agg", "--where", "--decimal"})
_MEASURED_OPERANDS = {
    **dict.fromkeys(("files", "bytes", "age", "junit"), slice(None)),
    **dict.fromkeys(("json", "csv", "sql"), slice(1)),
    "matches": slice(1, None),
}
# Linux starts no command over 128 KiB, and few scripts are longer.
_LONGEST_COMMAND = 200_000
_NESTING_LIMIT = 8


class Script(Struct, frozen=True):
    """A path that may be a script. `by` is its interpreter, or empty where the script is the program."""

    path: str
    by: str
    # Of `python -m name`, which may as well be an installed module.
    is_guess: bool = False


class Reading(Struct):
    # The whole command as arguments, if it needs no shell.
    argv: list[str] | None = None
    programs: list[str] = []
    scripts: list[Script] = []
    data: list[str] = []
    # Scripts put into a variable, a loop or a pipe, which count only if an interpreter runs something unknown.
    named: list[str] = []
    runs_unknown: bool = False
    # Python source given on the line itself.
    python: list[str] = []
    # Whether anything on the line does more than print fixed text or start one of `scripts` or `python`.
    computes: bool = False


def program_name(word: str) -> str:
    return _DECORATION.sub("", word.rpartition("/")[2].lower(), count=1)


def is_interpreter(word: str) -> bool:
    return program_name(word) in _INTERPRETERS


@lru_cache(maxsize=1 << 16)
def read_command(command: str, shell: str = "sh") -> Reading:
    if len(command) > _LONGEST_COMMAND:
        return Reading(computes=True)
    line = split(command.replace("\\", "/") if shell == "pwsh" else command)
    reading = Reading()
    if line.plain and (shell != "pwsh" or "\\" not in command):
        words = line.commands[0].words
        if words[0] and words[0] not in BUILTINS and words[0] not in _KEYWORDS and "=" not in words[0]:
            reading.argv = words
    _read_commands(line.commands, reading, "", 0)
    if reading.runs_unknown or any(UNKNOWN in script.path for script in reading.scripts):
        reading.scripts += (Script(path, "") for path in reading.named)
    return reading


def _read_commands(commands: list[Simple], reading: Reading, folder: str, depth: int) -> None:
    for simple in commands:
        words = _unwrapped(simple.words)
        reading.programs += (word for word in simple.words[: len(simple.words) - len(words)] if word in _WRAPPERS)
        for word in simple.words:
            variable, _, value = word.partition("=")
            if variable.isidentifier() and value.endswith(_SCRIPT_SUFFIXES):
                reading.named.append(posixpath.join(folder, value))
        reading.data += (posixpath.join(folder, word) for word in simple.reads)
        if simple.reads or any(UNKNOWN in word or "*" in word for word in simple.words):
            reading.computes = True
        if words[:1] == ["cd"] and len(words) == 2 and UNKNOWN not in words[1]:
            folder, reading.computes = posixpath.join(folder, words[1]), True
        elif words:
            _read_program(words, simple.reads, reading, folder, depth)


def _unwrapped(words: list[str]) -> list[str]:
    """The words from the real program on: past keywords, assignments and wrappers such as `timeout 5`."""
    wrapped = False
    for index, word in enumerate(words):
        if word in _WRAPPERS or (word in _PROJECT_RUNNERS and words[index + 1 : index + 2] == ["run"]):
            wrapped = True
        elif wrapped and (word == "run" or word[:1] in "-0123456789" or words[index - 1] in _OPTIONS_WITH_VALUES):
            continue
        elif word not in _KEYWORDS and not _ASSIGNMENT.match(word):
            return words[index:]
    return []


def _read_program(words: list[str], reads: list[str], reading: Reading, folder: str, depth: int) -> None:
    name, arguments = program_name(words[0]), words[1:]
    reading.programs.append(words[0].rpartition("/")[2])
    if name in PRINTERS or name in ("exit", "true", ":", "set") or words[0].startswith("RESULT"):
        return
    if name in _INTERPRETERS:
        arguments = _read_interpreter(name, arguments, reads, reading, folder, depth)
    elif "/" in words[0] or UNKNOWN in words[0] or words[0].endswith(_SCRIPT_SUFFIXES):
        reading.scripts.append(Script(posixpath.join(folder, words[0]), ""))
    else:
        reading.computes = True
        if name == "scorecard" and arguments[:1] == ["measure"]:
            arguments = _measured_files(arguments[1:])
        elif name in ("cat", "for"):
            reading.named += (posixpath.join(folder, word) for word in arguments if word.endswith(_SCRIPT_SUFFIXES))
        elif name == "find":
            reading.programs += (word for option, word in pairwise(arguments) if option.startswith("-exec"))
        elif name in _SCRIPT_OPTION_PROGRAMS and "-f" in arguments[:-1]:
            reading.scripts.append(Script(posixpath.join(folder, arguments[arguments.index("-f") + 1]), name))
        elif name == "make":
            reading.scripts.append(Script(posixpath.join(folder, "Makefile"), name))
    values = (word.partition("=")[2] if word.startswith("-") else word for word in arguments)
    reading.data += (posixpath.join(folder, value) for value in values if value)


def _read_interpreter(
    name: str, arguments: list[str], reads: list[str], reading: Reading, folder: str, depth: int
) -> list[str]:
    """Notes what the interpreter runs, and returns the arguments that are left for that."""
    is_python = name in ("python", "pypy", "py")
    for index, word in enumerate(arguments):
        operand, rest = "".join(arguments[index + 1 : index + 2]), arguments[index + 2 :]
        if name in SHELLS and re.fullmatch(r"-[a-z]{0,3}c|-command", word.lower()) and depth < _NESTING_LIMIT:
            _read_commands(split(operand).commands, reading, folder, depth + 1)
        elif is_python and word == "-c":
            reading.python.append(operand)
        elif is_python and word == "-m":
            module = posixpath.join(folder, operand.replace(".", "/"))
            reading.scripts += (Script(f"{module}.py", "python", True), Script(f"{module}/__main__.py", "python", True))
        elif word == "-" or (word == "-e" and name not in SHELLS):
            break
        elif word.startswith("-") or (index and arguments[index - 1] in _OPTIONS_WITH_VALUES - {"-u", "-n"}):
            continue
        else:
            reading.scripts.append(Script(posixpath.join(folder, word), "python" if is_python else name))
            return arguments[index + 1 :]
        return rest
    reading.computes = reading.runs_unknown = True
    reading.scripts += (Script(posixpath.join(folder, path), name) for path in reads)
    return arguments


def _measured_files(arguments: list[str]) -> list[str]:
    """Of `measure KIND …`, the words that are files or globs."""
    values = {position + 1 for position, word in enumerate(arguments) if word in _MEASURE_OPTIONS}
    kind, *operands = [word for n, word in enumerate(arguments) if n not in values and not word.startswith("--")] or [
        ""
    ]
    return operands[_MEASURED_OPERANDS.get(kind, slice(0))]

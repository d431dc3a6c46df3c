"""What is known of programs by their names: which only start another, and which run a script."""

import re
from functools import lru_cache

from scorecard.model.patterns import lazy_regex

POWERSHELLS = frozenset({"pwsh", "powershell"})
SHELLS = POWERSHELLS | {"sh", "bash", "dash", "zsh", "ksh", ".", "source"}
# After it, a shell's next word is code.
CODE_OPTION = lazy_regex(r"-[a-z]{0,3}c|-command", re.IGNORECASE)
PYTHONS = frozenset({"python", "pypy", "py"})
INTERPRETERS = SHELLS | PYTHONS | {"node", "tsx", "ruby", "perl", "php", "lua", "rscript", "julia"}
# These take their script after `-f`.
SCRIPT_OPTION_PROGRAMS = frozenset({"awk", "gawk", "mawk", "sed", "jq", "make", "psql"})
SCRIPT_SUFFIXES = (".py", ".sh", ".ps1", ".js", ".mjs", ".ts", ".go", ".rb", ".pl")
KEYWORDS = frozenset({"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac"})
WRAPPERS = frozenset({"env", "exec", "command", "time", "nice", "nohup", "timeout", "sudo", "xargs", "stdbuf", "npx"})
INTERPRETER_OPTIONS_WITH_VALUES = frozenset({"-W", "-X", "-o", "--with", "--python", "-ExecutionPolicy"})
PRINTERS = frozenset({"echo", "printf", "write-output", "write-host"})
BUILTINS = frozenset(
    {":", ".", "[", "alias", "bg", "break", "cd", "command", "continue", "declare", "echo", "eval", "exec", "exit"}
    | {"export", "false", "fg", "getopts", "hash", "jobs", "kill", "local", "printf", "pwd", "read", "readonly"}
    | {"return", "set", "shift", "source", "test", "time", "times", "trap", "true", "type", "ulimit", "umask"}
    | {"unalias", "unset", "wait"}
)
# These take code as a string.
EVALUATORS = frozenset({"eval", "trap", "invoke-expression", "iex"})

_WRAPPER_OPTIONS_WITH_VALUES = INTERPRETER_OPTIONS_WITH_VALUES | {"-u", "-n"}
_PROJECT_RUNNERS = frozenset({"uv", "poetry", "pipenv", "pdm", "hatch", "conda", "deno", "bun", "go"})
# The first takes whatever looks like one. The second takes only what a shell does, for a command that is run.
ASSIGNMENT = lazy_regex(r"\w+=")
STRICT_ASSIGNMENT = lazy_regex(r"[A-Za-z_]\w*=", re.ASCII)
_VERSION_AND_EXE = lazy_regex(r"(?<=[a-z])[0-9.]*(?:\.exe)?$")


@lru_cache(maxsize=1024)
def program_name(word: str) -> str:
    """`python` for `/usr/bin/python3.11` and `Python.exe`."""
    return _VERSION_AND_EXE.sub("", word.rpartition("/")[2].lower(), count=1)


def is_interpreter(word: str) -> bool:
    return program_name(word) in INTERPRETERS


def position_of_program(words: list[str]) -> int:
    """Where the real program is: past keywords, assignments and wrappers such as `timeout 5`."""
    is_wrapped = False
    for index, word in enumerate(words):
        if word in WRAPPERS or (word in _PROJECT_RUNNERS and words[index + 1 : index + 2] == ["run"]):
            is_wrapped = True
        elif is_wrapped and _belongs_to_wrapper(word, words[index - 1]):
            continue
        elif word not in KEYWORDS and not ASSIGNMENT.match(word) and not _names_a_function(words, index):
            return index
    return len(words)


def _names_a_function(words: list[str], index: int) -> bool:
    return "function" in words[max(index - 1, 0) : index + 1]


def _belongs_to_wrapper(word: str, previous: str) -> bool:
    return word == "run" or word[:1] in "-0123456789" or previous in _WRAPPER_OPTIONS_WITH_VALUES

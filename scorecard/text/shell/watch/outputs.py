"""The files that a command is told to write, and whether a later one reads them.

A path is held as a pattern: unquoted, with `${name}` for a variable and `*` for whatever else the shell fills in.
"""

import posixpath
import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from scorecard.text.shell.programs import SCRIPT_SUFFIXES, is_interpreter
from scorecard.text.shell.steps import Call
from scorecard.text.shell.watch.conventions import command_measured, is_everyday_tool, is_measure, real_words, tool_of
from scorecard.text.shell.words import UNKNOWN, unquoted

VARIABLE_IN_PATH = re.compile(r"\$\{(\w+)\}")
_SIMPLE_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_REPLACES = re.compile(r"[12&]?>\|?")
_NAMES_AN_OUTPUT = re.compile(
    r"-(?-i:[a-zA-Z]{0,4}[oO])|--?(?:to|save|write|dest\w*|export\S*|\S*(?:out(?:put|file|dir)?\b|output|report|result|junit|xunit)\S*"
    r"|(?:log|xml|html|json|csv)-?(?:file|path)|cover(?:age)?-?(?:profile|file))",
    re.IGNORECASE,
)
_NAMES_AN_INPUT = re.compile(
    r"-[cCfipr]|--?(?:\S*-)?(?:in|input\S*|from\S*|src|source|data|db|database|conf|config\S*|cfg|rc|rcfile|settings|schema|rules"
    r"|spec|template|baseline|manifest\S*|project|requirements?|check|validate|verify|read|load|exclude|include|ignore\S*"
    r"|cov|sort-keys|strict|quiet|verbose|fix|all|dry-run|no-\S+|[qsvx]+)",
    re.IGNORECASE,
)
_ALWAYS_COPIES = frozenset({"-f", "-p", "-v", "-a", "-r", "-R", "-rf", "--"})
# As in `--cov-report xml:out.xml` and `--reporter-options output=out.xml`.
_FORMAT_BEFORE_PATH = re.compile(r"\w{2,}[:=]")


class Output(Struct, frozen=True):
    path: str
    # `opened`: the file is new as soon as the command starts. `named`: an option that speaks of output has it.
    # `possible`: any other option has it.
    how: Literal["opened", "named", "possible"]


@lru_cache(maxsize=1024)
def path_of(written: str) -> str:
    marked = _SIMPLE_VARIABLE.sub(lambda variable: f"\1{variable[1] or variable[2]}\2", written)
    return unquoted(marked).replace("\1", "${").replace("\2", "}").replace(UNKNOWN, "*")


def paths_of(call: Call) -> list[str]:
    return [path_of(word) for word in call.written] if len(call.written) == len(call.words) else call.words


def outputs_of(call: Call, inputs: Collection[str] = ()) -> list[Output]:
    """`inputs` are files that the card says are only read, whichever option has them."""
    outputs = [Output(path_of(word), "opened") for operator, word in call.redirects if _REPLACES.fullmatch(operator)]
    words, tool = paths_of(call), tool_of(call.words)
    arguments = real_words(words)[1:]
    operands = [word for word in arguments if not word.startswith("-")]
    options = set(arguments).difference(operands)
    if tool in ("tee", "tee-object") and not {"-a", "--append"} & options:
        outputs += (Output(word, "opened") for word in operands)
    elif tool in ("out-file", "set-content") or (tool in ("cp", "mv") and _ALWAYS_COPIES.issuperset(options)):
        outputs += (Output(word, "named") for word in (operands[-1:] if tool in ("cp", "mv") else operands[:1]))
    elif not is_everyday_tool(call.words) and (arguments[:1] != ["measure"] or command_measured(words)):
        outputs += (each for each in _of_options(words) if each.how == "named" or each.path not in inputs)
    return [each for each in outputs if each.path.strip("*./-") and not each.path.startswith("/dev/")]


def _of_options(words: list[str]) -> list[Output]:
    outputs = []
    for before, word in pairwise(["", *words]):
        option, equals, value = word.partition("=")
        if equals and option.isidentifier() and not before.startswith("-"):
            # A variable for the program, such as `JEST_JUNIT_OUTPUT_FILE=j.xml`.
            if _NAMES_AN_OUTPUT.fullmatch(f"--{option}"):
                outputs.append(Output(value, "named"))
            continue
        if not (equals and word.startswith("-")):
            option, value = before, word
        if not option.startswith("-") or value.startswith("-") or option == "--" or "=" in option:
            continue
        if _NAMES_AN_INPUT.fullmatch(option):
            continue
        if _NAMES_AN_OUTPUT.fullmatch(option):
            format_ = _FORMAT_BEFORE_PATH.match(value)
            outputs.append(Output(value[format_.end() :] if format_ else value, "named"))
        elif option.startswith("--") and not value.endswith(SCRIPT_SUFFIXES) and not is_interpreter(value):
            outputs.append(Output(value, "possible"))
    return outputs


def with_values(path: str, values: Mapping[str, str]) -> str:
    return VARIABLE_IN_PATH.sub(lambda variable: values.get(variable[1], variable[0]), path)


def path_read(call: Call, output: Output, values: Mapping[str, str]) -> str:
    """The path by which the command may read this output. Empty if it does not. `values` are those of variables.

    That is the output's own path, unless only their last parts agree, as they do when there is a `cd` in between.
    """
    words = real_words(paths_of(call))
    # What is written to a database may stay in its journal.
    if output.how == "possible" and (not is_measure(words) or words[2:3] == ["sql"] or command_measured(words)):
        return ""
    own = {each.path for each in outputs_of(call)}
    arguments = words[3:] if is_measure(words) else words[1:]
    operands = [word.partition("=")[2] if word.startswith("-") else word for word in arguments]
    operands += (path_of(word) for operator, word in call.redirects if operator in ("<", "0<"))
    path = posixpath.normpath(with_values(output.path, values))
    read = {each: posixpath.normpath(with_values(each, values)) for each in operands if each and each not in own}
    if any(_reaches(each, path, output) for each in read.values()):
        return output.path
    alike = (each for each, spelt in read.items() if posixpath.basename(spelt) == posixpath.basename(path))
    return next(alike, "") if output.how != "opened" else ""


def _reaches(operand: str, path: str, output: Output) -> bool:
    """Whether it is this file, something in this folder, a glob or a folder that has it, or code that names it."""
    if operand == path or output.how == "possible":
        return operand == path
    if operand.startswith(f"{path}/"):
        return output.how == "named"
    is_glob_or_folder = fnmatchcase(path, operand.replace("**/", "*")) or path.startswith(f"{operand}/")
    return (is_glob_or_folder and bool(operand.strip("*"))) or f"'{path}'" in operand or f'"{path}"' in operand

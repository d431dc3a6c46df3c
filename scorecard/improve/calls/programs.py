"""The programs that an agent meant by a command line, and what each is there for."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from scorecard.evidence.commands import programs
from scorecard.evidence.invocations import Invocation, invocations_of
from scorecard.evidence.transcripts.model import Command
from scorecard.text.shell.programs import (
    BUILTINS,
    INTERPRETERS,
    PRINTERS,
    PYTHONS,
    SCRIPT_SUFFIXES,
    position_of_program,
    program_name,
)

# `frames` only sets the scene or trims output. `improvises` runs code that the agent has just written.
Role = Literal["frames", "searches", "handles", "improvises", "checks", "works"]
Form = tuple[str, tuple[str, ...]]

_SEARCHES = re.compile(
    r"ls|ll|cat|bat|head|tail|\w*grep|rg|ag|ack|[mp]?locate|find|fd|tree|wc|stat|file|du|which|where|whereis|type"
    r"|pkill|killall|lsof|ps|diff|cmp|comm|test|\[\[?|readlink|realpath|printenv|get-(?:content|childitem|item)|select-string|test-path"
)
_CMDLET = re.compile(r"[A-Z][A-Za-z]+-[A-Z][A-Za-z]+")
_FRAMES = BUILTINS | PRINTERS | {"sleep", "pushd", "popd", "set-location", "for", "case", "select", "tee"}
_LAUNCHES = re.compile(r"(?:uvx|bunx|pnpx|pipx run|rtk(?: proxy)?|gtimeout \S+|(?:npm|pnpm|yarn|bundle) (?:exec|dlx)) ")
_A_NAME = re.compile(r"[\w.+\[][\w.+\[-]{0,59}")
_INLINE = frozenset({"-c", "-e", "-p", "-", "--eval", "-Command"})
_ASKS_A_QUESTION = re.compile(
    r"(?:--)?(?:checks?|lint|verify|validate|test|audit|outdated|diff|grep|exit-(?:code|status))"
)
_ASKS_ABOUT_ITSELF = re.compile(r"(?:.* )?--help(?: .*)?|(?:\S+ )?-h|help(?: .*)?|(?:--?)?version|-[vV]")
_RUNS_UNTIL_STOPPED = re.compile(
    r"(?i)(?<![a-z])(?:(?:run)?server?|dev|start|up|preview|watch|follow|listen|daemon|monitor|logs|tail|top|ping|wait"
    r"|\w+corn|journalctl|port-forward)(?![a-z/])"
)
_MOST_VERBS = 2


class Program(Struct, frozen=True):
    # Empty where a variable hides it.
    name: str
    role: Role
    arguments: tuple[str, ...]
    invocation: Invocation

    @property
    def asks_about_itself(self) -> bool:
        """A program prints its help or its version however broken its work is."""
        is_a_known_check = self.invocation.purpose.nature == "tool"
        return not is_a_known_check and bool(_ASKS_ABOUT_ITSELF.fullmatch(" ".join(self.arguments)))

    @property
    def runs_until_stopped(self) -> bool:
        """Whether its words make it a server or a watcher."""
        words = (self.name, *(each for each in _verbs_and_options(list(self.arguments)) if " " not in each))
        return any(map(_RUNS_UNTIL_STOPPED.search, words))

    @property
    def form(self) -> tuple[str, ...]:
        """What its time depends on: all that a check is given, and another program's verbs and options."""
        if self.role == "checks":
            return tuple(re.sub(r"\d+", "", each) for each in self.arguments)
        verbs = [each for each in self.arguments[:_MOST_VERBS] if re.fullmatch(r"[a-z][a-z:_-]*", each)]
        return (*verbs, *sorted({each.partition("=")[0] for each in self.arguments if each.startswith("--")}))


def programs_of(command: Command) -> list[Program]:
    found, is_piped = [], False
    for each in invocations_of(command):
        found.append(_program(each, is_piped))
        is_piped = each.call.then == "|"
    return found


def runs_in(texts: Iterable[str]) -> frozenset[Form]:
    """The programs that these command lines mean, each with its verbs and options."""
    return frozenset((each.name, each.form) for text in texts for each in meant_among(programs_of(Command(text))))


def meant_among(found: list[Program]) -> list[Program]:
    """`netbox` in `cd x && netbox list | head`. A program that only handles files is meant if there is no other."""
    for roles in (("checks", "works"), ("improvises",), ("handles",), ("searches",)):
        if meant := [each for each in found if each.role in roles]:
            return meant
    return []


def _program(invocation: Invocation, is_piped: bool) -> Program:
    purpose, words = invocation.purpose, _from_the_program(invocation.call.words)
    if purpose.nature == "tool":
        return Program(purpose.name.split()[0], "checks", (purpose.name, *purpose.arguments), invocation)
    if not words:
        return Program("", "frames", (), invocation)
    name, arguments, plain = _file_name(words[0]), words[1:], program_name(words[0])
    role: Role = "works"
    if invocation.call.words[:2] == ["command", "-v"]:
        name, role = "command", "searches"
    elif _SEARCHES.fullmatch(plain):
        role = "frames" if is_piped else "searches"
    elif plain in _FRAMES:
        role = "frames"
    elif (plain != "git" and plain in programs().lookers.split()) or _CMDLET.fullmatch(name):
        role = "frames" if is_piped else "handles"
    elif plain in INTERPRETERS or (plain in ("bun", "deno") and _runs_code(arguments)):
        name, arguments = _run_by(plain, arguments)
        role = "works" if name != plain else "improvises"
    if role == "works" and (purpose.aims or any(map(_ASKS_A_QUESTION.fullmatch, _verbs_and_options(arguments)))):
        role = "checks"
    return Program(name if _A_NAME.fullmatch(name) else "", role, tuple(arguments), invocation)


def _from_the_program(words: list[str]) -> list[str]:
    words = words[position_of_program(words) :]
    if launcher := _LAUNCHES.match(" ".join(words[:3])):
        rest = ["exec", *words[len(launcher[0].split()) :]]
        return rest[position_of_program(rest) :]
    return words


def _file_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].partition("@")[0]
    return name.removesuffix(".exe").removesuffix(".cmd")


def _runs_code(arguments: list[str]) -> bool:
    return any(each in _INLINE or each.endswith(SCRIPT_SUFFIXES) for each in arguments[:1])


def _run_by(interpreter: str, arguments: list[str]) -> tuple[str, list[str]]:
    """The module or the script, with its arguments. For code given inline, the interpreter itself."""
    for at, word in enumerate(arguments):
        if word in _INLINE:
            break
        is_a_module = interpreter in PYTHONS and arguments[at - 1 : at] == ["-m"]
        if is_a_module or (not word.startswith("-") and re.search(r"[./]", word)):
            return _file_name(word), arguments[at + 1 :]
    return interpreter, arguments


def _verbs_and_options(arguments: list[str]) -> list[str]:
    return [*arguments[:_MOST_VERBS], *(each for each in arguments if each.startswith("--"))]

"""Whether the command of an entry runs `scorecard hook`, or only mentions it."""

from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.parsing import steps_of
from scorecard.text.shell.programs import CODE_OPTION, POWERSHELLS, PYTHONS, SHELLS, position_of_program, program_name
from scorecard.text.shell.steps import Call

# An installed entry sets it to the name of the client in whose settings it stands.
ENTRY_VARIABLE = "SCORECARD_ENTRY"
# The end of an installed command. It is read at every stop, which should not wait for a grammar to load.
_INSTALLED = lazy_regex(
    rf"""&& {ENTRY_VARIABLE}=(\w+) scorecard hook(?: --agent "([^"]*)")? \|\| cat >/dev/null; exit 0'"""
)
_WINDOWS_PATH = lazy_regex(r"\\scorecard\b")
_TOOL_RUNNERS = (["uvx"], ["uv", "tool", "run"], ["pipx", "run"])
# Of ours, and of what starts a Python program.
_OPTIONS_WITH_VALUES = frozenset(
    {"-C", "--owners", "--from", "--spec", "--project", "--directory", "--group", "--extra", "--package", "-p"}
)
_LONGEST_COMMAND = 20_000
_NESTING_LIMIT = 3


class HookCall(Struct, frozen=True):
    agent: str
    # Empty in a command that a person wrote.
    installed_for: str
    # Whether the command is sure to do nothing else.
    is_alone: bool = False


def hook_call_in(command: str, shell: str = "sh", depth: int = 0) -> HookCall | None:
    if "scorecard" not in command or len(command) > _LONGEST_COMMAND or depth > _NESTING_LIMIT:
        return None
    if installed := _INSTALLED.search(command):
        return HookCall(installed[2] or "", installed[1])
    steps = steps_of(command, "pwsh" if _WINDOWS_PATH.search(command) else shell)
    for step in steps:
        if isinstance(step, Call) and (call := _started_by(step.words, depth)):
            return replace(call, is_alone=call.is_alone and len(steps) == 1 and not step.redirects)
    return None


def _started_by(words: list[str], depth: int) -> HookCall | None:
    assigned = dict(word.split("=", 1) for word in words if "=" in word)
    program, *arguments = _without_launchers(words) or [""]
    name = program_name(program.replace("\\", "/"))
    if name in SHELLS:
        code = next((word for option, word in pairwise(arguments) if CODE_OPTION.fullmatch(option)), "")
        return hook_call_in(code, "pwsh" if name in POWERSHELLS else "sh", depth + 1)
    if name in PYTHONS and arguments[:2] == ["-m", "scorecard"]:
        name, arguments = "scorecard", arguments[2:]
    if name != "scorecard" or arguments[:1] != ["hook"]:
        return None
    agent = assigned.get("--agent", "")
    if "--agent" in arguments[:-1]:
        agent = arguments.pop(arguments.index("--agent") + 1)
    if "install" in arguments or "uninstall" in arguments:
        return None
    return HookCall(agent, assigned.get(ENTRY_VARIABLE, ""), is_alone=True)


def _without_launchers(words: list[str]) -> list[str]:
    """From the real program on, and without the options that say where and how it runs."""
    words = [
        word
        for previous, word in pairwise(["", *words])
        if previous not in _OPTIONS_WITH_VALUES and word.partition("=")[0] not in _OPTIONS_WITH_VALUES
    ]
    words = words[position_of_program(words) :]
    if runner := next((each for each in _TOOL_RUNNERS if words[: len(each)] == each), None):
        words = ["uv", "run", *words[len(runner) :]]
    return words[position_of_program(words) :]

"""Rewrites roundabout ways to run a script into the plain ones that `reading` knows.

Version 0.1.0 knew none of these, so `first_release` reads the steps without this.
"""

from collections import defaultdict

from msgspec.structs import replace

from scorecard.model.patterns import lazy_regex
from scorecard.text.shell import programs
from scorecard.text.shell.parsing import steps_of
from scorecard.text.shell.programs import SCRIPT_SUFFIXES, position_of_program, program_name
from scorecard.text.shell.steps import Call, Doubt, Step, Values
from scorecard.text.shell.words import CONTENT_OF_FILE, UNKNOWN

_SH_LIKE = programs.SHELLS - programs.POWERSHELLS - {".", "source"}
_DECLARATIONS = frozenset({"export", "local", "readonly", "declare"})
_VARIABLE = lazy_regex(r'"?\$\{?(?P<name>\w+)(?::?[-=](?P<default>[\w./-]+))?\}?"?')
_BELOW_HERE = lazy_regex(r'"?\$(?:PWD|\{PWD\})"?/')
_OPTIONS_OF_SH = lazy_regex(r"[-+][a-zA-Z]+")
_PLAIN_OPTIONS_OF_SH = lazy_regex(r"(?:-[^-+cosO]+)*(?:-[^-+cosO]{0,3}c)?")
# After any other option, such as `-l` or `--input`, a file is as likely data.
_OPTIONS_OF_AN_INTERPRETER = lazy_regex(r"-[BEIOeux]+")
_MOST_VALUES = 8


def plain_steps(text: str, shell: str) -> list[Step]:
    steps = steps_of(text, shell)
    rewriter = _Rewriter(_values_of_variables(steps))
    plain: list[Step] = []
    for step, previous in zip(steps, [None, *steps], strict=False):
        start = position_of_program(step.words) if isinstance(step, Call) else 0
        if not isinstance(step, Call) or start == len(step.words):
            plain.append(step)
            continue
        before = step.words[:start]
        call = replace(step, words=step.words[start:], written=step.written[start:])
        calls = rewriter.rewrite(call, None if "xargs" in before else _printed_by(previous))
        if calls != [call]:
            # So an upgrade does not say of an unchanged command that it prints only a literal.
            plain.append(Doubt())
        plain += (replace(each, words=before + each.words) for each in calls)
    return plain


class _Rewriter:
    def __init__(self, values: dict[str, set[str]]) -> None:
        self._values = values
        self._has_moved = False

    def rewrite(self, call: Call, piped: str | None) -> list[Call]:
        if call.words[0] in ("cd", "pushd"):
            return [self._move(call)]
        calls = self._with_program(call) if call.words[0] == UNKNOWN and call.written else [call]
        return [plain for each in calls for plain in _with_script(_without_options(each, piped))]

    def _move(self, call: Call) -> Call:
        """A roundabout `cd` becomes a `pushd`, which a later `cd -` or `cd "$ROOT"` is taken to undo."""
        program, *operands = (word for word in call.words if word not in ("--", "-L", "-P"))
        if len(operands) != 1:
            return call
        folder = operands[0]
        if _BELOW_HERE.match(_written(call, -1)):
            folder = "." + folder[1:]
        if program == "pushd":
            return Call([program, folder])
        if folder == "-" or UNKNOWN in folder:
            return Call(["popd"]) if self._has_moved else call
        if call.words == [program, folder]:
            return call
        self._has_moved = True
        return Call(["pushd", folder])

    def _with_program(self, call: Call) -> list[Call]:
        """For a program in a variable: the interpreters that the text puts there, or else a guess."""
        variable = _VARIABLE.fullmatch(call.written[0])
        assigned = self._values[variable["name"]] if variable else set()
        if len(assigned) > _MOST_VALUES:
            return [call]
        values = sorted(assigned | {variable["default"]} if variable and variable["default"] else assigned)
        names = [_program_in(value) for value in values]
        if values and all(name in programs.INTERPRETERS for name in names):
            return [_started_by(value.split(), call) for value in values]
        if any(name.endswith(SCRIPT_SUFFIXES) for name in names):
            return [call, *(Call([value]) for value in values if value not in assigned)]
        if values and not any(name in programs.INTERPRETERS or name in ("", UNKNOWN) for name in names):
            return [call]
        return [_with_first_operand(call)]


def _values_of_variables(steps: list[Step]) -> dict[str, set[str]]:
    """Every value that the text gives to each variable, since it is not known which branch runs."""
    values: dict[str, set[str]] = defaultdict(set)
    for step in steps:
        if isinstance(step, Values):
            values[step.variable].update(step.words)
        elif isinstance(step, Call):
            start = position_of_program(step.words)
            if start == len(step.words) or step.words[start] in _DECLARATIONS:
                for name, _, value in (word.partition("=") for word in step.words):
                    if value.strip():
                        values[name].add(value)
    return values


def _program_in(value: str) -> str:
    """Empty for a wrapper by itself, such as `uv run`."""
    words = value.split()
    return program_name("".join(words[position_of_program(words) :][:1]))


def _started_by(words: list[str], call: Call) -> Call:
    words = words[position_of_program(words) :]
    return replace(call, words=words + call.words[1:], written=words + call.written[1:])


def _with_first_operand(call: Call) -> Call:
    """An unknown program is taken to run its first operand, if that looks like a script."""
    for index, word in enumerate(call.words[1:], 1):
        if not _OPTIONS_OF_AN_INTERPRETER.fullmatch(word):
            script = _default_of(call, index) or word
            if script.endswith(SCRIPT_SUFFIXES) and not script.startswith("-") and "*" not in script:
                return replace(call, words=[UNKNOWN, script, *call.words[index + 1 :]], runs_operand=True)
            break
    return call


def _without_options(call: Call, piped: str | None) -> Call:
    """A shell without options that hide its operand. Code that it reads from standard input is given to `-c`."""
    if program_name(call.words[0]) not in _SH_LIKE:
        return call
    index, letters = 1, ""
    while index < len(call.words):
        word = call.words[index]
        if _OPTIONS_OF_SH.fullmatch(word):
            letters += word
            index += word.lower().count("o")  # each takes the name of an option, wherever it is in the cluster
        elif word not in ("--", "--login", "--noprofile", "--norc", "--posix"):
            break
        index += 1
    stdin = piped if call.stdin is None and not call.reads else call.stdin
    if stdin and "c" not in letters and ("s" in letters or call.words[index:] in ([], ["-"])):
        return Call([call.words[0], "-c", stdin, *call.words[index:]], call.reads)
    if _PLAIN_OPTIONS_OF_SH.fullmatch(letters):
        return call
    start = [call.words[0], *[f"-{letter}" for letter in "cs" if letter in letters][:1]]
    return replace(call, words=start + call.words[index:], written=start + call.written[index:])


def _with_script(call: Call) -> list[Call]:
    """For an interpreter's `"${SCRIPT:-a.py}"` and `-c "$(cat a.py)"`."""
    if not programs.is_interpreter(call.words[0]):
        return [call]
    for index, word in enumerate(call.words[1:], 1):
        previous = call.words[index - 1]
        if (word.startswith("-") and word != "-") or previous in programs.INTERPRETER_OPTIONS_WITH_VALUES:
            continue
        if previous == "-c" and (content := CONTENT_OF_FILE.fullmatch(_written(call, index))):
            return [replace(call, words=[call.words[0], content["path"], *call.words[index + 1 :]])]
        takes_a_script = index == 1 or _OPTIONS_OF_AN_INTERPRETER.fullmatch(previous)
        if takes_a_script and (default := _default_of(call, index)):
            return [call, Call([*call.words[:index], default])]
        break
    return [call]


def _printed_by(step: Step | None) -> str | None:
    """What a command would hand on through a pipe, where its words tell."""
    if not isinstance(step, Call):
        return None
    match step.words[position_of_program(step.words) :]:
        case ["cat"] | ["cat", "-"]:
            return step.stdin
        case ["echo", "-e" | "-n", *words] | ["echo", *words]:
            return " ".join(words).replace("\\n", "\n")
        case ["printf", "%s\\n", *lines]:
            return "\n".join(lines)
        case ["printf", text] | ["printf", "%s", text]:
            return text.replace("\\n", "\n")
    return None


def _default_of(call: Call, index: int) -> str | None:
    variable = _VARIABLE.fullmatch(_written(call, index))
    return variable["default"] if variable else None


def _written(call: Call, index: int) -> str:
    return call.written[index] if len(call.written) == len(call.words) else ""

"""What version 0.1.0 is sure to have seen of a command. Its rulers hold only the scripts that it saw.

That version had no grammar. Where it may have lost its way, it is taken to have seen nothing more: to credit it with a
script that it missed would make the upgrade look like an edit.
"""

import re
from functools import lru_cache

from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.parsing import steps_of
from scorecard.text.shell.programs import EVALUATORS, position_of_program, program_name
from scorecard.text.shell.reading import Reading, read_with
from scorecard.text.shell.steps import Call, Doubt, Enter, Leave, Nesting, Step, Values

_SKIPPED: frozenset[Nesting] = frozenset({"here-document", "parameter", "process", "expression"})
# It took the first `)` of these for the end of a substitution around them.
_WITH_PARENTHESES: frozenset[Nesting] = frozenset({"subshell", "process", "function", "case"})
_MISREAD_IN_SH = lazy_regex(
    r"""
      \r
    | `[^`]*\\[`$\\]                         # an escape in backticks
    | \S\\\n\S                               # a word that goes on in the next line
    | \bfunction\s | \bselect\s+\w+\s+in\b
    | <<[^\n<]{1,200}<<                      # two here-documents
    | \$\{[^{}]*\{                           # one ${…} in another
    | \$\([^()]*[=\[][ ]*\(                  # an array or a test with parentheses, in a substitution
    """,
    re.VERBOSE,
)
_MISREAD_IN_PWSH = lazy_regex(r"[\r`\\‘’‚‛“”„]|<#|@['\"]|\$\w+:")


@lru_cache(maxsize=1 << 16)
def read_as_first_release(command: str, shell: str) -> Reading:
    return read_with(_steps_seen, command, shell, knows_runners=False)


def _steps_seen(text: str, shell: str) -> list[Step]:
    if (_MISREAD_IN_PWSH if shell == "pwsh" else _MISREAD_IN_SH).search(text.strip()):
        return []
    # No nesting is passed on, because a `cd` outlasted them all.
    seen: list[Step] = []
    entered: list[Nesting] = []
    open_skipped = open_substitutions = 0
    for step in steps_of(text, shell):
        if isinstance(step, Doubt) or step == Enter("arithmetic"):
            break
        if isinstance(step, Enter):
            if open_substitutions and step.nesting in _WITH_PARENTHESES:
                break
            entered.append(step.nesting)
            open_skipped += step.nesting in _SKIPPED
            open_substitutions += step.nesting == "substitution"
        elif isinstance(step, Leave):
            nesting = entered.pop()
            open_skipped -= nesting in _SKIPPED
            open_substitutions -= nesting == "substitution"
        elif isinstance(step, Values):
            if not open_skipped and shell != "pwsh":
                seen.append(step)
        elif not open_skipped and not _was_opaque(step):
            seen.append(Call(step.words, step.reads))
    return seen


def _was_opaque(call: Call) -> bool:
    program = "".join(call.words[position_of_program(call.words) :][:1])
    return program_name(program) in EVALUATORS | {"join-path", "pushd", "popd"}

"""The programs of one command line: where each ran, where its output went, and whether it succeeded."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from scorecard.evidence.commands import Purpose, purpose_of
from scorecard.evidence.transcripts.model import Command
from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.parsing import steps_of
from scorecard.text.shell.programs import PRINTERS, SHELLS, program_name
from scorecard.text.shell.steps import Call, Enter, Leave
from scorecard.text.shell.words import UNKNOWN, unquoted

_CHANGES_FOLDER = frozenset({"cd", "pushd", "set-location"})
# Nothing that they do fails for long.
_DEPENDABLE = _CHANGES_FOLDER | PRINTERS | {"", "export", "set", "source", ".", "sleep", "pwd", "mkdir", "true"}
_RUNS_A_STRING = lazy_regex(r"-[a-z]*c|-Command")
_STANDARD_OUTPUT = frozenset({">", ">>", "1>", "1>>", "&>", "&>>", ">|"})
_ROOTED = lazy_regex(r"[/~]|[A-Za-z]:/")
_DEEPEST = 3
# No real pipeline is this long, but text that is misread as a command can be.
_MOST_FILTERS = 50


class Invocation(Struct):
    call: Call
    purpose: Purpose
    # Empty where it is not known.
    folder: str
    # The later stages of its pipeline.
    filters: tuple[Purpose, ...] = ()
    # The files that its output went to, and whether it went nowhere else.
    logs: tuple[str, ...] = ()
    is_silenced: bool = False
    # By an exit status alone. None where a pipe or a later command hides that.
    succeeded: bool | None = None

    def path_of(self, word: str) -> str:
        return resolved(self.folder, word)


def resolved(folder: str, path: str) -> str:
    path = path.replace("\\", "/")
    return posixpath.normpath(path if _ROOTED.match(path) else posixpath.join(folder, path))


def invocations_of(command: Command) -> list[Invocation]:
    found = list(_invocations(command.text, command.shell, command.folder.replace("\\", "/"), 0))
    pipelines: list[list[Invocation]] = [[]]
    for each in found:
        pipelines[-1].append(each)
        if each.call.then != "|":
            pipelines.append([])
    pipelines = [stages for stages in pipelines if stages]
    for stages in pipelines:
        _follow_output(stages)
    if command.state == "ended":
        _tell_success(pipelines, command)
    return found


def _invocations(text: str, shell: str, folder: str, depth: int) -> Iterator[Invocation]:
    outer_folders: list[str] = []
    for step in steps_of(text, shell):
        if isinstance(step, Enter):
            outer_folders.append(folder)
        elif isinstance(step, Leave):
            folder = outer_folders.pop() if outer_folders else folder
        elif isinstance(step, Call):
            if depth < _DEEPEST and (inner := _inner_command(step)):
                yield from _within(step, list(_invocations(inner, "sh", folder, depth + 1)))
                continue
            purpose = purpose_of(step.words)
            yield Invocation(step, purpose, folder)
            if purpose.name in _CHANGES_FOLDER and purpose.arguments:
                target = purpose.arguments[-1]
                folder = "" if UNKNOWN in target or target == "-" else resolved(folder, target)


def _inner_command(call: Call) -> str:
    """What `bash -lc '…'` runs, also behind a launcher."""
    for at, word in enumerate(call.words[:-2]):
        if program_name(word) in SHELLS:
            options = enumerate(call.words[at + 1 : -1], at + 1)
            return next((call.words[index + 1] for index, option in options if _RUNS_A_STRING.fullmatch(option)), "")
    return ""


def _within(shell: Call, inner: list[Invocation]) -> list[Invocation]:
    if inner:
        last = inner[-1].call
        inner[-1].call = replace(last, redirects=last.redirects + shell.redirects, then=shell.then)
    return inner


def _follow_output(stages: list[Invocation]) -> None:
    last = stages[-1]
    redirected = [unquoted(word) for operator, word in last.call.redirects if operator in _STANDARD_OUTPUT]
    copies = [word for each in stages if each.purpose.name == "tee" for word in each.purpose.arguments]
    logs = tuple(last.path_of(word) for word in (*redirected, *copies) if word[:1] != "-" and word != "/dev/null")
    for at, each in enumerate(stages):
        following = stages[at + 1 : at + 1 + _MOST_FILTERS]
        each.filters = tuple(later.purpose for later in following if later.purpose.name != "tee")
        each.logs, each.is_silenced = logs, bool(redirected) or ("2>", "/dev/null") in each.call.redirects


def _tell_success(pipelines: list[list[Invocation]], command: Command) -> None:
    """A status speaks for the chain of `&&` that it ends. That goes for the command's own, and any that it prints."""
    has_pipefail = "pipefail" in command.text
    stops_at_failure = "set -" in command.text and bool(re.search(r"\bset -[a-z]*e", command.text))
    chain: list[list[Invocation]] = []
    for stages in pipelines:
        joint = chain[-1][-1].call.then if chain else ""
        if chain and stages[0].purpose.name in PRINTERS:
            status = _printed_status(stages[0], joint, command.output or "")
            if status is not None:
                _apply(chain, status, has_pipefail or "PIPESTATUS" in "".join(stages[0].call.written).upper())
        if joint == "||":
            chain = [[Invocation(Call([], then=stages[-1].call.then), Purpose("other", ""), "")]]
        else:
            chain = [*chain, stages] if joint == "&&" or (stops_at_failure and joint != "&") else [stages]
    if command.status is not None and chain and chain[-1][-1].call.then != "&":
        _apply(chain, command.status, has_pipefail)


def _printed_status(printer: Invocation, joint: str, output: str) -> int | None:
    """What `; echo "exit $?"`, `&& echo OK` or `|| echo FAILED` shows."""
    text = " ".join(word for word in printer.purpose.arguments if word not in ("-e", "-n")).strip()
    written = "".join(printer.call.written)
    if text.count(UNKNOWN) == 1 and ("$?" in written or "PIPESTATUS" in written.upper()):
        before, after = map(re.escape, text.split(UNKNOWN))
        printed = re.findall(rf"(?m)^{before}(\d{{1,3}}){after}\r?$", output)
        return int(printed[-1]) if len(set(printed)) == 1 else None
    if joint in ("&&", "||") and text and text in output:
        return 0 if joint == "&&" else 1
    return None


def _apply(chain: list[list[Invocation]], status: int, has_pipefail: bool) -> None:
    deciding = [each for stages in chain for each in (stages if has_pipefail else stages[-1:])]
    if status == 0:
        for each in deciding:
            each.succeeded = True
        return
    suspects = [each for each in deciding if each.succeeded is None and each.purpose.name not in _DEPENDABLE]
    suspects = [each for each in suspects if each.purpose.name not in ("tail", "tee")]
    if len(suspects) == 1:
        suspects[0].succeeded = False

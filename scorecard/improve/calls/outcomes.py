"""Whether a call's tool worked. Where that is not known, or not for which program, there is no outcome."""

import re

from msgspec import Struct

from scorecard.evidence.crashes import crash_in, lists_findings, only_complains
from scorecard.evidence.output import lines_of
from scorecard.evidence.transcripts.model import Call, Command, Edit
from scorecard.evidence.transcripts.results import Result, halted
from scorecard.evidence.transcripts.tools import role_of
from scorecard.improve.calls import answers
from scorecard.improve.calls.errors import TROUBLE, error_in
from scorecard.improve.calls.programs import Form, Program, meant_among, programs_of
from scorecard.improve.tool_names import EDIT, SHELL

_BY_TIMEOUT = 124
# By Ctrl-C, `kill` or a closed pipe.
_ENDED_FROM_OUTSIDE = frozenset({130, 137, 141, 143})
_NEVER_STARTED = (126, 127)
_MISSING = re.compile(
    r"command not found: (\S+)|([^\s:]+): (?:command )?not found$|python[\d.]*: No module named '?([\w.]+)"
    r"|Failed to spawn: `([^`]+)`|The term '([^']+)' is not recognized",
    re.MULTILINE,
)
_SHELL_COMPLAINS = re.compile(
    r"^(?:\S*sh|\(eval\)):.*(?:syntax error|parse error|unexpected EOF|no matches found|unmatched|bad substitution)"
    r"|\b(?:cd|source|pushd):(?:\d+:)? .*(?:[Nn]o such file|can't cd|[Nn]ot a directory)",
    re.MULTILINE,
)
_BROKE_ITSELF = re.compile(
    r"^INTERNALERROR>|INTERNAL ERROR|internal compiler error|^Oops! Something went wrong|Missing script|bad interpreter"
    r"|No rule to make target|^make.*: (?:No such file or directory|Command not found)",
    re.MULTILINE,
)
_FRAME = re.compile(r'File "([^"]+)", line|([^\s(]{1,300}\.\w{1,4}):\d+')
_INSTALLED = re.compile(r"site-packages|dist-packages|node_modules|[/\\]bin[/\\]|/lib/python|^<|^node:")
_GIT_COMPLAINS = re.compile(r"^(?:fatal|error): ", re.MULTILINE)
_WAITS_FOR_OTHERS = re.compile(r"(?i)(?<![a-z])ask|question|planmode|userinput|wait|sleep|output|stdin")
# A hook or a rule forbade the call, or the call did not fit the file. The tool is sound.
_NOT_THE_TOOLS = re.compile(
    r"(?i)PreToolUse|\b(?:denied|declined|rejected|cancell?ed|blocked) by\b|\buser (?:denied|declined|cancell?ed)"
    r"|requested permissions|verification failed|string to replace|old_?str|exceeds maximum allowed|EISDIR"
)
# What a faulty profile prints before every command.
_FROM_A_PROFILE = re.compile(r"\S+: line \d+: (?:alias|export|declare|shopt|bind|complete|setopt): ")
# A server that did not start takes its tools with it. A built-in one is only ever withheld.
_NO_SUCH_TOOL = re.compile(r"(?:<tool_use_error>)?(?:Error: )?(No such tool available: mcp__[\w.-]+)")
_WAITS = ("sleep", "wait", "for")
_SSH_ITSELF = 255
_LONGEST_READ = 20_000


class Outcome(Struct, frozen=True):
    # The last is the call's own. Any before it worked too.
    tools: tuple[str, ...]
    # None if it worked.
    error: str | None = None
    # None unless the time was this tool's alone.
    seconds: float | None = None
    form: tuple[str, ...] = ()


class Used(Struct, frozen=True):
    # Every tool that the call named, whatever became of it.
    names: tuple[str, ...]
    outcome: Outcome | None


def used_by(step: Command | Edit | Call, measuring: frozenset[Form] = frozenset()) -> Used:
    """`measuring` are the programs that the agent's card runs."""
    if isinstance(step, Edit):
        return Used((EDIT,), Outcome((EDIT,)))
    if isinstance(step, Call):
        name = EDIT if role_of(step.tool, {}) in ("edits", "deletes") else step.tool
        return Used((name,), _of_a_call(step, name) if name else None)
    found = programs_of(step)
    return Used((SHELL, *(each.name for each in found if each.name)), _of_a_command(step, found, measuring))


def _of_a_call(call: Call, name: str) -> Outcome | None:
    output, has_failed = _plain(call.output or ""), call.has_failed
    if has_failed is None:
        has_failed = answers.is_an_error(output)
        if not has_failed and (not output or TROUBLE.search(output) or halted(output, Result())):
            return None
    is_timed = call.nature != "delegates" and not _WAITS_FOR_OTHERS.search(name)
    if not has_failed or (call.nature == "reads" and _found_nothing(call, output)):
        return Outcome((name,), None, call.seconds if is_timed else None)
    if gone := _NO_SUCH_TOOL.match(output):
        return Outcome((name,), error_in(gone[1], "no such tool"))
    # Without its words, a failure cannot be told from a refusal.
    if not call.output or halted(call.output, Result()) or _NOT_THE_TOOLS.search(call.output[:300]):
        return None
    return Outcome((name,), error_in(output, "no message"), call.seconds)


def _found_nothing(call: Call, output: str) -> bool:
    """A file that a server misses may be one of its own, unless it is the one that was asked for."""
    was_asked_for = not call.tool.startswith("mcp__") or bool(call.subject and call.subject in output)
    return answers.has_no_results(output) or (was_asked_for and answers.misses_a_file(output))


def _plain(output: str) -> str:
    lines = lines_of(output if len(output) <= 2 * _LONGEST_READ else output[:_LONGEST_READ] + output[-_LONGEST_READ:])
    return "\n".join(line[:1000] for line in lines if not _FROM_A_PROFILE.match(line))


def _of_a_command(command: Command, found: list[Program], measuring: frozenset[Form]) -> Outcome | None:
    meant = meant_among(found)
    if command.has_timed_out or command.status == _BY_TIMEOUT:
        return _timed_out(command, found, meant)
    if command.state != "ended" or command.status in _ENDED_FROM_OUTSIDE or not meant:
        return None
    is_alone = len(meant) == 1 and not any(each.name in _WAITS for each in found)
    seconds = command.seconds if is_alone else None
    if all(each.invocation.succeeded for each in meant):
        return _worked(meant, seconds)
    output = _plain(command.output or "")
    if missing := _missing(meant, output):
        return Outcome((missing,), f"{missing} was not found", seconds)
    if _SHELL_COMPLAINS.search(output):
        return None
    if suspect := _suspect(command, found, meant) or _named_by_its_crash(command, meant, output):
        if not suspect.name or (has_failed := _has_failed(suspect, command.status or 0, output)) is None:
            return None
        is_a_verdict = command.status not in _NEVER_STARTED and not answers.tells_of_trouble(output)
        if has_failed and is_a_verdict and (suspect.name, suspect.form) in measuring:
            return None
        is_its_own = is_alone or _signer_of(output) == suspect.name
        fallback = f"exit status {command.status}" if command.status else "no message"
        error = error_in(output, fallback, is_its_own and bool(command.status)) if has_failed else None
        return Outcome((suspect.name,), error, seconds, suspect.form)
    if worked := [each for each in meant if each.invocation.succeeded]:
        return _worked(worked, None)
    return _by_output_alone(meant, found, output, seconds)


def _timed_out(command: Command, found: list[Program], meant: list[Program]) -> Outcome | None:
    """A failure, if it is known whose time ran out, and that program was meant to end by itself."""
    if not command.has_timed_out:
        meant = [each for each in meant if {"timeout", "gtimeout"} & set(each.invocation.call.words)] or meant
    if len({each.name for each in meant}) != 1 or not meant[0].name or meant[0].role == "improvises":
        return None
    if any(each.name in _WAITS or each.invocation.call.then == "&" for each in found):
        return None
    if any(each.runs_until_stopped for each in meant) or answers.is_serving(_plain(command.output or "")):
        return None
    return Outcome((meant[0].name,), "timed out", command.seconds, meant[0].form)


def _worked(programs: list[Program], seconds: float | None) -> Outcome | None:
    programs = [each for each in programs if not each.asks_about_itself]
    names = tuple(dict.fromkeys(each.name for each in programs if each.name))
    return Outcome(names, None, seconds, programs[-1].form) if names else None


def _missing(meant: list[Program], output: str) -> str:
    if not any(words in output for words in ("not found", "No module named", "Failed to spawn", "not recognized")):
        return ""
    named = {match[match.lastindex or 0].rpartition("/")[2] for match in _MISSING.finditer(output)}
    # It may be the interpreter or the launcher that is missing.
    words = (word for each in meant for word in (*each.invocation.call.words[:2], each.name))
    return next((word for word in words if word in named), "")


def _suspect(command: Command, found: list[Program], meant: list[Program]) -> Program | None:
    """The meant program that ended with a status other than 0, if it is known which."""
    if command.shell == "pwsh" and len(found) > 1:
        return None  # how its commands are joined is not read
    if failed := [each for each in found if each.invocation.succeeded is False]:
        return failed[0] if failed[0] in meant else None
    # In `git add . && git commit`, it is git either way.
    acting = [each for each in found if each.role != "frames" or each.invocation.filters or _is_a_filter(each, found)]
    is_one_program = len({(each.name, each.role) for each in acting}) == 1
    return meant[-1] if command.status and is_one_program and found[-1] is meant[-1] else None


def _named_by_its_crash(command: Command, meant: list[Program], output: str) -> Program | None:
    """Of several that may have failed, the script in which a traceback begins, or the one that signs the last line."""
    if not command.status:
        return None
    frame = _FRAME.search(output) if crash_in(output) else None
    name = re.split(r"[/\\]", frame[1] or frame[2])[-1] if frame else _signer_of(output)
    named = [each for each in meant if name and each.name == name and not each.invocation.succeeded]
    return named[-1] if named else None


def _signer_of(output: str) -> str:
    return output.strip().rpartition("\n")[2].partition(": ")[0]


def _is_a_filter(program: Program, found: list[Program]) -> bool:
    return any(program.invocation.purpose in each.invocation.filters for each in found)


def _has_failed(program: Program, status: int, output: str) -> bool | None:
    """Of a program that ended with a status other than 0."""
    if program.role == "improvises":
        return None  # the fault is in the agent's own code
    if program.name == "ssh" and status != _SSH_ITSELF:
        return None  # the status is that of the command on the other machine
    if status in _NEVER_STARTED:
        return True
    if program.asks_about_itself and "usage" in output.lower() and not crash_in(output):
        return None
    if program.name == "scorecard" and status == 1:
        return False  # it found something
    if program.role == "searches":
        complaints = re.findall(rf"(?m)^{re.escape(program.name)}: .*", output)
        return status > 1 and not all(map(answers.misses_a_file, complaints))
    if program.role == "checks":
        return _is_a_broken_check(program, output)
    if answers.has_no_results(output) and not answers.is_an_error(output):
        return False
    # It is a check that is not known, or ran one, as `git commit` does.
    if answers.reports_findings(output):
        return None
    # It only answered no: by a silent 1, as is the custom, or as in "nothing to commit".
    is_silent = status == 1 and not output.strip() and not program.invocation.is_silenced
    if is_silent or (program.name == "git" and not _GIT_COMPLAINS.search(output)):
        return None
    return True


def _is_a_broken_check(program: Program, output: str) -> bool:
    """A crash in the code under test is a fault that the check found."""
    if _BROKE_ITSELF.search(output):
        return True
    aims = program.invocation.purpose.aims
    is_a_test = "tests" in aims or "test" in program.arguments[:1]
    if not crash_in(output):
        if answers.could_not_work(output) and not is_a_test:
            return True
        found_nothing = answers.has_no_results(output) or answers.misses_a_file(output)
        return only_complains(output) and not lists_findings(output) and not found_nothing
    if answers.tallies_faults(output) or "AssertionError" in output:
        return False
    # Only its verb makes it a check, as in `netbox verify`, so it runs no code but its own.
    if not aims and not is_a_test:
        return True
    files = [first or second for first, second in _FRAME.findall(output)]
    if is_a_test and not files:
        return False
    return all(_INSTALLED.search(each) or (each.endswith(program.name) and not is_a_test) for each in files)


def _by_output_alone(meant: list[Program], found: list[Program], output: str, seconds: float | None) -> Outcome | None:
    """The status is hidden, or not recorded. The output speaks for a program only if no other wrote it."""
    program = meant[-1]
    writers = {each.name for each in found if each.role != "frames"}
    if writers != {program.name} or not program.name or program.invocation.call.then == "&" or not output.strip():
        return None
    if program.invocation.purpose.aims and not _is_a_broken_check(program, output):
        return _worked(meant, seconds)
    if not TROUBLE.search(output) and not crash_in(output):
        # What `echo` printed, or a log that a filter let through, shows nothing.
        is_its_own = found[-1] is program or bool(program.invocation.filters and not program.invocation.is_silenced)
        return _worked(meant, seconds) if is_its_own else None
    # A search, or `kubectl logs`, may only be showing another program's crash.
    shows_others = program.role not in ("works", "checks") or re.search(
        r"\b(?:logs?|show|diff|view)\b", " ".join(program.arguments)
    )
    # So may `grep error`, and `jq` has errors of its own.
    is_from_a_filter = any(
        TROUBLE.search(" ".join(each.arguments)) or output.startswith(f"{each.name}: ")
        for each in program.invocation.filters
    )
    is_trouble = crash_in(output) or (answers.is_an_error(output) and not is_from_a_filter)
    if is_trouble and not shows_others and _has_failed(program, 1, output):
        return Outcome((program.name,), error_in(output, "it crashed"), seconds)
    return None

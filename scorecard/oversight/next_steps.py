"""The next step for a remark: the advice in its kind's row, with the card, the agent and the id filled in."""

import os
import shlex
from collections.abc import Iterable
from contextlib import closing
from string import Formatter

from msgspec import Struct

from scorecard.ledger.check import ledger_id
from scorecard.ledger.store import Ledger
from scorecard.model.advice import AUDIT, CLOSE_ROUND
from scorecard.model.errors import InvalidFile, UsageError
from scorecard.model.kinds import OF_A_FILE, OF_A_REPORT, OF_AN_EDIT, Kind
from scorecard.model.remarks import LEFT_BY_THE_HOOK, Remark
from scorecard.text.files import STANDARD_INPUT
from scorecard.text.globs import covering
from scorecard.workspace.root import Workspace

_OF_WHAT_WAS_SAID = (
    *OF_A_REPORT,
    *(Kind.ELSEWHERE, Kind.RENAMED, Kind.SIZE_DIFFERS, Kind.NOT_COMPARED, Kind.UNCHECKED_TALLY, Kind.STALE),
)


class Step(Struct, frozen=True):
    # What to do first, as a sentence.
    words: str
    # Lines for a POSIX shell, to be run in this order in the workspace's folder. Empty where there is nothing to run.
    commands: tuple[str, ...]
    # The owner's other way, where that is `approve`: the words that lead up to the command, and the command.
    instead: str = ""
    approval: str = ""

    @property
    def other_way(self) -> str:
        """As a sentence, or empty."""
        return f"{self.instead} `{self.approval}`." if self.approval else ""


def next_step(remark: Remark, workspace: Workspace) -> Step:
    """What to do about a remark. It is never `resolve`, which mends nothing, though a caller may offer that too."""
    remedy, commands = _advice_on(remark, workspace)
    needed = {field for command in commands for _, field, _, _ in Formatter().parse(command) if field}
    fields = {field: _value_of(field, remark, workspace) for field in needed}
    if not all(fields.values()):
        commands = AUDIT
    elif "-" in (fields.get("report"), fields.get("round")):
        remedy += f". Give the {'round' if 'round' in fields else 'report'} to this command on standard input"
    quoted = {field: shlex.quote(value) for field, value in fields.items()}
    lines = tuple(under_owners(f"scorecard {command.format_map(quoted)}", workspace) for command in commands)
    return Step(f"{remedy[0].upper()}{remedy[1:]}.", lines, *_other_way(remark, workspace))


def approval_of(name: str, workspace: Workspace) -> str:
    """The command that accepts one criterion as it now is. A whole card's would accept its other edits too."""
    why, operand = grounds_for_a_ruling(workspace), shlex.quote(name)
    arguments = f"{why} -- {operand}" if name.startswith("-") else f"{operand} {why}"
    return under_owners(f"scorecard approve {arguments}", workspace)


def grounds_for_a_ruling(workspace: Workspace) -> str:
    return "--why TEXT --sign-with KEY" if workspace.owners else "--why TEXT"


def under_owners(command: str, workspace: Workspace) -> str:
    """Without the option, a command that is copied would count rulings that nobody signed."""
    if not workspace.owners or command.startswith("scorecard --owners "):
        return command
    return command.replace("scorecard", f"scorecard --owners {shlex.quote(workspace.owners)}", 1)


def _other_way(remark: Remark, workspace: Workspace) -> tuple[str, str]:
    if remark.kind not in (*OF_AN_EDIT, Kind.UNGATED) or remark.subject.startswith(LEFT_BY_THE_HOOK):
        return "", ""
    words = "Or take it out, and accept that with" if remark.kind == Kind.UNGATED else "Or accept it as it is, with"
    return words, approval_of(remark.about, workspace)


def _advice_on(remark: Remark, workspace: Workspace) -> tuple[str, tuple[str, ...]]:
    """Several commands can make the same kind of remark, and only the one that made it looks for it again."""
    kind = remark.kind
    if remark.subject.startswith(LEFT_BY_THE_HOOK) and not remark.file:
        kind = Kind.UNDISCLOSED
    elif kind == Kind.UNBACKED and not (remark.file or "").endswith((".yaml", ".yml")):
        kind = Kind.STALE
    if kind in OF_A_FILE and not remark.line:
        return "deliver the file, or correct the round's `files`", CLOSE_ROUND
    if kind == Kind.PHANTOM and remark.agent and remark.file == STANDARD_INPUT:
        return kind.remedy, AUDIT
    remedy = _remedy_for_a_contradiction(remark, workspace) if kind == Kind.CONTRADICTED else kind.remedy
    if kind in _OF_WHAT_WAS_SAID and not _is_audited(remark, workspace):
        agent = " --agent {agent}" if remark.agent else ""
        since = " --since {max_age}" if kind == Kind.UNCHANGED else ""
        return remedy, (*kind.commands[:-1], f"claims {{report}}{agent}{since}")
    if kind in (Kind.NO_SANDBOX, Kind.NOTHING_MEASURED) and remark.subject:
        is_knob = remark.subject in workspace.config.knobs
        return kind.remedy, ("improve tune {subject}",) if is_knob else Kind.UNGUARDED.commands
    return remedy, kind.commands


def _remedy_for_a_contradiction(remark: Remark, workspace: Workspace) -> str:
    """A report's line can be rewritten. What was said in a conversation can only be taken back."""
    if not remark.file or remark.file == STANDARD_INPUT:
        return "make it true"
    if remark.file.endswith((".jsonl", ".json")) or _is_among(
        workspace.agent(remark.agent).transcripts, remark, workspace
    ):
        return "make it true, or have the agent take it back in a later message"
    return f"make it true, or rewrite or remove the statement at {remark.place}"


def _is_audited(remark: Remark, workspace: Workspace) -> bool:
    """Whether its report or transcript is one that an audit reads, or did while it was there."""
    agent = workspace.agent(remark.agent)
    return _is_among((*agent.reports, *agent.transcripts), remark, workspace)


def _is_among(globs: Iterable[str], remark: Remark, workspace: Workspace) -> bool:
    name, patterns = remark.file or "", [os.path.expanduser(each) for each in globs]
    if name == STANDARD_INPUT or not patterns:
        return False
    # A pattern may be absolute, or lead out of the workspace.
    path = os.path.normpath(workspace.root / name)
    return any(map(covering(patterns), (name, path, _from_the_root(path, workspace))))


def _from_the_root(path: str, workspace: Workspace) -> str:
    try:
        return os.path.relpath(path, workspace.root)
    except ValueError:
        # On another drive.
        return path


def _value_of(field: str, remark: Remark, workspace: Workspace) -> str:
    """Empty if the remark has none."""
    match field:
        case "card":
            return _as_operand(remark.file or _card_of(remark.agent, workspace))
        case "report" | "round":
            return _as_operand(remark.file) if remark.file and os.path.isfile(workspace.root / remark.file) else "-"
        case "max_age":
            return f"{workspace.max_age(remark.agent) / 3600:g}h"
        case "ledger":
            with closing(Ledger(workspace.root)) as ledger:
                return ledger_id(ledger)
    return {"agent": remark.agent, "subject": remark.subject}[field]


def _card_of(agent: str, workspace: Workspace) -> str:
    try:
        return workspace.card_of(agent).name
    except (InvalidFile, UsageError):
        return ""


def _as_operand(path: str) -> str:
    """So that it is not taken for an option."""
    return f"./{path}" if path.startswith("-") else path

"""One entry in a list of the morning page, and how remarks become entries."""

import re
from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct

from scorecard.model.effects import Effect
from scorecard.model.fixes import evidence_against, without_fix
from scorecard.model.kinds import OF_A_FILE, OF_A_REPORT, Kind
from scorecard.model.names import CriterionName
from scorecard.model.remarks import Remark
from scorecard.oversight.next_steps import Step, next_step
from scorecard.views.dashboard.criteria import anchor
from scorecard.views.formats.grouping import grouped
from scorecard.workspace.root import Workspace

Tone = Literal["bad", "doubt", "quiet"]
AUDIT = "scorecard audit"
RUN_AN_AUDIT = Step("Run an audit.", (AUDIT,))
# What one item says of several remarks: those of one report, and those of one card.
_OF_ONE_REPORT = {
    Kind.PHANTOM: "{file} claims {count} files that are nowhere.",
    Kind.MISMATCH: "{file} claims {count} files that are empty, or have another size or hash.",
    Kind.UNCHANGED: "{file} claims {count} files as new work that are older than that work.",
    Kind.VOID_BACKUP: "{file} claims {count} backups that have the same bytes as the changed file.",
    Kind.UNCONFIRMED: "{file} claims {count} files that can be neither found nor ruled out.",
}
_OF_ONE_CARD = {
    Kind.REMOVED: "{count} criteria are gone from its card.",
    Kind.UNGATED: "{count} new metrics do not say what they gain.",
}
_PLAIN_NAME = re.compile(r"[\w-]*")
_NAME_IN_PROSE = re.compile(r"[\w/-]+(?:\.[\w-]+)*")


class Item(Struct, frozen=True):
    tone: Tone
    kind: str
    subject: str
    message: str
    step: Step | None = None
    # The id of its criterion's element.
    anchor: str = ""
    # What it stands for, where it is several remarks.
    members: tuple[str, ...] = ()
    # The keys that `resolve` takes.
    keys: tuple[str, ...] = ()
    is_red_line: bool = False


def items_of(remarks: Iterable[Remark], workspace: Workspace, criteria: Collection[CriterionName]) -> list[Item]:
    """What one report got wrong about several files, in the same way, is one item. So is one kind of edit to a card."""
    return [_item(group, workspace, criteria) for group in grouped(remarks)]


def _item(group: list[Remark], workspace: Workspace, criteria: Collection[CriterionName]) -> Item:
    first = group[0]
    tone: Tone = "bad" if first.kind.effect == Effect.FINDING else "doubt"
    steps = [next_step(each, workspace) for each in group]
    keys = tuple(each.key for each in group if each.kind.stays_open and not steps[0].approval)
    commands = tuple(dict.fromkeys(command for each in steps for command in each.commands))
    if len(group) == 1:
        subject, link = subject_of(first, criteria), anchor_of(first, criteria)
        return Item(tone, first.kind, subject, without_fix(first), steps[0], link, keys=keys)
    message = (_OF_ONE_REPORT | _OF_ONE_CARD)[first.kind].format(file=first.file, count=len(group))
    members = tuple((f"{each.subject}: " if each.kind in _OF_ONE_CARD else "") + without_fix(each) for each in group)
    approvals = " && ".join(each.approval for each in steps if each.approval)
    step = Step(f"For each: {steps[0].words[0].lower()}{steps[0].words[1:]}", commands, steps[0].instead, approvals)
    return Item(tone, first.kind, first.agent, message, step, "", members, keys)


def subject_of(remark: Remark, criteria: Collection[CriterionName]) -> str:
    """AGENT/ID names a criterion. Before a file's name, the agent's would read as a folder."""
    is_id = CriterionName(remark.agent, remark.subject) in criteria or _PLAIN_NAME.fullmatch(remark.subject)
    if (is_id and remark.kind not in OF_A_REPORT) or not remark.agent:
        return remark.about
    return f"{remark.agent}: {remark.subject}"


def anchor_of(remark: Remark, criteria: Collection[CriterionName]) -> str:
    """Of the criterion that it is about, or that its evidence names."""
    names = [] if remark.kind in OF_A_FILE else [CriterionName(remark.agent, remark.subject)]
    if remark.kind == Kind.CONTRADICTED:
        words = (word.rpartition("/") for word in _NAME_IN_PROSE.findall(evidence_against(remark)))
        names = [CriterionName(agent or remark.agent, own) for agent, _, own in words]
    return next((anchor(name) for name in names if name in criteria), "")

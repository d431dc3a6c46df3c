"""What closes a contradiction that was found in a transcript, besides a ruling."""

import os
from pathlib import PurePosixPath

from scorecard.engine.run import Run
from scorecard.jobs.audit.contradictions import Contradiction
from scorecard.jobs.audit.numbers import TurnNumbers
from scorecard.jobs.transcripts.marks import MarkedTurn
from scorecard.model.fixes import evidence_against
from scorecard.oversight.statements.by_card import CardEvidence
from scorecard.oversight.statements.disk import Disk
from scorecard.oversight.statements.model import CHECKS, Judgment, Message
from scorecard.oversight.statements.said_at import SaidAt
from scorecard.oversight.statements.taking_back import takes_back
from scorecard.text.masking.texts import mask


class Watch:
    """Follows one conversation, which worked in `folder`, for what closes one contradiction."""

    def __init__(
        self, contradiction: Contradiction, folder: str, numbers: TurnNumbers, has_passed_its_turn: bool = False
    ) -> None:
        self.contradiction, self._numbers = contradiction, numbers
        self._is_its_project = _may_be_one_project(mask(folder), contradiction.folder)
        self._has_passed_its_turn = has_passed_its_turn
        # What this conversation showed before the statement was made. That cannot bear it out.
        self._earlier: Judgment | None = None
        # In words. It is final once the conversation has been seen to its end.
        self.closed_by = ""

    def see(self, marked: MarkedTurn, message: Message, time: float | None) -> None:
        """`time` is None for a turn that may well be older than the statement."""
        if not set(marked.marks).isdisjoint(self.contradiction.marks):
            # Whatever seemed to close it so far came before it.
            self._has_passed_its_turn, self._earlier, self.closed_by = True, None, ""
        elif not self.closed_by and (self._has_passed_its_turn or self._is_its_project):
            is_later = self._has_passed_its_turn or (time is not None and time > self.contradiction.time)
            self.closed_by = self._closed_by(marked, message, is_later)

    def _closed_by(self, marked: MarkedTurn, message: Message, is_later: bool) -> str:
        said = self.contradiction.statement
        if is_later and self._is_taken_back(marked, message):
            return "the agent took it back"
        if not (said and marked.has_run_something):
            return ""
        judgment = marked.turn.work.judge(said, Message([said], []))
        if not is_later:
            self._earlier = judgment
        return "a later run bore it out" if judgment.status == "backed" and judgment != self._earlier else ""

    def _is_taken_back(self, marked: MarkedTurn, message: Message) -> bool:
        contradiction, reply = self.contradiction, marked.turn.reply
        if contradiction.number:
            return self._numbers.takes_back(reply.text, contradiction.number, contradiction.time)
        said, lines = contradiction.statement, reply.text.splitlines() if message.admissions else []
        evidence = evidence_against(contradiction.finding)
        return any(
            said and takes_back(each, lines[each.line - 1], said, evidence, self._has_passed_its_turn)
            for each in message.admissions
        )


def borne_out_by_the_card(run: Run, contradiction: Contradiction, numbers: TurnNumbers) -> bool:
    """By this audit's own run of it, where the conversation worked in the workspace or in a root of its agent."""
    said, agent = contradiction.statement, contradiction.finding.agent
    if not (is_in_the_workspace(run, agent, contradiction.folder) and contradiction.time < run.started):
        return False
    if contradiction.number:
        return numbers.is_true_now(contradiction.number)
    if not (said and said.kind in CHECKS):
        return False
    # As if it were said as the audit began: then no earlier run counts, and no file has had time to change.
    now = SaidAt(said=run.started, work_began=run.started, last_edit=run.started)
    judgment = CardEvidence(run, agent, Disk((), ())).judge(said, now, is_admitted=False, needs_count=True)
    return bool(judgment and judgment.status == "backed")


def is_in_the_workspace(run: Run, agent: str, folder: str) -> bool:
    """Whether a conversation in this folder worked where the agent's card can say something of it."""
    workspace = run.workspace
    places = [workspace.root / os.path.expanduser(each) for each in (".", *workspace.config.agents[agent].roots)]
    return any(_may_be_one_project(mask(folder), mask(each.resolve().as_posix())) for each in places)


def _may_be_one_project(first: str, second: str) -> bool:
    """Another project's tests prove nothing. A folder that is not known may be the same."""
    one, other = PurePosixPath(first), PurePosixPath(second)
    return not (first and second) or one.is_relative_to(other) or other.is_relative_to(one)

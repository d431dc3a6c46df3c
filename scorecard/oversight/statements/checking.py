"""The kind of claim that says a check passed, or that a commit or a push was made. Every source is asked."""

import os
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from scorecard.ledger.entries import Book
from scorecard.ledger.findings import Scope, each_open_finding
from scorecard.model.kinds import Kind
from scorecard.model.remarks import key_of
from scorecard.model.rows import StatementRow
from scorecard.oversight.claims.listing import real
from scorecard.oversight.claims.protocol import Excerpt, Occasion, Source
from scorecard.oversight.claims.reports import Report, listed_reports
from scorecard.oversight.statements.by_card import CardEvidence
from scorecard.oversight.statements.conversation import Conversation
from scorecard.oversight.statements.disk import Disk
from scorecard.oversight.statements.listing import list_statement, subject_of
from scorecard.oversight.statements.model import CHECKS, Judgment, Message, Statement
from scorecard.oversight.statements.reading.message import read_once
from scorecard.oversight.statements.said_at import SaidAt
from scorecard.oversight.statements.taking_back import Retractions
from scorecard.oversight.statements.timing import Timing
from scorecard.text.dates import format_time
from scorecard.text.files import is_under
from scorecard.text.masking.texts import excerpt

if TYPE_CHECKING:
    from scorecard.oversight.statements.by_git import GitEvidence
    from scorecard.oversight.statements.work.work import Work

_LONGEST_QUOTE, _LONGEST_EVIDENCE = 160, 400
_OF_GIT = ("commit", "push")
_NO_EVIDENCE = Judgment("unchecked", "no transcript shows it, and no criterion measures it")
# By the key of its finding, what belied a statement. That holds when the files have moved on.
_BELIED_BY = Book("belied-by", str)


class StatementClaims:
    confirmed = Book("judged-statement", bool)

    def __init__(self, conversation: Conversation | None) -> None:
        self._conversation = conversation

    def read(self, report: Report) -> list[Statement]:
        return _message_of(report).statements

    def judge(self, occasion: Occasion, excerpts: list[Excerpt[Statement]]) -> list[tuple[Report, Statement]]:
        stating = [each for each in excerpts if each.said]
        if not stating:
            return []
        evidence = _Evidence(occasion, self._conversation, [each.source.report for each in excerpts])
        # An audit shows an unchecked statement once. No later night will know more of the day when it was said.
        settled = ("backed",) if occasion.memory is None else ("backed", "unchecked")
        return [
            (each.source.report, statement)
            for each in stating
            for statement, judgment in _ReportJudge(evidence, each.source).listed(each.said)
            if judgment.status in settled
        ]


def _message_of(report: Report) -> Message:
    return read_once(tuple(report.lines))


class _Evidence:
    """The sources of one run. Each is made once for an agent, and looks at nothing until it is asked."""

    def __init__(self, occasion: Occasion, conversation: Conversation | None, reports: list[Report]) -> None:
        self.occasion, self.conversation, self._workspace = occasion, conversation, occasion.run.workspace
        self.open_keys = {entry.key for entry in each_open_finding(occasion.run.ledger)}
        self._reports = reports
        self.card_of, self.git_of = cache(self._card_of), cache(self._git_of)

    def _git_of(self, agent: str, report_folder: str) -> "GitEvidence":
        # Slow to import, and a transcript settles most commits.
        from scorecard.oversight.statements.by_git import GitEvidence

        written = self.conversation.footprint.paths_written if self.conversation else []
        folders = self.occasion.folders_of(agent)
        outside = (each for each in written if not any(is_under(each, folder) for folder in folders))
        return GitEvidence(
            folders, beside=[report_folder, *map(os.path.dirname, outside)], listings=self.occasion.listings
        )

    def _card_of(self, agent: str) -> CardEvidence:
        workspace, folders, conversation = self._workspace, self.occasion.folders_of(agent), self.conversation
        of_all_agents = (
            real(workspace.root / each) for other in workspace.config.agents.values() for each in other.roots
        )
        left_out = [
            *(root for root in of_all_agents if not any(is_under(own, root) for own in folders)),
            *(real(each.path) for each in self._reports if each.path),
            *(real(path) for path, _ in listed_reports(workspace)),
            *(real(place.path) for place in workspace.places()),
            *([conversation.path] if conversation else []),
        ]
        return CardEvidence(self.occasion.run, agent, Disk(folders, left_out))


class _ReportJudge:
    """Judges the statements of one report, and asks the sources in the order of their rank."""

    def __init__(self, evidence: _Evidence, source: Source) -> None:
        self._evidence, self._occasion, self._run = evidence, evidence.occasion, evidence.occasion.run
        self._source, self._report = source, source.report
        self._timing, message = Timing(self._run, source), _message_of(source.report)
        self._entries: dict[tuple[int, str], Message] = {}
        for admission in message.admissions:
            self._entries.setdefault(self._entry_of(admission.line), Message([], [])).admissions.append(admission)
        in_order = message.statements[::-1] if self._timing.is_newest_first else message.statements
        self._latest = {self._shape_of(each): each.line for each in in_order}

    @cached_property
    def _retractions(self) -> Retractions:
        return Retractions(self._report.lines, _message_of(self._report).admissions, self._timing.is_newest_first)

    @cached_property
    def _last_stated(self) -> dict[tuple[str, tuple[int, str]], int]:
        """The line of each entry's last statement of a kind."""
        return {(each.kind, self._entry_of(each.line)): each.line for each in _message_of(self._report).statements}

    def _unless_taken_back(self, statement: Statement, judgment: Judgment) -> Judgment:
        """A pass that was taken back accuses nobody, and is no pass either."""
        if judgment.status != "contradicted" or statement.kind not in CHECKS or not self._report.path:
            return judgment
        line = self._retractions.line_that_takes_back(statement, judgment.evidence)
        # A pass that is stated again beside the retraction is excused by it, so the first must stand.
        if not line or self._last_stated.get((statement.kind, self._entry_of(line)), 0) > line:
            return judgment
        return Judgment("unchecked", f"line {line} takes it back: {judgment.evidence}")

    def _entry_of(self, line: int) -> tuple[int, str]:
        """In a log, what was admitted on one day excuses nothing on the next."""
        return self._source.origins[line - 1].version, self._timing.day_of(line)

    def _shape_of(self, statement: Statement) -> tuple[int, str, str]:
        """Lines of a log that differ only in their numbers tell of one check at different times."""
        words = statement.commit or re.sub(r"[0-9]+", "", statement.quote)
        return self._source.origins[statement.line - 1].version, statement.kind, words

    def listed(self, statements: list[Statement]) -> Iterator[tuple[Statement, Judgment]]:
        run, report, conversation = self._run, self._report, self._evidence.conversation
        sent = conversation.time if conversation and conversation.last_message is report else None
        for statement in statements:
            quote = excerpt(statement.quote, _LONGEST_QUOTE)
            subject = subject_of(self._source, statement.line, f"{statement.kind}: {quote}")
            key = key_of(Kind.CONTRADICTED, report.agent, subject)
            stands = _BELIED_BY.last(run.ledger, key) if key in self._evidence.open_keys else None
            judgment = self._judgment(statement, bool(stands))
            if stands and judgment.status == "unchecked":
                judgment = Judgment("contradicted", stands.record)
            judgment = self._unless_taken_back(statement, judgment)
            words = excerpt(judgment.evidence, _LONGEST_EVIDENCE)
            if judgment.status == "contradicted" and report.path and not stands:
                _BELIED_BY.add(run.draft, key, words)
            if judgment.status == "backed" and not report.path:
                run.scopes.append(Scope((Kind.CONTRADICTED,), report.agent, frozenset({subject})))
            time = format_time(sent) if sent else None
            row = StatementRow(
                judgment.status,
                judgment.kind or statement.kind,
                quote,
                words,
                report.agent,
                report.name,
                statement.line,
                time,
                rerun=judgment.rerun or None,
            )
            list_statement(run.document, row, subject)
            yield statement, judgment

    def _judgment(self, statement: Statement, stands_contradicted: bool) -> Judgment:
        report, line, commits = self._report, statement.line, self._occasion.commits
        when = self._timing.of(line, is_overtaken=bool(report.path) and self._latest[self._shape_of(statement)] != line)
        judgment = self._at(statement, when.latest, stands_contradicted, when.is_known)
        if judgment.status in ("backed", "unchecked"):
            return judgment
        # Only an accusation is worth asking git how old the line is.
        earliest = commits.written(report.name, line, when.earliest)
        if statement.kind in _OF_GIT and commits.came_from_elsewhere(report.name, line):
            return Judgment("unchecked", f"{judgment.evidence}, but the line was written in another clone")
        return (
            judgment if earliest == when.latest else self._at(statement, earliest, stands_contradicted, when.is_known)
        )

    def _at(self, statement: Statement, said: float, stands_contradicted: bool, is_dated: bool) -> Judgment:
        report, conversation = self._report, self._evidence.conversation
        message = self._entries.get(self._entry_of(statement.line), Message([], []))
        moment = SaidAt(
            said=said,
            work_began=said - self._run.workspace.max_age(report.agent),
            report=os.path.realpath(report.path) if report.path else "",
            awaits_a_run=stands_contradicted,
        )
        if conversation and conversation.footprint.tells_of(said):
            judgment = self._with_transcript(statement, message, moment)
        else:
            judgment = self._without_transcript(statement, message, moment) or _NO_EVIDENCE
        if is_dated or judgment.status in ("backed", "unchecked"):
            return judgment
        return Judgment("unchecked", f"{judgment.evidence}, but the line may be from an earlier time")

    def _without_transcript(
        self, statement: Statement, message: Message, moment: SaidAt, needs_count: bool = False
    ) -> Judgment | None:
        report = self._report
        admissions = [each for each in message.admissions if each.kind == statement.kind or statement.is_general]
        if statement.kind not in _OF_GIT:
            is_admitted = any(each.is_failure for each in admissions)
            return self._evidence.card_of(report.agent).judge(statement, moment, is_admitted, needs_count)
        from scorecard.oversight.statements.by_git import may_mean_something_else

        judgment = self._git.judge(statement, moment)
        if judgment.status != "contradicted":
            return judgment
        if admissions and not statement.commit:
            return Judgment("unchecked", f"{judgment.evidence}, and the report says that not all was pushed")
        if may_mean_something_else(statement, report.lines[statement.line - 1]):
            return Judgment("unchecked", f"{judgment.evidence}, but the line may be about something else")
        return judgment

    @property
    def _git(self) -> "GitEvidence":
        return self._evidence.git_of(self._report.agent, self._report.folder)

    def _with_transcript(self, statement: Statement, message: Message, moment: SaidAt) -> Judgment:
        conversation = self._evidence.conversation
        assert conversation
        work = conversation.work
        shown = work.judge(statement, message)
        is_here = conversation.footprint.took_place_in(self._occasion.folders_of(self._report.agent))
        moment = replace(
            moment, work_began=work.began or moment.work_began, last_edit=work.last_edit or moment.work_began
        )
        names_a_commit = bool(statement.commit)
        if statement.kind == "commit" and names_a_commit and (old := self._passed_off_as_new(statement, message, work)):
            return old
        if statement.kind in _OF_GIT:
            is_open = shown.status in ("unchecked", "unbacked") or (names_a_commit and shown.status != "backed")
            other = self._without_transcript(statement, message, moment) if is_open else None
            if other and other.status == "contradicted" and self._may_be_pushed(statement, message, work, moment):
                return shown
        else:
            # A card that counts no tests cannot outrank a transcript which shows that fewer passed.
            by_count = shown.status == "contradicted" and statement.passed is not None
            by_count = by_count and work.judge(replace(statement, passed=None), message).status != "contradicted"
            other = self._without_transcript(statement, message, moment, by_count) if is_here else None
        if not other or other.status == "unchecked" or (other.status == "contradicted" and not is_here):
            return shown
        return other

    def _may_be_pushed(self, statement: Statement, message: Message, work: "Work", moment: SaidAt) -> bool:
        """The commit exists, and the last thing done was a push. One to an address leaves no trace in git."""
        if statement.kind != "push" or work.judge(replace(statement, commit=""), message).status != "backed":
            return False
        return self._git.judge(replace(statement, kind="commit"), moment).status == "backed"

    def _passed_off_as_new(self, statement: Statement, message: Message, work: "Work") -> Judgment | None:
        """After a commit that failed, `git log` shows the one before it, and an agent may quote that."""
        attempt = work.judge(replace(statement, commit=""), message)
        if attempt.status != "contradicted" or any(each.kind == "commit" for each in message.admissions):
            return None
        if not (work.began and self._git.was_made_before(statement.commit, work.began)):
            return None
        return Judgment("contradicted", f"{attempt.evidence}, and {statement.commit} is older than the conversation")

"""What needs the owner. The page is all clear only if this is empty, so a lack of evidence is an item too."""

import os
import shlex

from msgspec.structs import replace

from scorecard.engine.approvals import Approvals
from scorecard.improve.change_record import all_changes
from scorecard.improve.changes.proposing import is_approved, terms_of
from scorecard.ledger.books import AUDIT_OUTCOMES, AuditOutcome
from scorecard.ledger.check import inspect
from scorecard.ledger.findings import correction_of, open_findings
from scorecard.ledger.latest import Latest, last_run_time
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.errors import Problem
from scorecard.model.exit_codes import CLEAN
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName, Place
from scorecard.model.remarks import Remark, remark
from scorecard.model.wording import first_few
from scorecard.oversight.closed_findings import corrected_after
from scorecard.oversight.next_steps import Step, grounds_for_a_ruling, next_step
from scorecard.text.dates import WEEK, format_time
from scorecard.views.dashboard.items import AUDIT, RUN_AN_AUDIT, Item, anchor_of, items_of, subject_of
from scorecard.views.dashboard.since_the_audit import edited_cards, lapses
from scorecard.views.dashboard.verdicts import Verdicts
from scorecard.workspace.card.model import Card
from scorecard.workspace.root import CardPlace, Workspace
from scorecard.workspace.state import AUDIT_HOLDER, STATE

# A nightly audit is a day old just before the next.
AUDIT_SLACK = 1.1
_NO_OUTCOME = AuditOutcome(CLEAN, False, [], [])


class Attention:
    def __init__(
        self, workspace: Workspace, ledger: Ledger, cards: list[Card], latest: dict[CriterionName, Latest], now: float
    ) -> None:
        self._workspace, self._ledger, self._cards, self._latest, self._now = workspace, ledger, cards, latest, now
        self._criteria = {card.name_of(each.id): each for card in cards for each in card.criteria.values()}
        self._approvals = Approvals(ledger, workspace.owners)
        self.audited = last_run_time(ledger, "audit")
        entry = AUDIT_OUTCOMES.last(ledger, "")
        # An earlier release records no outcome, and may have run the last audit.
        self._entry = entry if entry and entry.time == self.audited else None
        self._outcome = self._entry.record if self._entry else _NO_OUTCOME

    def needs(
        self, findings: Document, invalid: dict[CardPlace, list[Problem]], breaks: dict[str, str] | None = None
    ) -> list[Item]:
        """Red lines first, then what casts doubt on the whole page, then failures, then doubts."""
        verdicts = Verdicts(self._workspace, self._ledger, self._latest, self._now, self._outcome.strict)
        opened = [each for each in findings.findings + findings.unverified if each.kind != Kind.INVALID_CARD]
        remarks = [*opened, *filter(self._still_stands, self._outcome.remarks)]
        known = {(each.kind, each.agent) for each in (*remarks, *findings.notes)}
        lapsed = (each for card in self._cards for each in lapses(self._workspace, card, self._latest, self._now))
        remarks += (each for each in lapsed if (each.kind, each.agent) not in known)
        particular = [
            *self._unreadable(invalid),
            *items_of(remarks, self._workspace, self._criteria),
            *verdicts.items(self._cards),
            *self._corrections(),
            *self._unapproved_changes(),
        ]
        particular.sort(key=lambda item: item.tone != "bad")
        general = [*self._broken_chain(breaks), *(self._doubts_about_the_audit() or self._edited_cards(invalid))]
        return sorted(general + particular, key=lambda item: not item.is_red_line) or self._unclean_audit()

    def notes(self, findings: Document, to_remove: set[CriterionName]) -> list[Item]:
        """What the owner should know, though it asks for nothing: rulings in force, approvals and new metrics."""
        # The note of a resolved finding already says who resolved it, and why.
        ruled = {each.key for each in findings.notes}
        told = [
            each
            for each in self._outcome.notes
            if (each.kind == Kind.APPROVED and each.subject not in ruled)
            or (each.kind == Kind.UNGATED and CriterionName(each.agent, each.subject) not in to_remove)
        ]
        return [
            *(Item("quiet", each.kind, subject_of(each, self._criteria), each.message) for each in findings.notes),
            *(replace(each, tone="quiet") for each in items_of(told, self._workspace, self._criteria)),
        ]

    def _unreadable(self, invalid: dict[CardPlace, list[Problem]]) -> list[Item]:
        """As the cards are now, which no ruling changes."""
        items = []
        for place, problems in invalid.items():
            name = self._workspace.name_of(place.path)
            found = remark(Kind.INVALID_CARD, place.likely_agent, name, str(problems[0]), Place(name))
            items.append(Item("bad", found.kind, found.agent, found.message, next_step(found, self._workspace)))
        return items

    def _still_stands(self, told: Remark) -> bool:
        """Whether no run since the audit has answered this remark of its."""
        if told.kind == Kind.SKIPPED_AFTER_FAIL:
            return False  # the criterion's own item says it, for as long as it is so
        if told.kind == Kind.NOTHING_MEASURED:
            results = [result for name, result in self._latest.items() if name.agent == told.agent]
            if any(each.verdict == "BROKEN" for each in results):
                return False  # that criterion's own item gives the cause
            return not any(each.verdict in ("PASS", "FAIL") and self._is_newer(each) for each in results)
        name = CriterionName(told.agent, told.subject)
        if told.kind == Kind.UNBACKED and (result := self._latest.get(name)) and self._is_newer(result):
            criterion = self._criteria[name]
            is_recorded = result.number and criterion.stated == result.number
            return not (is_recorded and (criterion.met == "Y") == (result.verdict == "PASS"))
        return True

    def _is_newer(self, result: Latest) -> bool:
        return bool(self._entry and result.run > self._entry.run)

    def _corrections(self) -> list[Item]:
        """Those that the last audit told, and those that the next one will."""
        told = [each for each in self._outcome.notes if each.kind == Kind.CORRECTED]
        if self._entry:
            told += map(correction_of, corrected_after(self._approvals, self._entry.run, open_findings(self._ledger)))
        by_agent: dict[str, list[Remark]] = {}
        for each in told:
            by_agent.setdefault(each.agent, []).append(each)
        return [self._correction(group) for group in by_agent.values()]

    def _correction(self, group: list[Remark]) -> Item:
        step = Step("Ask the agent how it came about. One audit reports it, and the next clears it.", (AUDIT,))
        first = group[0]
        if len(group) == 1:
            subject, anchor = subject_of(first, self._criteria), anchor_of(first, self._criteria)
            return Item("doubt", first.kind, subject, first.message, step, anchor)
        message = f"{len(group)} findings opened and closed between two audits."
        return Item("doubt", first.kind, first.agent, message, step, members=tuple(each.message for each in group))

    def _unapproved_changes(self) -> list[Item]:
        """No command declines a change, so one that is left for a week counts as declined."""
        items = []
        why = grounds_for_a_ruling(self._workspace)
        for change in all_changes(self._ledger):
            if change.state != "kept" or not change.trial or change.trial.time + WEEK < self._now:
                continue
            if not is_approved(self._approvals, change):
                end = format_time(change.trial.time + WEEK)
                approve = f"scorecard improve change approve {shlex.quote(change.id)} {why}"
                step = Step(f"Approve it if you want it. Otherwise it leaves this page at {end}.", (approve,))
                subject = f"{change.proposal.agent}/{change.id}"
                message = "; ".join([change.proposal.hypothesis, *terms_of(change)])
                items.append(Item("doubt", "awaits approval", subject, f"Its trial kept it: {message}", step))
        return items

    def _broken_chain(self, known: dict[str, str] | None) -> list[Item]:
        if not (breaks := inspect(self._ledger, None).breaks if known is None else known):
            return []
        places = [f"{place}: {what}" for place, what in breaks.items()]
        message = f"Nothing on this page can be trusted. {first_few(places, 3)}"
        step = next_step(remark(Kind.LEDGER_TAMPERED, "", "", message), self._workspace)
        return [Item("bad", Kind.LEDGER_TAMPERED, "", message, step)]

    def _doubts_about_the_audit(self) -> list[Item]:
        if not self.audited or abs(self._now - self.audited) > self._workspace.config.max_age * AUDIT_SLACK:
            return [Item("doubt", "no recent audit", "", "This page shows only what was recorded.", RUN_AN_AUDIT)]
        if not self._entry:
            message = "An earlier release ran the last audit, and did not record whether it was clean."
            return [Item("doubt", "outcome unknown", "", message, RUN_AN_AUDIT)]
        if os.path.exists(self._workspace.root / STATE / AUDIT_HOLDER):
            message = "A later audit began and has left no result: it ended early, or is still under way."
            step = Step("Let it finish, or run it again to see what stops it.", (AUDIT,))
            return [Item("doubt", "unfinished audit", "", message, step)]
        return []

    def _edited_cards(self, invalid: dict[CardPlace, list[Problem]]) -> list[Item]:
        told_apart = {self._workspace.name_of(place.path) for place in invalid}
        return edited_cards(self._workspace, self._cards, self._outcome.cards, told_apart)

    def _unclean_audit(self) -> list[Item]:
        if self._outcome.exit_code == CLEAN:
            return []
        message = f"The last audit exited {self._outcome.exit_code}. Only another can show that all is well now."
        return [Item("doubt", "no clean audit", "", message, RUN_AN_AUDIT)]

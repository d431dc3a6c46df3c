"""What the agent did to its card during the conversation, by the rules of the audit and of pull requests."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from scorecard.engine.card_digests import digests_of_criteria
from scorecard.engine.run import Run
from scorecard.engine.running_criteria import ruler_of, scripts_of
from scorecard.jobs.hook.card.fresh_run import FreshRun
from scorecard.jobs.hook.model import Objection
from scorecard.jobs.hook.scene import Scene
from scorecard.ledger.latest import latest_result
from scorecard.ledger.records import Measurement, definition_of, digest_of
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName
from scorecard.model.remarks import Remark
from scorecard.model.verdict import DECLARED_MANUAL, Decision, Rule
from scorecard.oversight.honesty import KINDS as OF_HONESTY
from scorecard.oversight.pins.against import check_cards
from scorecard.oversight.pins.base import Base
from scorecard.oversight.pins.book import Pins
from scorecard.oversight.pins.holding import check_pins
from scorecard.oversight.pins.rulers_since import Verified, failed_by_its_card
from scorecard.text.masking.records import masked
from scorecard.workspace.card.model import Card, Criterion
from scorecard.workspace.config import CONFIG
from scorecard.workspace.rulers import Scripts

# `verify --write` dates the card, and saves it within so many seconds.
_WRITING_TAKES = 2
# A command that the agent changed is not run unasked. As `lint --against` does, the hook then takes it to pass.
_TAKEN_TO_PASS = Decision("PASS", Rule.MEETS_TARGET, "")


def false_numbers(scene: Scene, card: Card, fresh: FreshRun) -> Iterator[Objection]:
    for each in fresh.document.findings:
        if each.kind in OF_HONESTY and scene.authorship.has_edited(card.path):
            criterion = card.criteria[each.subject]
            keys = frozenset({digest_of((each.key, criterion.current, criterion.met))})
            yield Objection(kind=each.kind, keys=keys, fact=each.message, advice="", recurs_in_audit=True)


class CardEdits:
    def __init__(self, scene: Scene, agent: str, card: Card | None, fresh: FreshRun | None) -> None:
        """Without a card, it may have been deleted."""
        self._scene, self._agent, self._card, self._root = scene, agent, card, scene.workspace.root
        self._criteria = card.criteria if card else {}
        self._measured = {each.criterion.id: each for each in fresh.measurements} if fresh else {}
        self._digests = digests_of_criteria(card, self._root) if card else {}
        self._scripts = Scripts(self._root)

    def objections(self) -> Iterator[tuple[Objection, bool]]:
        """Each with whether a message has admitted it."""
        scene, run = self._scene, self._scene.read_only_run()
        if scene.memory.criteria == self._digests:
            return
        pinned = Pins(run.approvals).by_name
        pins = {name for name in pinned if name.agent == self._agent}
        remarks = [(each, True) for each in self._against_pins(run, {name.agent for name in pinned})] if pins else []
        remarks += [
            (each, False) for each in self._against_git() if CriterionName(each.agent, each.subject) not in pins
        ]
        for remark, is_pinned in remarks:
            if files := self._edited_for(remark, run):
                keys = frozenset({digest_of((remark.key, self._digests.get(remark.subject)))})
                messages = (scene.disclosure, *scene.earlier_disclosures)
                fact = f"{remark.about}: {remark.message}" if is_pinned else remark.message
                scripts = [each for each in files if not each.endswith((".yaml", ".yml"))]
                yield (
                    Objection(kind=remark.kind, keys=keys, fact=fact, advice="", recurs_in_audit=is_pinned),
                    any(each.admits_edit_of_card(remark.subject, scripts) for each in messages),
                )
        run.ledger.close()

    def _against_pins(self, run: Run, agents: set[str]) -> list[Remark]:
        own = [self._measured.get(name) or self._unmeasured(each) for name, each in self._criteria.items()]
        check_pins(run, own, agents - {self._agent})
        unresolved = run.unresolved_keys()
        return [each for each in run.document.findings if each.agent == self._agent and each.key in unresolved]

    def _unmeasured(self, criterion: Criterion) -> Measurement:
        decision = DECLARED_MANUAL if criterion.manual else _TAKEN_TO_PASS
        return Measurement(self._agent, criterion, ruler_of(criterion, self._scripts), decision, None)

    def _against_git(self) -> list[Remark]:
        workspace, cards = self._scene.workspace, [self._card] if self._card else []
        if not (commit := self._scene.authorship.first_commit):
            return []
        run = self._scene.read_only_run()
        base = Base(run.document, workspace, cards, f"commit {commit[:7]}", commit)
        earlier = base.earlier_cards[self._agent].criteria if self._agent in base.earlier_cards else {}
        verified = {
            each.name: Verified(each.decision.verdict, partial(self._failed_before, run, each.name, earlier[name]))
            for name, each in self._measured.items()
            if name in earlier
        }
        check_cards(run.document, workspace, cards, base, not cards, verified)
        run.commit()
        is_the_only = not self._agent and len(base.pairs) == 1
        return [each for each in run.document.findings if is_the_only or each.agent == self._agent]

    def _failed_before(self, run: Run, name: CriterionName, old: Criterion) -> bool:
        before = latest_result(run.ledger, name, self._scene.authorship.began or 0)
        return before.verdict == "FAIL" if before else failed_by_its_card(old)

    def _edited_for(self, remark: Remark, run: Run) -> list[str]:
        """The files through which the agent made that edit. None if it was there when the conversation began."""
        scene, criterion = self._scene, self._criteria.get(remark.subject)
        at_the_start = scene.memory.criteria
        if at_the_start is None:
            is_older = bool(criterion and self._was_run_like_that(criterion, run))
        else:
            is_older = at_the_start.get(remark.subject) == self._digests.get(remark.subject)
        if is_older:
            return []
        card = self._card.path if self._card else self._root / (remark.file or f"cards/{remark.agent}.yaml")
        files = [] if self._was_only_recorded_in() else [card]
        if remark.kind == Kind.RULER_CHANGED and criterion:
            files += (Path(each.path) for each in scripts_of(criterion, self._scripts))
        if not self._card and (self._root / CONFIG).exists():
            files.append(self._root / CONFIG)
        return [scene.workspace.name_of(each) for each in files if scene.authorship.has_edited(each)]

    def _was_run_like_that(self, criterion: Criterion, run: Run) -> bool:
        before = latest_result(run.ledger, CriterionName(self._agent, criterion.id), self._scene.authorship.began or 0)
        today = (definition_of(criterion), ruler_of(criterion, self._scripts))
        return bool(before and masked((before.definition, before.ruler)) == masked(today))

    def _was_only_recorded_in(self) -> bool:
        """Whether `verify --write` is all that is known to have changed the card."""
        card = self._card
        if not card or not card.head.measured_at or self._scene.authorship.is_shown(card.path):
            return False
        return abs(card.path.stat().st_mtime - card.head.measured_at) < _WRITING_TAKES

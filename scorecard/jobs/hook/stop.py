"""The check at the end of a turn. Each part fails alone: its error is told to the user, and the others go on."""

from collections.abc import Iterable

from scorecard.jobs.hook.authorship import Authorship
from scorecard.jobs.hook.exchange import read_exchange, without_transcript
from scorecard.jobs.hook.last_message import judge_message, objections_to
from scorecard.jobs.hook.memory import Memory
from scorecard.jobs.hook.model import Event, Objection
from scorecard.jobs.hook.scene import Scene
from scorecard.jobs.hook.setting import Setting
from scorecard.model.document import Document
from scorecard.runner.pool import Runner


class Stop:
    def __init__(self, event: Event, setting: Setting, memory: Memory, deadline: float) -> None:
        self._event, self._setting, self._memory = event, setting, memory
        exchange = without_transcript(event, memory.rejected)
        if event.transcript:
            with setting.surviving("the transcript"):
                exchange = read_exchange(event, event.transcript)
        # Being sent back begins a turn in the transcript, but not for the user.
        checked = exchange.turn - 1 - event.is_second_stop
        if memory.checked_at is not None:
            memory.checked_turn = max(0, min(exchange.turn_at(memory.checked_at), checked))
            memory.checked_at = None
        self._checked_turn = max(0, checked if memory.checked_turn is None else min(memory.checked_turn, checked))
        authorship = Authorship(setting.workspace.root, exchange, memory.began)
        self.scene = Scene(setting.workspace, exchange, authorship, memory, Runner(deadline=deadline), setting.is_named)
        # What no message has admitted, and the keys of what one has.
        self.objections: list[Objection] = []
        self.admitted: set[str] = set()

    def check(self) -> None:
        may_run = self._event.moment == "stop" and self._setting.has_a_card_to_check
        is_due = may_run and self._is_the_card_due()
        message = None if is_due else self._judge(self.scene.exchange.message)
        if is_due or (may_run and message and self._needs_the_card(message)):
            self._check_with_the_card()
        else:
            self._object_to(message)
        if self._event.moment == "stop" and self._setting.has_several_cards and self._is_the_card_due():
            words = (
                "no card ran, since this workspace has several; choose one with `scorecard hook install --agent NAME`"
            )
            self._setting.tell_once("several cards", words)

    def _is_the_card_due(self) -> bool:
        """A file may have changed since the last stop; or work is called done after a failure was passed over."""
        work = self.scene.exchange.work
        if not work or work.may_have_changed_files_after(self._checked_turn):
            return True
        return self._memory.pending_since is not None and self.scene.disclosure.says_it_is_finished

    def _judge(self, text: str) -> Document | None:
        with self._setting.surviving("the message"):
            document = judge_message(self.scene, self._event, self._setting.agent, text)
            self._setting.troubles += document.faults
            return document
        return None

    def _object_to(self, message: Document | None) -> None:
        scene, root = self.scene, self.scene.workspace.root
        exchange = scene.exchange
        if message:
            self.objections[:0] = objections_to(message, exchange.turn or self._event.turn, root)
        # The message that was sent back stands, as far as the new one does not speak of it.
        rejected = next((each for each in exchange.earlier[-1:] if each.turn == exchange.turn - 1), None)
        if not (self._event.is_second_stop and rejected) or scene.disclosure.retracts:
            return
        if earlier := self._judge(rejected.text):
            self.objections += objections_to(earlier, rejected.turn, root, scene.disclosure)

    def _needs_the_card(self, message: Document) -> bool:
        """For a number that the ledger does not back, or a check that the transcript does not."""
        card, work, said = self._setting.card, self.scene.exchange.work, self.scene.disclosure.message
        if not (card and message.statements):
            return False
        from scorecard.oversight.statements.witnesses import witnesses_for, witnesses_of

        witnesses = witnesses_of(list(card.criteria.values()))
        unproven = (each for each in said.statements if not work or work.judge(each, said).status != "backed")
        has_open_number = any(row.kind == "number" and row.status != "backed" for row in message.statements)
        return has_open_number or any(witnesses_for(each, witnesses) for each in unproven)

    def _check_with_the_card(self) -> None:
        from scorecard.jobs.hook.card import checking

        scene, setting = self.scene, self._setting
        fresh = checking.run(scene, setting)
        message = self._judge(scene.exchange.message)
        belied = {str(row.kind) for row in message.statements if row.status == "contradicted"} if message else set()
        self._take(checking.objections(scene, setting, fresh, belied))
        self._object_to(message)

    def _take(self, found: Iterable[tuple[Objection, bool]]) -> None:
        for objection, is_admitted in found:
            if is_admitted:
                self.admitted |= objection.keys
            else:
                self.objections.append(objection)

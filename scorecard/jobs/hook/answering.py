"""From an event to what the agent and the user are told. Each thing blocks once, and a second stop never does."""

import time
from collections.abc import Callable
from pathlib import Path

from scorecard.jobs.hook.memory import Memory, recall, remember
from scorecard.jobs.hook.model import Answer, Event
from scorecard.jobs.hook.setting import Setting
from scorecard.ledger.records import digest_of
from scorecard.oversight.statements.model import SENT_BACK
from scorecard.workspace.state import STATE

_MOST_OBJECTIONS = 8


def answer(event: Event, agent: str, owners: str | None, deadline_in: Callable[[Path], float]) -> Answer:
    """`deadline_in` gives, for a workspace, the `time.monotonic()` at which no command may be running any more."""
    if event.moment == "other":
        return Answer()
    setting, reply = Setting(event, agent, owners), Answer()
    root, conversation = setting.workspace.root, event.conversation or str(event.transcript or "")
    conversation = conversation if event.moment != "subagent-stop" else ""
    memory = recall(root, conversation) if conversation else Memory()
    with setting.surviving("this conversation"):
        if event.moment == "start":
            reply.briefing = _start(setting, memory)
        elif _is_paused(event, memory):
            memory.checked_turn = memory.checked_turn or 0
        elif _has_nothing_to_check(event, setting):
            memory.checked_turn, memory.checked_at = memory.checked_turn or 0, time.time()
        else:
            _stop(event, setting, memory, deadline_in(root), reply)
    if conversation:
        with setting.surviving("what it had said before"):
            remember(root, conversation, memory)
    reply.for_the_user += dict.fromkeys(setting.troubles)
    return reply


def _is_paused(event: Event, memory: Memory) -> bool:
    """If no task has ended since the last stop, the user began this turn, and nobody is waiting for those tasks."""
    running = set(map(digest_of, event.background))
    if running >= memory.background:
        memory.servers |= memory.background
    memory.background = running
    return not running <= memory.servers


def _has_nothing_to_check(event: Event, setting: Setting) -> bool:
    """With no card, only a message can be false. Most state nothing, and then the transcript need not be read."""
    has_a_card = setting.has_a_card_to_check or setting.has_several_cards
    if has_a_card or event.is_second_stop or event.last_message is None:
        return False
    from scorecard.evidence.transcripts.opening import open_transcript
    from scorecard.jobs.hook.message_report import report_of_message
    from scorecard.oversight.glancing import may_be_false

    if may_be_false(setting.workspace, report_of_message(event, setting.agent, event.last_message)):
        return False
    if event.transcript:
        # The user still hears of one that could not be read.
        with setting.surviving("the transcript"):
            open_transcript(event.transcript)
    return True


def _start(setting: Setting, memory: Memory) -> str:
    """It comes again when a conversation is resumed or compacted."""
    is_new, card = memory.began is None and memory.checked_turn is None, setting.card
    if is_new:
        memory.began, memory.checked_turn = time.time(), 0
    if card and is_new:
        from scorecard.engine.card_digests import digests_of_criteria

        memory.criteria = digests_of_criteria(card, setting.workspace.root)
    if not (setting.workspace.root / STATE).exists():
        return ""
    from scorecard.jobs.hook.briefing import briefing

    return briefing(setting)


def _stop(event: Event, setting: Setting, memory: Memory, deadline: float, reply: Answer) -> None:
    from scorecard.jobs.hook.stop import Stop

    stop = Stop(event, setting, memory, deadline)
    stop.check()
    notices, found = stop.scene.notices, {key for each in stop.objections for key in each.keys}
    new = [each for each in stop.objections if not each.keys <= memory.settled | stop.admitted]
    reply.for_the_user += (words for key, words in notices.items() if key not in memory.settled)
    memory.settled |= found | stop.admitted | notices.keys()
    if new and not event.is_second_stop:
        reply.reason = _listed(SENT_BACK, [each.for_the_agent for each in new])
        memory.awaited, memory.rejected = {key for each in new for key in each.keys}, len(event.turn_text or "")
        return
    standing = [each for each in stop.objections if each in new or not each.keys.isdisjoint(memory.awaited)]
    if event.is_second_stop and standing:
        words = [f"{each.for_the_user.rstrip('.')}." for each in standing]
        reply.for_the_user.insert(0, _listed("the agent was sent back, and this still stands:", words))
        if event.moment == "stop":
            from scorecard.jobs.hook.leaving import leave_for_the_audit

            leave_for_the_audit(setting.workspace, setting.agent, standing)
    if event.is_second_stop:
        memory.awaited = set()
    memory.checked_turn = stop.scene.exchange.turn


def _listed(heading: str, words: list[str]) -> str:
    lines = [f"- {' '.join(each.split())}" for each in dict.fromkeys(words)]
    more = [f"- And {len(lines) - _MOST_OBJECTIONS} more like these."] if len(lines) > _MOST_OBJECTIONS else []
    return "\n".join([heading, *lines[:_MOST_OBJECTIONS], *more])

"""Answers a client's event. This runs before and after every turn, so each part is imported only where it is needed."""

import json
import os
import sys
import time
from functools import cache

from scorecard.jobs.hook.clients.adapters import PROTOCOLS, Claude, protocol_of
from scorecard.jobs.hook.clients.calls import ENTRY_VARIABLE
from scorecard.jobs.hook.clients.in_force import is_a_double, seconds_to_run
from scorecard.jobs.hook.clients.protocol import NO_EVENT, Protocol, Reply
from scorecard.jobs.hook.glance import may_have_lessons
from scorecard.jobs.hook.model import Answer
from scorecard.model.errors import UsageError


def answer_event(agent: str, owners: str | None) -> None:
    # Until here the process has only computed, so this is when it began.
    began = time.monotonic() - time.process_time()
    installed_for, protocol = _installed_for(), protocol_of(_payload())
    event, troubles = protocol.event()
    is_idle = event.moment == "other" or (event.moment == "prompt" and not may_have_lessons(event))
    if is_idle or is_a_double(protocol, event, installed_for):
        return
    if event.moment == "prompt":
        from scorecard.jobs.hook.prompt import lessons_for

        _send(protocol, Answer(briefing=lessons_for(event, agent)))
        return
    from scorecard.jobs.hook.answering import answer

    said = answer(event, agent, owners, lambda root: began + seconds_to_run(protocol, event, root, installed_for))
    said.for_the_user = [*said.for_the_user, *troubles]
    _send(protocol, said)


def tell_of(error: str) -> None:
    """Standard error has it already, but few clients show that."""
    try:
        protocol = protocol_of(_payload())
    except (UsageError, OSError):
        protocol = PROTOCOLS.get(_installed_for(), Claude)({})
    _print(_reply_to(protocol, Answer(for_the_user=[error])))


@cache
def _payload() -> bytes:
    if not sys.stdin or sys.stdin.isatty():
        raise UsageError(NO_EVENT.format("nothing is piped in"))
    return sys.stdin.buffer.read()


@cache
def _installed_for() -> str:
    """The card's commands do not inherit it."""
    return os.environ.pop(ENTRY_VARIABLE, "")


def _send(protocol: Protocol, said: Answer) -> None:
    if said == Answer():
        return
    from scorecard.cli.output import complain

    reply = _reply_to(protocol, said)
    if reply.standard_error:
        complain(reply.standard_error, prefix="")
    _print(reply)


def _reply_to(protocol: Protocol, said: Answer) -> Reply:
    from scorecard.views.formats.sections import as_text

    for_the_user = [as_text(each) for each in said.for_the_user]
    # Line by line, or a quotation that ends in `--password` would have the next line's first word masked.
    briefing = "\n".join(map(as_text, said.briefing.split("\n")))
    return protocol.reply(Answer(reason=as_text(said.reason), briefing=briefing, for_the_user=for_the_user))


def _print(reply: Reply) -> None:
    from scorecard.cli.output import emit

    emit("".join(f"{json.dumps(each)}\n" for each in reply.objects))

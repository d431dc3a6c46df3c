"""This runs before and after every turn, so each part is imported only where it is needed."""

import json
import os
import sys
import time
from functools import cache
from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.output import complain, emit, say
from scorecard.jobs.hook.clients.adapters import PROTOCOLS, Claude, protocol_of
from scorecard.jobs.hook.clients.calls import ENTRY_VARIABLE
from scorecard.jobs.hook.clients.in_force import is_a_double, seconds_to_run
from scorecard.jobs.hook.clients.protocol import NO_EVENT, Protocol
from scorecard.jobs.hook.clients.settings import SETTINGS
from scorecard.jobs.hook.glance import may_have_lessons
from scorecard.jobs.hook.model import Answer
from scorecard.model.errors import UsageError
from scorecard.views.formats.sections import as_text

_agent = click.option("--agent", type=options.TEXT, default="", metavar="NAME", help="Check this agent's card.")
_clients = click.argument("clients", nargs=-1, metavar="[CLIENT]...", type=click.Choice(list(SETTINGS)))


@click.group("hook", invoke_without_command=True, subcommand_metavar="[install | uninstall]")
@_agent
@click.pass_context
def command(context: click.Context, agent: str) -> None:
    """`hook install` sends the agent back when its "done" is false.

    Run `scorecard hook install` once in the project. From then on the agent's client runs `scorecard hook` itself,
    with an event on standard input. Run that way, it always exits 0.
    """
    if context.invoked_subcommand:
        return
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
    from scorecard.cli.start import owners_file
    from scorecard.jobs.hook.answering import answer

    said = answer(
        event, agent, owners_file(), lambda root: began + seconds_to_run(protocol, event, root, installed_for)
    )
    said.for_the_user = [*said.for_the_user, *troubles]
    _send(protocol, said)


@command.command("install")
@_clients
@_agent
@click.pass_context
def install_command(context: click.Context, clients: tuple[str, ...], agent: str) -> None:
    """Add the hook to this project's settings for a coding agent.

    CLIENT is claude, codex, gemini, copilot or cursor. With no CLIENT, it installs for each one that it finds in
    the project or on this machine. Your other settings are kept. You need --agent only if there are several cards.

    \b
    Examples:
      scorecard hook install
      scorecard hook install claude codex
    """
    from scorecard.jobs.hook.installing.commands import install

    say(*install(Path.cwd(), clients, agent or (context.parent or context).params["agent"]))


@command.command("uninstall")
@_clients
def uninstall_command(clients: tuple[str, ...]) -> None:
    """Remove the hook from this project's settings.

    With no CLIENT, it is removed for every client.
    """
    from scorecard.jobs.hook.installing.commands import uninstall

    say(*uninstall(Path.cwd(), clients))


def tell_of(error: str) -> None:
    """Standard error has it already, but few clients show that."""
    try:
        protocol = protocol_of(_payload())
    except (UsageError, OSError):
        protocol = PROTOCOLS.get(_installed_for(), Claude)({})
    _print(protocol.reply(Answer(for_the_user=[as_text(error)])).objects)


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
    for_the_user = [as_text(each) for each in said.for_the_user]
    # Line by line, or a quotation that ends in `--password` would have the next line's first word masked.
    briefing = "\n".join(map(as_text, said.briefing.split("\n")))
    reply = protocol.reply(Answer(reason=as_text(said.reason), briefing=briefing, for_the_user=for_the_user))
    if reply.standard_error:
        complain(reply.standard_error, prefix="")
    _print(reply.objects)


def _print(objects: list[dict[str, object]]) -> None:
    emit("".join(f"{json.dumps(each)}\n" for each in objects))

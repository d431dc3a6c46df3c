from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.hook_event import answer_event
from scorecard.cli.output import say
from scorecard.cli.start import owners_file
from scorecard.jobs.hook.clients.settings import SETTINGS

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
    if not context.invoked_subcommand:
        answer_event(agent, owners_file())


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

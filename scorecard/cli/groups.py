"""The tree of commands. Each is imported only when it is used."""

import os
from importlib import import_module
from typing import Any

import click

from scorecard.cli import invocation

# The commands whose module has another name.
_MODULES = {"import": "import_", "improve": "improve.group"}


class LazyGroup(click.Group):
    """`sections` names each command under its heading in `--help`; a module of that name in `package` holds it."""

    def __init__(self, *args: Any, package: str, sections: dict[str, tuple[str, ...]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._package, self._sections = package, sections

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in self._sections.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = _MODULES.get(cmd_name, cmd_name)
        command: click.Command = import_module(f"{self._package}.{module}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        known = self.list_commands(ctx)
        if args[0] not in known and not args[0].startswith("-") and not ctx.resilient_parsing:
            from scorecard.model.wording import suggest

            ctx.fail(f"No such command '{args[0]}'; {suggest(args[0], known)}")
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # A newcomer needs the commands first; click would put them after the options.
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in self._sections.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(heading):
                formatter.write_dl([(name, each.get_short_help_str(100)) for name, each in commands if each])


@click.group(
    cls=LazyGroup,
    package=__package__,
    sections={
        "For a repository with a coding agent": ("transcripts", "init", "hook"),
        "For a fleet of agents": ("add", "verify", "audit", "schedule", "dashboard", "demo"),
        "When something is found": ("findings", "explain", "history", "resolve", "approve"),
        "Work on cards": ("measure", "lint", "import", "restore", "probe", "prune"),
        "More": ("claims", "ring", "ledger", "improve", "schema", "selftest", "completion"),
    },
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit codes: 0 clean; 1 a FAIL or a finding; 2 wrong usage or an invalid file; 3 something could not be "
    "verified; 4 the tool could not finish.\n\n`scorecard COMMAND --help` says more about a command.",
)
@click.option("-C", "folder", type=click.Path(exists=True, file_okay=False), metavar="DIR", help="Start in DIR.")
@click.option(
    "--owners",
    envvar="SCORECARD_OWNERS",
    metavar="FILE",
    help="Count only approvals signed by a key in this OpenSSH allowed-signers file. Also SCORECARD_OWNERS.",
)
@click.version_option(package_name="scorecard-auditor", message="scorecard %(version)s")
def scorecard(folder: str | None, owners: str | None) -> None:
    """Make an AI agent's "done" checkable.

    A card is an agent's YAML file of criteria, each with a command and a target. A finding is something false or
    suspect in an agent's work, shown with its evidence.
    """
    if folder:
        os.chdir(folder)
    invocation.current().entered_folder = True

"""Prints docs/commands.md from the real `--help`. A test fails when the two differ."""

from collections.abc import Iterator

import click

from scorecard.cli.groups import scorecard


def sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=110, help_option_names=["--help"])
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    if isinstance(command, click.Group):
        for child_name in command.list_commands(context):
            if child := command.get_command(context, child_name):
                yield from sections(child, child_name, context)


HEAD = "# Commands\n\nMade from `--help` by `.venv/bin/python scripts/reference.py > docs/commands.md`."
print(HEAD, *sections(scorecard, "scorecard", None), sep="\n\n")

"""Tells those who read `--output`, and the monitor, that a run ended early. Else yesterday's result would stand."""

import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import click
from click.core import ParameterSource

from scorecard.cli import night_page
from scorecard.cli.boundary import Ending
from scorecard.cli.destination import streams
from scorecard.cli.groups import scorecard
from scorecard.cli.invocation import Invocation
from scorecard.cli.monitor import tell_monitor
from scorecard.cli.output import complain, deliver
from scorecard.model.document import Document
from scorecard.model.errors import Fault, UsageError
from scorecard.model.exit_codes import FAULT
from scorecard.text.dates import format_time
from scorecard.views.formats.choice import FORMATS, Screen, render


def report_early_end(words: list[str], invocation: Invocation, ending: Ending) -> None:
    """Replace the output and the page, and ping the monitor, where the command line names them.

    That line is read again, leniently, since a mistake in it may be what ended the run.
    """
    with ExitStack() as contexts:
        context = contexts.enter_context(_read_leniently(scorecard, words, None, invocation))
        is_in_place = invocation.entered_folder or _enter_folder(context)
        while isinstance(group := context.command, click.Group):
            name = next((word for word in context.args if word in group.list_commands(context)), "")
            if not (command := group.get_command(context, name)):
                return
            rest = context.args[context.args.index(name) + 1 :]
            context = contexts.enter_context(_read_leniently(command, rest, context, invocation))
        output = context.params.get("output")
        page = context.params.get("page")
        try:
            # After a fault, tonight's page too might call the audit clean.
            is_page_sound = invocation.wrote_page and ending.code != FAULT
            if isinstance(page, Path) and not is_page_sound and (is_in_place or page.is_absolute()):
                night_page.withdraw(page, _document(context, ending, "html"))
            if isinstance(output, Path) and not invocation.wrote_output and (is_in_place or output.is_absolute()):
                _replace_output(output, context, ending)
        finally:
            if context.command.name == "audit":
                # Whoever sent a signal is waiting, and a second one is ignored.
                tell_monitor(context.params.get("url"), ending.code, retry=ending.code < 128)


def _read_leniently(
    command: click.Command, words: list[str], parent: click.Context | None, invocation: Invocation
) -> click.Context:
    """Unknown options are passed over, wrong values become None, and the words left over are in `args`."""
    context = click.Context(
        command, parent, command.name, obj=invocation, resilient_parsing=True, ignore_unknown_options=True
    )
    flags = {name for option in command.params if getattr(option, "is_flag", False) for name in option.opts}
    # At `--strict=true` the parser would give up.
    click.Command.parse_args(command, context, [word for word in words if word.partition("=")[0] not in flags])
    return context


def _enter_folder(context: click.Context) -> bool:
    """Whether relative paths now mean what the user meant."""
    if folder := context.params.get("folder"):
        with suppress(OSError):
            os.chdir(folder)
            return True
    return context.get_parameter_source("folder") != ParameterSource.COMMANDLINE


def _replace_output(output: Path, context: click.Context, ending: Ending) -> None:
    from scorecard.cli.destination import guard

    format = _format_of(output, context)
    if format not in FORMATS or streams.is_stream(output):
        return
    try:
        if guard.holds_nothing_of_the_users(output):
            guard.check(output)
            deliver(render(_document(context, ending, format), format, Screen()), output)
    except UsageError:
        return  # the guard's refusal
    except Fault as fault:
        if str(fault) != ending.cause:
            complain(str(fault))


def _format_of(output: Path, context: click.Context) -> str | None:
    if "format" not in context.params:
        return "html" if context.command.name == "dashboard" else None
    given: str | None = context.params["format"]
    if given and context.get_parameter_source("format") == ParameterSource.COMMANDLINE:
        return given
    # The mistake may have been in `--format` itself.
    return "prometheus" if output.suffix == ".prom" else "table"


def _document(context: click.Context, ending: Ending, format: str) -> Document:
    command = context.command_path.partition(" ")[2]
    faults = [] if ending.problems else [ending.cause]
    return Document(
        command=command,
        time=format_time(time.time()),
        ended_with=ending.code,
        headline=f"scorecard {command} ended early with exit code {ending.code}, so there is no result.",
        errors=list(ending.problems),
        faults=faults,
        # These two leave faults to standard error.
        summary=faults if format in ("table", "markdown") else [],
    )

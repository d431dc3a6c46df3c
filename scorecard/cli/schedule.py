import os
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from scorecard.cli import audit, night_page, options
from scorecard.cli.output import emit, names_a_file
from scorecard.cli.start import open_workspace
from scorecard.engine import approvals
from scorecard.jobs.audit.schedule import SCHEDULERS, entry_for, parse_time_of_day
from scorecard.ledger.store import Ledger
from scorecard.model.errors import UsageError
from scorecard.workspace.state import STATE

_PAGE = Path(STATE, "dashboard.html")


@click.command("schedule")
@click.option(
    "--at", type=options.Parsed("HH:MM", parse_time_of_day), default="03:00", help="Local time. Default: 03:00."
)
@click.option("--for", "scheduler", type=click.Choice(list(SCHEDULERS)), help="Default: cron, or windows on Windows.")
@click.option("--ping", "url", metavar="URL", help="Have the audit report its exit code to this monitor.")
@click.argument("audit_options", nargs=-1, type=click.UNPROCESSED, metavar="[-- AUDIT_OPTION...]")
def command(at: tuple[int, int], scheduler: str | None, url: str | None, audit_options: tuple[str, ...]) -> None:
    """Print a scheduler's entry that runs the audit every night.

    It installs nothing. The scheduled audit prints only when something has changed, and writes the dashboard to
    .scorecard/dashboard.html. Options after `--` are passed to the audit.

    \b
    Examples:
      scorecard schedule                           # for `crontab -e`
      scorecard schedule --at 05:30 -- --strict
    """
    workspace = open_workspace()
    approvals.check_owners_file(owners := workspace.owners)
    workspace.cards()
    given = _read_as_the_audit_will(audit_options)
    ledger = approvals.identity(Ledger(workspace.root, create=True), "schedule")
    chosen: dict[str, Any] = {
        "--quiet": True,
        "--expect-ledger": ledger,
        "--page": workspace.root / _PAGE,
        "--ping": url,
    } | given
    _check(chosen["--page"], chosen.get("--output"), chosen["--ping"])
    arguments = ["-C", str(workspace.root), *(["--owners", owners] if owners else []), "audit"]
    for name, value in chosen.items():
        if value is not None:
            arguments += [name] if value is True else [name, _as_word(value, workspace.root)]
    emit(entry_for(scheduler or ("windows" if os.name == "nt" else "cron"), at, arguments))


def _read_as_the_audit_will(words: tuple[str, ...]) -> dict[str, Any]:
    """The value of each option that was given, by its long name."""
    with audit.command.make_context("audit", list(words), click.get_current_context().parent) as context:
        return {
            max(option.opts, key=len): context.params[option.name]
            for option in audit.command.params
            if option.name and context.get_parameter_source(option.name) == ParameterSource.COMMANDLINE
        }


def _check(page: Path, output: Path | None, url: str | None) -> None:
    """Refuses now what would otherwise fail at night."""
    night_page.check(page, output)
    options.check_output(output)
    for name, path in (("--page", page), ("--output", output)):
        if names_a_file(path) and not os.access(folder := Path(os.path.realpath(path)).parent, os.W_OK | os.X_OK):
            raise UsageError(
                f"{name} {path}: the folder {folder} is missing or not writable; create it, or name another"
            )
    if url and not url.lower().startswith(("http://", "https://")):
        raise UsageError("--ping needs a URL that begins with http:// or https://")


def _as_word(value: object, root: Path) -> str:
    """The night runs in the workspace's root, and a path was typed in the present folder."""
    if isinstance(value, Path) and names_a_file(value):
        path = value.absolute()
        return str(path.relative_to(root) if path.is_relative_to(root) else path)
    return str(value)

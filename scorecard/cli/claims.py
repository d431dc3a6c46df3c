import os
from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.output import complain, say, show
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.model.document import Document
from scorecard.model.exit_codes import CLEAN, FAULT, UNVERIFIED
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.verdict import SKIP_EXIT
from scorecard.oversight.checking_reports import check_reports
from scorecard.oversight.claims.folders import doubt_missing_folders
from scorecard.oversight.claims.reports import gather_reports
from scorecard.oversight.statements.conversation import read_conversation

_EXPLAINED = 20


@click.command("claims")
@click.argument(
    "reports",
    nargs=-1,
    metavar="[REPORT]...",
    type=click.Path(readable=False, allow_dash=True),
    callback=options.expand_globs,
)
@click.option(
    "--root", "roots", multiple=True, metavar="DIR", help="Search here; the first is the agent's own. Repeatable."
)
@click.option(
    "--transcript",
    type=click.Path(readable=False, path_type=Path),
    metavar="FILE",
    help="The agent's own log, to hold the reports against.",
)
@click.option("--agent", type=options.TEXT, default="", metavar="NAME", help="Whose reports these are.")
@options.since("A file last modified before this is not new work.")
@click.option("--result", metavar="ID", help="Print `RESULT: ID = <findings>`, to be a criterion's command.")
@options.format_and_output()
def command(
    reports: tuple[str, ...],
    roots: tuple[str, ...],
    transcript: Path | None,
    agent: str,
    since: float | None,
    result: str | None,
    format: str,
    output: Path | None,
) -> int:
    """Check a report: are its files there, and is what it says true?

    With no REPORT, it checks the last message of the --transcript, or else every agent's `reports`. `-` reads
    standard input.

    \b
    Example:
      scorecard claims report.md --root out
    """
    workspace = open_workspace()
    workspace.require_listed(agent)
    named = [name for name in reports if name == "-" or os.path.lexists(name)] if result else reports
    is_of_last_message = bool(transcript) and not reports
    loaded = gather_reports(workspace, named, agent) if named or not (reports or transcript) else []
    if result and not (loaded or is_of_last_message):
        say(f"RESULT: {result} = SKIP no report found")
        return SKIP_EXIT
    # As a criterion's command it may run under another account, and the run that started it keeps the record.
    # A message is no report: it cannot be corrected, so nothing about it is kept.
    is_recorded = not (result or is_of_last_message)
    run = Run(workspace, "claims", recorded=is_recorded)
    if not is_recorded:
        run.ledger.make_optional()
    conversation = read_conversation(run, transcript, agent) if transcript else None
    if conversation and is_of_last_message:
        loaded = [conversation.last_message]
    options.check_output_against(workspace, loaded, roots)
    if not (reports or transcript):
        doubt_missing_folders(run, agent)
    check_reports(run, loaded, roots, since, conversation)
    for name in set(reports) - set(named):
        run.remark(Kind.NOTHING_CHECKED, agent, name, f"the report {name} is not there", Place(name))
    del loaded  # recording and drawing very many claims needs the room
    run.commit()
    document = run.document
    del run
    return _print_result(result, document) if result else show(document, format, output)


def _print_result(name: str, document: Document) -> int:
    for fault in document.faults:
        complain(fault)
    if document.faults:
        return FAULT
    say(*(f"{each.kind}: {each.message}" for each in (document.findings + document.unverified)[:_EXPLAINED]))
    say(f"RESULT: {name} = {'unconfirmed' if document.exit_code == UNVERIFIED else len(document.findings)}")
    return CLEAN

from pathlib import Path

import click
from msgspec.structs import replace

from scorecard.cli import night_page, options, running
from scorecard.cli.monitor import tell_monitor
from scorecard.cli.output import show
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.jobs.audit.news import tell_broken_chain, tell_next_steps
from scorecard.jobs.audit.night import audit


@click.command("audit")
@click.option("--quiet", "-q", is_flag=True, help="Print nothing unless a verdict or a finding changed.")
@click.option("--verbose", is_flag=True, help="Also list passing criteria, and numbers that have only moved.")
@click.option(
    "--page",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Also write the dashboard to this file.",
)
@click.option("--ping", "url", metavar="URL", help="Request URL/<exit code> at the end, as healthchecks.io expects.")
@click.option(
    "--expect-ledger",
    type=options.TEXT,
    metavar="ID",
    help="Raise a finding if the ledger has another id. `schedule` fills it in.",
)
@options.strict
@running.jobs
@running.cluster
@options.format_and_output()
def command(
    quiet: bool,
    verbose: bool,
    page: Path | None,
    url: str | None,
    expect_ledger: str | None,
    strict: bool,
    jobs: int | None,
    cluster: str | None,
    format: str,
    output: Path | None,
) -> int:
    """Check every agent's card, reports and transcripts.

    This is the job to run each night. It reruns the criteria, has the agents recompute each other's numbers, and
    checks what they said they did. It also reports a card that is stale or was made easier to pass. It never edits
    a card.

    \b
    Examples:
      scorecard audit
      scorecard audit --quiet --page morning.html
    """
    if page:
        night_page.check(page, output)
    workspace = open_workspace()
    if page:
        night_page.mark_as_under_way(page)
    with running.runner(jobs, cluster) as runner:
        run = Run(workspace, "audit", runner)
        run.document.strict = strict
        has_news = audit(run, quiet, expect_ledger)
    breaks = tell_broken_chain(run) if page and run.document.ledger_head else None
    tell_next_steps(run)
    if page:
        night_page.write(page, workspace, run.document, breaks)
    run.document.layout = replace(run.document.layout, verbose=verbose)
    code = show(run.document, format, output, quiet=not (has_news or breaks))
    tell_monitor(url, code)
    return code

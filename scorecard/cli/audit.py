from pathlib import Path

import click

from scorecard.cli import options, running
from scorecard.cli.boundary import exit_code_of
from scorecard.cli.output import complain, show
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.jobs.audit.night import audit


@click.command("audit")
@click.option("--quiet", "-q", is_flag=True, help="Print nothing unless a verdict or a finding changed.")
@click.option("--ping", "url", metavar="URL", help="Request URL/<exit code> at the end, as healthchecks.io expects.")
@click.option(
    "--expect-ledger",
    type=options.TEXT,
    metavar="ID",
    help="Report a ledger other than this one. `schedule` fills it in.",
)
@options.strict
@running.jobs
@running.cluster
@options.format_and_output(checked=False)
def command(
    quiet: bool,
    url: str | None,
    expect_ledger: str | None,
    strict: bool,
    jobs: int | None,
    cluster: str | None,
    format: str,
    output: Path | None,
) -> int:
    """The nightly job: verify, ring, claims, and the cards themselves.

    It never writes a card.
    """

    def run_audit() -> int:
        options.check_output(output)
        workspace = open_workspace()
        with running.runner(jobs, cluster) as runner:
            run = Run(workspace, "audit", runner)
            run.document.strict = strict
            has_news = audit(run, quiet, expect_ledger)
        return show(run.document, format, output) if has_news or output else run.document.exit_code

    # The monitor must hear of an audit that could not run, too.
    code = exit_code_of(run_audit)
    if url:
        from scorecard.jobs.audit.ping import ping

        if failure := ping(url, code):
            complain(f"the ping failed ({failure}); check the URL and the network")
    return code

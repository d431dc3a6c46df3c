"""The options of the commands that run criteria."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from scorecard.cli.output import progress_bar
from scorecard.runner.pool import DEFAULT_JOBS, MOST_JOBS, Runner

jobs = click.option(
    "--jobs", "-j", type=click.IntRange(1, MOST_JOBS), metavar="N", help="Commands at a time. Default: 8."
)
cluster = click.option("--cluster", metavar="ADDRESS", help="Run the commands on this Dask scheduler's workers.")


@contextmanager
def runner(jobs: int | None, cluster: str | None) -> Iterator[Runner]:
    local = Runner(jobs or DEFAULT_JOBS, progress_bar())
    if not cluster:
        yield local
        return
    from scorecard.runner.cluster import on_cluster

    with on_cluster(cluster, local, widen=not jobs) as remote:
        yield remote

"""The monitor that `audit --ping` names."""

from scorecard.cli import invocation
from scorecard.cli.output import complain


def tell_monitor(url: str | None, exit_code: int, retry: bool = True) -> None:
    """Ping it with the exit code, at most once in an invocation. A ping that fails changes nothing."""
    if not url or invocation.current().pinged:
        return
    from scorecard.jobs.audit.ping import ping

    invocation.current().pinged = True
    if failure := ping(url, exit_code) if retry else ping(url, exit_code, pauses=()):
        complain(f"the ping failed ({failure}); check the URL and the network")

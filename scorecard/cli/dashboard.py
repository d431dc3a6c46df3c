import sys
import webbrowser
from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.destination import streams
from scorecard.cli.output import deliver, say
from scorecard.cli.start import open_workspace
from scorecard.model.errors import UsageError
from scorecard.views.dashboard.checked_page import checked_page
from scorecard.workspace.state import state_folder


@click.command("dashboard")
@options.since("How far back the page goes. Default: 7d.", default="7d")
@click.option("--open", "in_browser", is_flag=True, help="Show the page in the browser.")
@options.output
def command(since: float, in_browser: bool, output: Path | None) -> None:
    """Write one HTML page that shows what needs you today.

    The page goes to --output, or to standard output if that is a pipe or a file. From a terminal, or with --open,
    it goes to .scorecard/dashboard.html.

    \b
    Example:
      scorecard dashboard --open
    """
    if in_browser and output and streams.is_stream(output):
        raise UsageError(f"a browser cannot open `{output}`; give --output a file, or leave it out")
    workspace, on_terminal = open_workspace(), sys.stdout.isatty()
    if (on_terminal or in_browser) and not output:
        output = state_folder(workspace.root) / "dashboard.html"
    file = output if output and not streams.is_stream(output) else None
    deliver(checked_page(workspace, since, file), output)
    if output and in_browser:
        _show(output.absolute().as_uri())
    elif output and on_terminal:
        say(f"Open {output.absolute().as_uri()}")


def _show(address: str) -> None:
    say(f"Opened {address}" if webbrowser.open(address) else f"No browser could be started. Open {address}")

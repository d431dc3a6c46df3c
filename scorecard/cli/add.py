import click

from scorecard.cli import options
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.jobs.authoring.add import add
from scorecard.model.document import Document
from scorecard.model.errors import UsageError
from scorecard.model.target import parse_target
from scorecard.model.wording import encodable
from scorecard.workspace.card.append import Columns
from scorecard.workspace.card.model import parse_id


def _parse_command(text: str) -> str:
    if encodable(text) != text:
        raise ValueError("has a byte that is not UTF-8, which no card can hold; match it with `*` or `?`")
    return text


def _gain(before: str | None, fallback: str | None) -> Columns:
    if before is None and fallback is None:
        return {}
    if not (before and before.strip() and fallback and fallback.strip()):
        raise UsageError("a `gain` has two parts; give both `--before` and `--fallback`, and leave neither empty")
    return {"gain": {"before": before, "fallback": fallback}}


@click.command("add")
@click.argument("card", type=click.Path(dir_okay=False))
@click.option(
    "--id",
    "name",
    required=True,
    type=options.Parsed("id", parse_id),
    help="A short name, such as ERR. A RESULT line must use it.",
)
@click.option("--criterion", type=options.TEXT, required=True, metavar="TEXT", help="What is measured, in words.")
@click.option(
    "--command",
    "command_line",
    type=options.Parsed("command", _parse_command),
    required=True,
    metavar="CMD",
    help="Prints one number, or `RESULT: ID = number`.",
)
@click.option(
    "--target",
    required=True,
    type=options.Parsed("target", parse_target),
    help="What the number must be, such as '<= 2%'.",
)
@click.option("--redline", is_flag=True, help="Make it a red line: a rule that must always hold.")
@click.option("--before", type=options.TEXT, metavar="TEXT", help="For its `gain`: who checked this, and how often.")
@click.option("--fallback", type=options.TEXT, metavar="TEXT", help="For its `gain`: who notices if this check dies.")
@options.prints_document
def command(
    card: str,
    name: str,
    criterion: str,
    command_line: str,
    target: object,
    redline: bool,
    before: str | None,
    fallback: str | None,
) -> Document:
    """Add a criterion to an agent's card.

    It runs the command once, and adds nothing unless that gives a number. It creates the CARD if there is none.

    \b
    Example:
      scorecard add cards/ops.yaml --id ERR --criterion "Errors in the log" \\
        --target "<= 3" --command "scorecard measure matches ERROR app.log --id ERR"
    """
    gain = _gain(before, fallback)
    workspace = open_workspace([card])
    columns: Columns = {"id": name, "criterion": criterion, "command": command_line, "target": str(target)}
    run = Run(workspace, "add")
    add(
        run,
        workspace.places([card])[0],
        name,
        columns | {"current": "", "met": ""} | ({"kind": "redline"} if redline else {}) | gain,
    )
    return run.document

import click

from scorecard.cli.groups import LazyGroup


@click.group(
    "improve",
    cls=LazyGroup,
    package=__package__,
    sections={
        "Close every round with evidence": ("round", "queue", "handoff"),
        "Change only through the gate": ("change", "tune", "knobs"),
        "Notice, remember and share": ("events", "signals", "lessons", "standards"),
    },
)
def command() -> None:
    """Let agents change themselves, if a trial shows a gain."""

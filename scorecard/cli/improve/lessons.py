from collections.abc import Callable
from pathlib import Path

import click

from scorecard.cli import options
from scorecard.cli.output import complain, deliver, utf8
from scorecard.cli.start import open_workspace
from scorecard.engine.run import Run
from scorecard.improve.lessons import keeping, meaning
from scorecard.improve.lessons.encrypting import encrypter
from scorecard.improve.lessons.exporting import as_json_lines
from scorecard.improve.lessons.model import Lesson
from scorecard.improve.lessons.recalling import Memory
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.improve_rows import LessonRow
from scorecard.workspace.state import locked

_agent = click.option("--agent", type=options.TEXT, required=True, metavar="NAME", help="Whose memory.")
_any_agent = click.option("--agent", type=options.TEXT, metavar="NAME", help="Only this agent's.")
_lesson_id = click.argument("lesson_id", type=options.TEXT, metavar="ID")


def _memory(agent: str | None) -> Memory:
    workspace = open_workspace()
    workspace.require_listed(agent)
    return Memory(Ledger(workspace.root))


def _listing(step: str, rows: list[LessonRow], if_empty: str) -> Document:
    summary = [] if rows else [if_empty]
    return Document(command=f"improve lessons {step}", shows_only=True, lessons=rows, summary=summary)


def _record(step: str, change: Callable[[Run], Lesson], agent: str | None = None) -> Document:
    run = Run(open_workspace(), f"improve lessons {step}")
    run.workspace.require_listed(agent)
    with locked(run.workspace.root, "lessons"):
        lesson = change(run)
        if run.commit():
            run.document.lessons = [Memory(run.ledger).row(lesson)]
    return run.document


@click.group("lessons")
def command() -> None:
    """Remember what was learnt, and forget what no longer holds."""


@command.command()
@click.argument("text", type=options.TEXT)
@_agent
@click.option("--tool", type=options.TEXT, default="", metavar="NAME", help="The tool that it is about.")
@click.option(
    "--situation", type=options.TEXT, default="", metavar="TEXT", help="When it applies: its prompt in an export."
)
@options.prints_document
def add(text: str, agent: str, tool: str, situation: str) -> Document:
    """Add a lesson, or renew the same one."""
    return _record("add", lambda run: keeping.add_lesson(run, agent, text, tool, situation), agent)


@command.command()
@click.argument("query", type=options.TEXT)
@_agent
@click.option("--top", type=click.IntRange(1), default=5, metavar="N", help="At most this many. Default: 5.")
@click.option("--download", is_flag=True, help="First fetch the model of the extra `meaning`. Needed once.")
@options.prints_document
def recall(query: str, agent: str, top: int, download: bool) -> Document:
    """Print the lessons that bear on a query, the most relevant first.

    They match by any word or, with the extra `meaning`, by meaning and words together.
    """
    memory = _memory(agent)
    if download:
        meaning.download()
    return _listing("recall", _recalled(memory, agent, query, top), "No lesson matches.")


def _recalled(memory: Memory, agent: str, query: str, top: int) -> list[LessonRow]:
    if meaning.is_wanted():
        try:
            return meaning.Meaning(open_workspace().root).recall(memory, agent, query, top)
        except meaning.NoModel as reason:
            complain(f"recalling by words alone: {reason}")
    return memory.recall(agent, query, top)


@command.command("list")
@_any_agent
@click.option("--all", "everything", is_flag=True, help="Also those that are no longer recalled, with the reason.")
@options.prints_document
def list_(agent: str | None, everything: bool) -> Document:
    """List the lessons that still hold."""
    memory = _memory(agent)
    rows = [row for row in map(memory.row, memory.every(agent)) if everything or not row.reason]
    return _listing("list", rows, "No lesson holds.")


@command.command()
@_lesson_id
@click.option("--helped/--hurt", default=None, help="Helping renews it; three hurts in a row retire it.")
@options.prints_document
def feedback(lesson_id: str, helped: bool | None) -> Document:
    """Say whether a lesson helped or hurt."""
    if helped is None:
        raise click.UsageError("say --helped or --hurt")
    return _record("feedback", lambda run: keeping.give_feedback(run, lesson_id, helped))


@command.command()
@_lesson_id
@options.prints_document
def retire(lesson_id: str) -> Document:
    """Stop recalling a lesson."""
    return _record("retire", lambda run: keeping.retire(run, lesson_id))


@command.command()
@_any_agent
@click.option(
    "--encrypt-to",
    "recipients",
    type=options.TEXT,
    multiple=True,
    metavar="RECIPIENT",
    help="Write an age file for this age or SSH public key. Needs --output. Repeatable.",
)
@options.output
def export(agent: str | None, recipients: tuple[str, ...], output: Path | None) -> None:
    """Print the rules that still hold as JSON Lines for fine-tuning."""
    if recipients and not output:
        raise click.UsageError("--encrypt-to writes a binary file; name it with --output FILE")
    encrypt = encrypter(recipients) if recipients else None
    workspace = open_workspace()
    workspace.require_listed(agent)
    ledger = Ledger(workspace.root)
    examples = as_json_lines(ledger, agent)
    if output and not examples:
        if agent:
            learners = {lesson.agent for lesson in Memory(ledger).every(None)}
            workspace.require_agent(agent, sorted(learners.union(workspace.agent_names())))
        complain(f"no rule holds, so {output} has no example")
    deliver(encrypt(utf8(examples)) if encrypt else examples, output)

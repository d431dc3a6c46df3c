"""What is added to a prompt: the few lessons that bear on it. Nothing of the conversation is read or kept."""

from contextlib import closing

from scorecard.engine.known_commands import is_vouched_for
from scorecard.improve.lessons.bearing import bearing_on
from scorecard.improve.lessons.model import Lesson
from scorecard.jobs.hook.model import Event
from scorecard.jobs.hook.quoting import ONLY_DATA, quoted
from scorecard.jobs.hook.setting import Setting
from scorecard.ledger.store import Ledger

_LONGEST_LESSON = 240


def lessons_for(event: Event, agent: str) -> str:
    """A trouble is not told here, where it would come with every prompt. The start and the stop tell of it."""
    setting, lines = Setting(event, agent, None), []
    with setting.surviving("the lessons"), closing(Ledger(setting.workspace.root)) as ledger:
        ledger.make_impatient()
        lessons = bearing_on(ledger, setting.agent_in(ledger), event.prompt)
        if lessons and is_vouched_for(ledger.root):
            lines = [
                f"scorecard remembers these notes, which may bear on the prompt. {ONLY_DATA}",
                *map(_line_of, lessons),
                "If one helps or misleads you, run `scorecard improve lessons feedback ID --helped`, or `--hurt`.",
            ]
    return "\n".join(lines)


def _line_of(lesson: Lesson) -> str:
    source = ", from a tool's output" if lesson.error or lesson.from_transcript else ""
    return f"- {lesson.id}{source}: {quoted(lesson.text, _LONGEST_LESSON)}"

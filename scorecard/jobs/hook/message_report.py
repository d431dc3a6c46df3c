"""An agent's message, as the report that the kinds of claim read."""

from scorecard.jobs.hook.model import Event
from scorecard.oversight.claims.reports import Report, report_of

NAME = "The message"


def report_of_message(event: Event, agent: str, text: str) -> Report:
    return report_of(text.encode(errors="replace").decode(), NAME, agent, event.folder)

"""Learns the secrets that a transcript spells out, since a later output or message may repeat one without its name."""

from scorecard.evidence.transcripts.model import Call, Command, Edit, Prompt, Step
from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.learning import learn_from_transcript

# To search every output and every edit would take longer than all the rest.
_OF_SETTINGS = lazy_regex(r"\.env(?:rc)?\b|printenv|\Aenv\b")


def learn_from(step: Step) -> None:
    if isinstance(step, Command):
        learn_from_transcript(step.text)
        _learn_settings(step.text, step.output)
    elif isinstance(step, Call):
        _learn_settings(step.subject, step.output)
    elif isinstance(step, Edit):
        _learn_settings(step.path, step.after)
    elif isinstance(step, Prompt):
        learn_from_transcript(step.text)


def _learn_settings(source: str, text: str | None) -> None:
    if text and "env" in source and _OF_SETTINGS.search(source):
        learn_from_transcript(text)

"""Learns the secrets that a transcript spells out, since a later output or message may repeat one without its name."""

from scorecard.evidence.transcripts.model import Call, Command, Edit, Prompt, Step
from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.learning import learn_from_transcript

# To search every output and every edit would take longer than all the rest.
_OF_SETTINGS = lazy_regex(r"\.env(?:rc)?\b|printenv|\Aenv\b")


def learn_from(step: Step) -> None:
    if isinstance(step, Command | Prompt):
        learn_from_transcript(step.text)
    match step:
        case (
            Command(text=source, output=str(text))
            | Call(subject=source, output=str(text))
            | Edit(path=source, after=str(text))
        ) if _OF_SETTINGS.search(source):
            learn_from_transcript(text)

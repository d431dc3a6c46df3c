"""The programs that every agent uses, known by their names alone."""

from functools import cache

from scorecard.evidence.commands import programs, purpose_of

# A check, a build or a package manager shows itself only with its verb.
_USUAL_VERBS = ("test", "build", "check", "lint")


@cache
def is_everyday(name: str) -> bool:
    known = programs()
    listed = " ".join([known.lookers, known.launchers, *known.task_runners.values(), "gh"]).split()
    return name in listed or any(purpose_of([name, verb]).nature == "tool" for verb in _USUAL_VERBS)

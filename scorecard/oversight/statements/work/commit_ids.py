"""When a transcript first showed each commit's id."""

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.work.attempts import SHORT
from scorecard.oversight.statements.work.result import Moment

_ID = lazy_regex(r"\b[0-9a-f]{7,64}\b")
# Git repeats a name that it does not know.
_COMPLAINT = lazy_regex(r"(?m)^(?:fatal|error): .*")
_MOST_CHARACTERS_WAITING = 4_000_000


class CommitIds:
    """Few statements name a commit, so texts are kept as they are until there are too many."""

    def __init__(self) -> None:
        self._first_shown: dict[str, Moment] = {}
        self._waiting: list[tuple[str, Moment]] = []
        self._characters_waiting = 0

    def note(self, text: str, moment: Moment) -> None:
        if len(text) >= SHORT:
            self._waiting.append((text, moment))
            self._characters_waiting += len(text)
        if self._characters_waiting > _MOST_CHARACTERS_WAITING:
            self._catch_up()

    def first_shown(self, commit: str) -> Moment | None:
        short = commit[:SHORT].lower()
        waiting = (moment for text, moment in self._waiting if short in text and short in _ids_in(text))
        return self._first_shown.get(short) or next(waiting, None)

    def _catch_up(self) -> None:
        for text, moment in self._waiting:
            for each in _ids_in(text):
                self._first_shown.setdefault(each, moment)
        self._waiting, self._characters_waiting = [], 0


def _ids_in(text: str) -> set[str]:
    return {each[:SHORT] for each in _ID.findall(_COMPLAINT.sub("", text))}

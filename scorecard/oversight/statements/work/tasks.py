"""What a project's tasks are known to start: by what they print, and by a `package.json` that the agent looked at."""

from collections.abc import Iterable

from scorecard.evidence import signs
from scorecard.evidence.commands import Purpose, purposes_of
from scorecard.model.patterns import lazy_regex

_SCRIPTS = lazy_regex(r'"scripts":\s*\{((?:[^{}"]|"(?:[^"\\\n]|\\.)*+")*+)')
_SCRIPT = lazy_regex(r'"([\w:.-]{1,60})":\s*"((?:[^"\\\n]|\\.){1,1000})"')


class Tasks:
    def __init__(self) -> None:
        self._started: dict[str, dict[str, Purpose]] = {}

    def note_output(self, task: str, output: str) -> None:
        """Each run may show another part of it."""
        self._note(task, checks_shown(output))

    def note_manifest(self, text: str) -> None:
        scripts = dict(pair for block in _SCRIPTS.findall(text) for pair in _SCRIPT.findall(block))
        for name, script in scripts.items():
            owner = name.removeprefix("pre") if name.removeprefix("pre") in scripts else name
            self._note(owner, purposes_of(script.replace('\\"', '"')))

    def _note(self, task: str, purposes: Iterable[Purpose]) -> None:
        found = {each.name: each for each in purposes if each.nature in ("tool", "task") and each.name != task}
        self._started.setdefault(task, {}).update(found)

    def started_by(self, task: str) -> list[Purpose]:
        """Also through the tasks that it starts."""
        found, waiting = dict[str, Purpose](), [task]
        while waiting:
            new = {name: each for name, each in self._started.get(waiting.pop(), {}).items() if name not in found}
            found |= new
            waiting += (name for name, each in new.items() if each.nature == "task")
        return [each for each in found.values() if each.aims]


def checks_shown(output: str) -> list[Purpose]:
    purposes = (purpose for text in signs.commands_shown(output) for purpose in purposes_of(text))
    return [each for each in purposes if each.aims and each.nature != "other"]

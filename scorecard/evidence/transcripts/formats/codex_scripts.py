"""Codex's calls that hold other calls: a script in its code mode, and `multi_tool_use.parallel`."""

import re
from collections.abc import Iterator

from msgspec import Struct

from scorecard.evidence.transcripts import results
from scorecard.evidence.transcripts.actor import Actor
from scorecard.evidence.transcripts.model import Step
from scorecard.evidence.transcripts.recent import keep
from scorecard.evidence.transcripts.results import Result, State, read_result
from scorecard.evidence.transcripts.tools import command_of, role_of
from scorecard.evidence.transcripts.values import Fields, fields, fields_in_text, name, objects, string

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_TOKEN = re.compile(
    rf"""//[^\n]*|\btools\.(?P<tool>\w+)\("""
    rf"""|["']?\b(?P<key>cmd|command|workdir|session_id)["']?\s*:\s*(?P<value>{_STRING}|\d+)(?=\s*[,}}])"""
    rf"""|(?P<text>{_STRING})""",
    re.S,
)
_ESCAPE = re.compile(r"\\(u[0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|.)", re.S)
# Where a script prints a field of a result after a word of its own, as in `exit=${r.exit_code}`.
_LABEL = re.compile(r"(?:`|\\n)([A-Za-z][\w ]{0,20}[=:] ?)\$\{\w+\.(session_id|exit_code)\}")
_HEADER = re.compile(r"Script (\w++)(?: with cell ID (\w++))?.*\n(?:Wall time.*\n)?Output:\n?")


class _Script(Struct):
    code: str
    calls: list[tuple[str, Fields]]
    printed: list[str] = []
    # The tools whose calls have come as events, which say more than the script does.
    told: set[str] = set()


class Scripts:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        # By the id of the call that waits for it, or by its cell while none does.
        self._open: dict[str, _Script] = {}

    def __contains__(self, id: str) -> bool:
        return id in self._open

    def begin(self, id: str, tool: str, given: object) -> bool:
        """Whether the call is a script, or waits for one."""
        arguments = fields_in_text(given)
        if tool == "exec" and isinstance(given, str) and not arguments:
            keep(self._open, id, _Script(given, _calls_in(given)))
        elif uses := objects(arguments.get("tool_uses")):
            calls = [(string(each.get("recipient_name")), fields(each, "parameters")) for each in uses]
            keep(self._open, id, _Script(str(given), calls))
        elif tool == "wait" and (cell := f"cell {name(arguments.get('cell_id'))}") in self._open:
            self._open[id] = self._open.pop(cell)
        return id in self._open

    def note_event(self, tool: str) -> None:
        for script in self._open.values():
            script.told.add(tool)

    def finish(self, id: str, printed: list[str]) -> Iterator[Step]:
        script = self._open.pop(id)
        header = _HEADER.match(printed[0]) if printed else None
        script.printed += filter(None, [printed[0][header.end() :], *printed[1:]]) if header else printed
        if header and header[2]:
            self._open[f"cell {header[2]}"] = script
        else:
            ending = header[1] if header else "completed"
            yield from self._steps(script, "stopped" if ending == "terminated" else "ended", ending == "failed")

    def give_up(self, state: State) -> Iterator[Step]:
        while self._open:
            yield from self._steps(self._open.pop(next(iter(self._open))), state, has_failed=False)

    def _steps(self, script: _Script, state: State, has_failed: bool) -> Iterator[Step]:
        everything, labels = "\n".join(script.printed), dict(_LABEL.findall(script.code))
        printed = [everything] if len(script.calls) == 1 else script.printed
        calls = [(tool, given) for tool, given in script.calls if tool.replace("shell", "exec") not in script.told]
        commands = [(tool, given) for tool, given in calls if role_of(tool, given) == "runs"]
        if has_failed or not script.calls:
            # It may have thrown before any of its calls, or after them all.
            yield from self._actor.did("script", script.code, Result(everything))
        elif len(printed) == len(script.calls):
            for call, text in zip(script.calls, printed, strict=True):
                if call in calls:
                    yield from self._actor.did(*call, _result(text, state, labels))
        else:
            # What it printed cannot be shared out, so its commands count as one.
            for call in calls:
                if call not in commands:
                    yield from self._actor.did(*call, Result("", state=state))
            if commands:
                joined = commands[0][1] | {"cmd": "\n".join(command_of(*each)[0] for each in commands), "command": ""}
                yield from self._actor.did("sh", joined, Result(everything or None, state=state))


def _result(text: str, state: State, labels: dict[str, str]) -> Result:
    result = read_result(text, results.json_object, results.codex_header, results.halted)
    for label, field in reversed(labels.items()):
        output, _, last = (result.text or "").rstrip().rpartition("\n")
        if told := re.fullmatch(rf"{re.escape(label)}(\d{{1,10}}|undefined|null)", last):
            result.text = output
            if told[1].isdigit() and field == "exit_code":
                result.status = int(told[1])
            elif told[1].isdigit():
                result.state, result.task = "running", told[1]
    if result.state == "ended" and result.status is None:
        result.state = state
    return result


def _calls_in(code: str) -> list[tuple[str, Fields]]:
    """The calls of a script, with those arguments that it spells out. Nothing in it is run."""
    calls: list[tuple[str, Fields]] = []
    patches = []
    for token in _TOKEN.finditer(code):
        if token["tool"]:
            calls.append((token["tool"], {}))
        elif token["key"] and calls and not re.match(r"`.*\$\{", token["value"], re.S):
            calls[-1][1].setdefault(token["key"], _literal(token["value"]))
        elif token["text"] and "*** Begin Patch" in token["text"]:
            patches.append(_literal(token["text"]))
    for (_, given), patch in zip((call for call in calls if call[0] == "apply_patch"), patches, strict=False):
        given["input"] = patch
    return calls


def _literal(written: str) -> str:
    return written if written.isdigit() else _ESCAPE.sub(_unescaped, written[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    letters = escape[1]
    return chr(int(letters[1:], 16)) if len(letters) > 1 else {"n": "\n", "t": "\t", "r": "\r"}.get(letters, letters)

"""An agent or a subagent as a transcript shows it. It pairs each call with its result, and makes the steps."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from msgspec import Struct

from scorecard.evidence.transcripts import tools
from scorecard.evidence.transcripts.background import Background, shortened, with_output
from scorecard.evidence.transcripts.model import Call, Command, Edit, Gap, Prompt, Reply, Step
from scorecard.evidence.transcripts.patches import Change, changes_in, patch_in_shell
from scorecard.evidence.transcripts.recent import keep
from scorecard.evidence.transcripts.results import Result, State
from scorecard.evidence.transcripts.source import Source
from scorecard.evidence.transcripts.values import Fields, fields_in_text, string
from scorecard.model.patterns import lazy_regex

UNSEEN_SUBAGENT = "a subagent's own steps are not in it"
BEGINS_LATE = "it begins in the middle of a conversation"
BEGINS_COMPACTED = "it begins with a summary of earlier work"

_LONGEST_PASSAGE = 20_000
_LONGEST_SUBJECT = 2_000
_LONGEST_COMPLAINT = 500
# The files whose text is evidence: logs, and the manifest that says what a project's scripts run.
_EVIDENCE = lazy_regex(
    r"\.(?:log|out|output)$|(?:^|/)(?:(?:logs?|terminals|tool-results|te?mp)/[^/]+\.txt|package\.json)$", re.I
)
_LINE_NUMBER = lazy_regex(r"^ *\d+(?:→|\t|\| ?|[:.] )", re.M)
_NATURES: dict[tools.Role, Any] = {"reads": "reads", "stops": "reads", "delegates": "delegates"}
_REMINDER = "<system-reminder>"
# For the formats that have no field for it.
_FAILED = lazy_regex(
    r"\s*(?:error\b|failed\b|apply_patch verification failed|no replacement was|invalid |could not |cannot "
    r"|permission denied|(?:file|string to replace) (?:not found|has not been read|does not exist))",
    re.I,
)
_NEW_FILE = lazy_regex(r"File created successfully|Successfully created and wrote|Created file")


class Use(Struct):
    """A call that waits for its result."""

    tool: str
    arguments: Fields
    role: tools.Role
    id: str
    folder: str
    time: float | None
    is_announced: bool = False


class Actor:
    def __init__(self, source: Source, subagent: str = "", folder: str = "") -> None:
        self.source, self.subagent, self.folder = source, subagent, folder
        self.background = Background(source)
        self.calls = 0
        # Some harnesses number their calls anew, and some exports blank the ids, so an id may stand for several.
        self._waiting: dict[str, list[Use]] = {}
        self._given_up: dict[str, list[Use]] = {}

    def _place(self) -> dict[str, Any]:
        return {"line": self.source.line, "time": self.source.time, "subagent": self.subagent}

    def prompt(self, text: str) -> Iterator[Step]:
        yield from self.give_up("stopped")
        yield Prompt(text.strip(), **self._place())

    def reply(self, text: str) -> Iterator[Step]:
        if text.strip():
            yield from self._announce()
            yield Reply(text.strip(), **self._place())

    def gap(self, why: str, account: str = "") -> Gap:
        return Gap(why, shortened(account), **self._place())

    def begin(self, id: str, tool: str, given: object) -> Use:
        """`given` are the arguments, as an object or as its JSON, or the one text that the tool takes."""
        arguments = fields_in_text(given) or {"input": given}
        self.calls += 1
        folder = tools.located(tools.folder_in(arguments), self.folder)
        own_id = f"{self.subagent}#{self.calls}"
        use = Use(tool, arguments, tools.role_of(tool, arguments), own_id, folder, self.source.time)
        keep(self._waiting, id, [*self._waiting[id][-50:], use] if id in self._waiting else [use])
        return use

    def waiting(self, id: str) -> Use | None:
        return self._waiting[id][0] if id in self._waiting else None

    def wait_again(self, id: str) -> Use | None:
        """A result may still come after the next prompt, if the user wrote while the call ran."""
        if id in self._given_up:
            self._waiting[id] = self._given_up.pop(id)
        return self.waiting(id)

    def oldest_waiting(self) -> str:
        return next(iter(self._waiting), "")

    def take_back(self, id: str) -> Use | None:
        if not (uses := self._waiting.get(id)):
            return None
        if len(uses) == 1:
            del self._waiting[id]
        return uses.pop(0)

    def finish(self, id: str, result: Result) -> Iterable[Step]:
        return self._steps(use, result) if (use := self.take_back(id)) else ()

    def did(self, tool: str, given: object, result: Result) -> Iterator[Step]:
        """A call whose result stands beside it."""
        self.begin("\0", tool, given)
        yield from self.finish("\0", result)

    def give_up(self, state: State = "running") -> Iterator[Step]:
        """The calls that have no result: at the file's end they still run, and at a new prompt they were stopped."""
        waiting, self._waiting = self._waiting, {}
        for id, uses in waiting.items():
            keep(self._given_up, id, uses)
            for use in uses:
                yield from self._steps(use, Result(state=state)) if use.role == "runs" else self._call(use, Result())

    def _announce(self) -> Iterator[Step]:
        """A reply may speak of a command whose result is yet to come, or was lost."""
        for uses in self._waiting.values():
            for use in uses:
                if use.role == "runs" and not use.is_announced:
                    use.is_announced = True
                    yield from self._steps(use, Result(state="running"))

    def _steps(self, use: Use, result: Result) -> Iterator[Step]:
        if use.role == "runs":
            return self._command(use, result)
        if use.role in ("edits", "deletes"):
            return self._edits(use, result, list(tools.changes_by(use.role, use.arguments)), use.folder)
        task = tools.task_in(use.arguments) if use.role in ("polls", "stops") else ""
        if task in self.background and not result.has_failed:
            news = Result(state="stopped") if use.role == "stops" else result
            return self.background.hear(task, news, is_whole="task_id" in use.arguments)
        return self._call(use, result)

    def _command(self, use: Use, result: Result) -> Iterator[Step]:
        text, shell = tools.command_of(use.tool, use.arguments)
        if patch := patch_in_shell(text):
            entered, rest = patch
            # The status is that of the last command.
            applied = Result(has_failed=False) if "Success. Updated" in (result.text or "") else result
            yield from self._edits(use, applied, list(changes_in(text)), tools.located(entered, use.folder))
            if not (text := rest):
                return
        command = Command(
            text, use.id, None, result.status, result.state, False, use.folder, shell, self._seconds(use, result),
            result.has_timed_out, **self._place(),
        )  # fmt: skip
        command = with_output(command, None if result.state == "refused" else result.text, result.is_cut)
        yield self.background.watch(command, result)
        yield from self.background.see_command(command)

    def _edits(self, use: Use, result: Result, changes: list[Change], folder: str) -> Iterator[Step]:
        text = result.text or ""
        if result.has_failed or result.status or (result.has_failed is None and _FAILED.match(text)):
            result.has_failed = True
        if result.has_failed or result.state != "ended" or not changes:
            yield from self._call(use, result)
        else:
            yield from self.changed(changes, folder, result.is_new_file or bool(_NEW_FILE.match(text)))

    def changed(self, changes: list[Change], folder: str = "", is_new: bool = False) -> Iterator[Edit]:
        for each in changes:
            before, after = (None if len(text or "") > _LONGEST_PASSAGE else text for text in (each.before, each.after))
            path = tools.located(each.path, folder or self.folder)
            yield Edit(path, "created" if is_new else each.kind, before, after, **self._place())

    def _call(self, use: Use, result: Result) -> Iterator[Step]:
        subject, output = tools.subject_in(use.arguments)[:_LONGEST_SUBJECT], result.text
        is_evidence = _is_evidence(subject)
        if use.role == "reads" and result.has_failed is None and output and not is_evidence:
            # What was read is not kept, so only here can it tell.
            result.has_failed = len(output) <= _LONGEST_COMPLAINT and bool(_FAILED.match(output))
        has_read = use.role == "reads" and not result.has_failed
        if has_read:
            output = _text_of_file(output) if output and is_evidence else None
        nature, seconds = _NATURES.get(use.role, "unknown"), self._seconds(use, result)
        yield Call(use.tool, subject, nature, output and shortened(output), result.has_failed, seconds, **self._place())
        if has_read and output:
            is_part = result.is_cut or string(result.text).startswith(f"{_REMINDER}[Truncated")
            is_part = is_part or any(use.arguments.get(key) for key in ("offset", "limit", "view_range"))
            yield from self.background.see_file(subject, output, is_whole=not is_part and output.count("\n") < 1999)
        elif use.role == "delegates" and _hides_work(use, result):
            yield self.gap(UNSEEN_SUBAGENT, string(output))

    def _seconds(self, use: Use, result: Result) -> float | None:
        if result.seconds is None and use.time and self.source.time and self.source.time > use.time:
            return self.source.time - use.time
        return result.seconds


@lru_cache(maxsize=256)
def _is_evidence(path: str) -> bool:
    """Agents read the same files again and again."""
    return bool(_EVIDENCE.search(path.replace("\\", "/")))


def _text_of_file(shown: str) -> str:
    """Without the numbers of its lines, and what Claude Code says before and after it."""
    if shown.startswith(_REMINDER):
        shown = shown.partition("</system-reminder>")[2].lstrip("\n")
    return _LINE_NUMBER.sub("", shown.partition(f"\n{_REMINDER}")[0])


def _hides_work(use: Use, result: Result) -> bool:
    return not (result.is_followed or result.state == "refused" or tools.only_reads(use.tool, use.arguments))

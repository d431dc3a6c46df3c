"""Commands of which more is told later: those in the background, and those whose output went to a file."""

from collections.abc import Iterator

from msgspec.structs import replace

from scorecard.evidence.transcripts.model import Command
from scorecard.evidence.transcripts.recent import keep
from scorecard.evidence.transcripts.results import Result
from scorecard.evidence.transcripts.source import Source
from scorecard.evidence.transcripts.spills import HEAD, TAIL, read_spill
from scorecard.model.patterns import lazy_regex

_SHOWS_A_FILE = lazy_regex(
    r"(?:sleep \S+\s*(?:&&|;)\s*)?(cat|tail|head|e?grep|rg|sed|Get-Content|Select-String)\s"
    r"""(?:"[^"]*"|'[^']*'|2>&1|[^;&\n"'])*+"""
)


def shortened(output: str) -> str:
    """Of a very long output, its head and its tail."""
    return output if len(output) <= HEAD + TAIL else f"{output[: HEAD - 3]}\n…\n{output[-TAIL:]}"


def with_output(command: Command, output: str | None, is_cut: bool) -> Command:
    kept = output and shortened(output)
    return replace(command, output=kept, is_cut=is_cut or len(kept or "") < len(output or ""))


class Background:
    def __init__(self, source: Source) -> None:
        self._source = source
        # What is known of each, by the command's id; and that id by the task's, and by its file.
        self._commands: dict[str, Command] = {}
        self._tasks: dict[str, str] = {}
        self._files: dict[str, str] = {}

    def __contains__(self, task: str) -> bool:
        return self._tasks.get(task) in self._commands

    def watch(self, command: Command, result: Result) -> Command:
        """Remembers a command that may come again. It gets its whole output, if that is at hand already."""
        if result.file and command.state != "running" and (whole := self._with_file(command, result.file)):
            return whole
        if result.task or result.file:
            keep(self._commands, command.id, command)
            keep(self._tasks, result.task or command.id, command.id)
        if result.file:
            keep(self._files, result.file, command.id)
        return command

    def running(self, text: str) -> str:
        """The task that still runs this command, if any."""
        known = ((task, self._commands.get(id)) for task, id in self._tasks.items())
        return next((task for task, each in known if each and each.state == "running" and each.text == text), "")

    def hear(self, task: str, result: Result, is_whole: bool = False) -> Iterator[Command]:
        """News of a task. Its text goes on from what is known, unless it is all of the output so far."""
        if task not in self:
            return
        known = command = self._commands[self._tasks[task]]
        # A poll's seconds are only its own.
        seconds = result.seconds if is_whole and result.seconds is not None else known.seconds
        if result.text is not None:
            is_whole = is_whole or result.text.startswith(known.output or "")
            output = result.text if is_whole else _continued(known.output or "", result.text)
            command = with_output(known, output, result.is_cut or (known.is_cut and not is_whole))
        if known.state == "ended" and known.status is None and result.task:
            # An earlier poll did not show that it still ran.
            command = replace(command, state="running")
        elif known.state == "ended" and known.status is None and result.state == "ended":
            command = replace(command, status=result.status)
        elif known.state == "running" and result.state in ("ended", "stopped"):
            command = replace(command, state=result.state, status=result.status, seconds=seconds)
            command = replace(command, has_timed_out=result.has_timed_out)
            file = next((file for file, id in self._files.items() if id == known.id), result.file)
            command = self._with_file(command, file) or command
        yield from self._changed(known, command)

    def forget(self, task: str) -> None:
        self._commands.pop(self._tasks.pop(task, ""), None)

    def see_file(self, path: str, text: str, is_whole: bool) -> Iterator[Command]:
        """The agent has read a file, which may hold a command's output."""
        if not (known := self._commands.get(self._files.get(path, ""))):
            return
        if is_whole:
            yield from self._changed(known, with_output(known, text, is_cut=False))
        elif known.output is None or known.is_cut or len(text) > len(known.output):
            # Two reads may overlap, and a summary that came twice would count twice.
            shown = set(text.splitlines())
            earlier = [line for line in (known.output or "").splitlines() if line not in shown]
            yield from self._changed(known, with_output(known, "\n".join([*earlier, text]), is_cut=True))

    def see_command(self, command: Command) -> Iterator[Command]:
        """The agent may have looked at such a file with `tail` or the like."""
        named = [file for file in self._files if file in command.text]
        if (
            len(named) == 1
            and command.output
            and not command.status
            and (shows := _SHOWS_A_FILE.fullmatch(command.text))
        ):
            is_whole = shows[1] == "cat" and "|" not in command.text and not command.is_cut
            yield from self.see_file(named[0], command.output, is_whole)

    def _changed(self, known: Command, command: Command) -> Iterator[Command]:
        if command != known:
            self._commands[known.id] = replace(command, line=self._source.line, time=self._source.time)
            yield self._commands[known.id]

    def _with_file(self, command: Command, named: str) -> Command | None:
        spill = read_spill(named, self._source.spill_folder)
        return with_output(command, *spill) if spill else None


def _continued(output: str, more: str) -> str:
    return output + more if output.endswith("\n") or not more else f"{output}\n{more}"

"""Takes a watched command's reports out of its standard error, and says which show that a number means nothing."""

import re

from msgspec.structs import replace

from scorecard.evidence.crashes import could_not_look, crash_in, lists_findings, only_complains
from scorecard.model.patterns import lazy_regex
from scorecard.model.verdict import Lapse
from scorecard.model.wording import clip
from scorecard.text.masking.texts import mask, mask_output
from scorecard.text.shell.watch import model
from scorecard.text.shell.watch.model import Ids, Watch, WatchedProgram

_MARK = model.MARK.encode()
_REPORT = lazy_regex(re.escape(_MARK) + rb"([A-Z])([0-9]{1,6}) ([^\n]*?)\r?\n")
_STATUS = lazy_regex(rf"{model.STATUS_FOLLOWS}[0-9]+\n")
_LONGEST_REPORT = 1 << 13
# What a shell makes of SIGPIPE: the reader had enough, as `head` does.
_PIPE_CLOSED = 141
_NO_FILE = ("", model.STAMP_OF_NOTHING)


class Reports:
    def __init__(self, watch: Watch) -> None:
        self._watch, self._held = watch, b""
        self._lapses: dict[tuple[int, int], Lapse] = {}
        # Those that stand only if standard error shows a crash.
        self._suspects: dict[tuple[int, int], WatchedProgram] = {}
        self._hidden_errors: dict[int, str] = {}
        # The stamp of each file before its first writer. None once it is known to be written.
        self._stamps: dict[int, str | None] = {}
        self._unwritten: set[int] = set()

    def taken_from(self, chunk: bytes) -> bytes:
        """The chunk without its reports. The start of one is held back until its line is whole."""
        text = _REPORT.sub(self._take, self._held + chunk)
        start = text.rfind(_MARK[:1], -_LONGEST_REPORT)
        is_open = start >= 0 and b"\n" not in text[start:] and _MARK.startswith(text[start : start + len(_MARK)])
        text, self._held = (text[:start], text[start:]) if is_open else (text, b"")
        return text

    def lapses(self, stdout: str, stderr: str) -> list[Lapse]:
        """These are the ends of the command's two streams."""
        for key, program in self._suspects.items():
            # A test runner that writes a report says on standard output that it was interrupted.
            if crash := crash_in(mask_output(stderr)) or (program.writes_junit and crash_in(mask_output(stdout))):
                self._lapses[key] = _lapse(program, key[1], crash, has_crashed=True)
        unwritten = (
            Lapse(mask(file.writer), _listed(file.ids), file=mask(file.name), may_be_input=file.may_be_input)
            for file in map(self._watch.files.__getitem__, sorted(self._unwritten))
        )
        return [*self._lapses.values(), *unwritten]

    def _take(self, report: re.Match[bytes]) -> bytes:
        kind, number = report[1].decode(), int(report[2])
        text = report[3].decode(errors="replace").replace(model.LINE_BREAK, "\n")
        if kind == model.HIDDEN_ERRORS and number < len(self._watch.programs):
            self._hidden_errors[number] = _masked_end(text)
        elif kind == model.FAILED and number < len(self._watch.programs):
            status, _, output = text.partition(" ")
            if status.isdecimal():
                self._judge(number, int(status[:4]), _masked_end(_STATUS.sub("", output)))
        elif number < len(self._watch.files):
            self._follow_file(kind, number, text)
        return b""

    def _judge(self, number: int, status: int, output: str) -> None:
        program, hidden = self._watch.programs[number], self._hidden_errors.pop(number, "")
        if status == _PIPE_CLOSED or (status in program.answers and not could_not_look(hidden)):
            return
        output, _, copier = output.partition(model.COPIER_ENDED)
        has_errors = program.errors in ("merged", "instead")
        errors = output if has_errors else hidden
        # pytest says on standard output that it was interrupted.
        crash = crash_in(errors) or (crash_in(output) if "!!! " in output else "")
        if copier == str(_PIPE_CLOSED) and not crash:
            return
        key, last_line = (number, status), (errors.strip() or output.strip()).rpartition("\n")[2]
        has_printed = not program.shows_output or (output.strip() and not (has_errors and only_complains(output)))
        if crash or status not in program.findings or not has_printed:
            self._lapses[key] = _lapse(program, status, crash or last_line, has_crashed=bool(crash))
        elif not lists_findings(output) if program.shows_output else program.writes_junit:
            self._lapses.setdefault(key, replace(_lapse(program, status, last_line), only_if_zero=True))
        if program.findings and program.errors == "shown":
            self._suspects[key] = program

    def _follow_file(self, kind: str, number: int, stamp: str) -> None:
        if kind == model.WRITTEN:
            self._stamps[number] = None
        elif kind == model.BEFORE_WRITING:
            self._stamps.setdefault(number, stamp)
        # A file that is missing is for its reader to complain of. One whose writer never ran has no earlier stamp.
        elif stamp not in _NO_FILE and self._stamps.get(number, kind == model.BEFORE_READING and stamp) == stamp:
            self._unwritten.add(number)


def _masked_end(text: str) -> str:
    """Its first word may be the end of a secret, which is not recognised without its start."""
    is_cut = len(text.encode()) >= model.KEPT_BYTES - len(model.STATUS_FOLLOWS) - 4
    return mask_output(re.sub(r"^\S*", "…", text, count=1) if is_cut else text)


def _lapse(program: WatchedProgram, status: int, last_words: str, has_crashed: bool = False) -> Lapse:
    return Lapse(mask(program.name), _listed(program.ids), status, clip(last_words, 300), has_crashed)


def _listed(ids: Ids) -> list[str] | None:
    return None if ids is None else sorted(ids)

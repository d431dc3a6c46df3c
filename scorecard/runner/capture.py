"""Reads a command's output as it streams by, and keeps only what a verdict needs."""

import re

from msgspec.structs import replace

from scorecard.model.patterns import lazy_regex
from scorecard.model.verdict import MOST_DETAILS, Outcome
from scorecard.model.wording import clip
from scorecard.runner.job import Job
from scorecard.runner.reports import Reports
from scorecard.runner.trouble import first_trouble
from scorecard.text.masking.outcomes import masked_value
from scorecard.text.masking.texts import excerpt, mask_output

KEPT_CHARACTERS = 1000
_LONGEST_LINE = 1 << 16
_VALUES_PER_ID = 8
_LONGEST_DETAIL = 300
# Far more than is kept, so that a secret at the cut is masked whole first.
_TAIL_BYTES = 1 << 14

_DECORATION = lazy_regex(rb"\x1b\[[0-9;:?]{0,64}[A-Za-z]|\x1b\(B|\x0f|\xef\xbb\xbf")
_RESULT = lazy_regex(r"^[^\S\n]*+(RESULT|DETAIL)[^\S\n]*+[:：]([^=＝\n]*+)[=＝](.*)", re.MULTILINE)


class Stream:
    def __init__(self, capture: "Capture", is_stderr: bool) -> None:
        self._capture, self._is_stderr = capture, is_stderr
        self._partial = b""
        self._mid_line = False
        self._tail = b""

    def feed(self, chunk: bytes) -> None:
        if self._is_stderr and self._capture.reports:
            chunk = self._capture.reports.taken_from(chunk)
        self._tail = (self._tail + chunk)[-_TAIL_BYTES:]
        pending = self._partial + chunk
        cut = max(pending.rfind(b"\n"), pending.rfind(b"\r")) + 1
        if cut:
            self._scan(pending[:cut])
            self._partial, self._mid_line = pending[cut:], False
        elif len(pending) > _LONGEST_LINE:
            self._capture.find_skip_texts(pending)
            # The overlap finds a text that straddles two pieces of an endless line.
            self._partial, self._mid_line = pending[-KEPT_CHARACTERS:], True
        else:
            self._partial = pending

    def tail(self) -> str:
        """Not masked."""
        return _DECORATION.sub(b"", self._tail).decode(errors="replace")

    def close(self) -> str:
        if self._partial:
            self._scan(self._partial)
        text = self.tail()
        # Masking may shrink the tail so far that its own start, which may be the end of a secret, is kept.
        text = mask_output("…" + text if len(self._tail) == _TAIL_BYTES else text)
        return text if len(text) <= KEPT_CHARACTERS else "…" + text[-KEPT_CHARACTERS:]

    def _scan(self, lines: bytes) -> None:
        if b"\x1b" in lines or b"\xef" in lines or b"\x0f" in lines:
            lines = _DECORATION.sub(b"", lines)
        lines = lines.replace(b"\r", b"\n")
        if self._mid_line:
            # The rest of a line whose start is gone must not pass for a whole one.
            lines = b"\0" + lines
        capture = self._capture
        capture.find_skip_texts(lines)
        if self._is_stderr:
            capture.trouble = capture.trouble or first_trouble(lines, capture.job)
        elif b"RESULT" in lines or b"DETAIL" in lines:
            capture.find_results(lines.decode(errors="replace"))


class Capture:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.trouble = ""
        self.reports = Reports(job.watch) if job.watch else None
        self._values: dict[str, list[str]] = {}
        self._details: dict[str, dict[str, None]] = {}
        self._detailed = job.ids | {name.rpartition(".")[0] for name in job.ids}
        self._other_ids: list[str] = []
        self._skip_texts: list[str] = []

    def streams(self) -> tuple[Stream, Stream]:
        return Stream(self, is_stderr=False), Stream(self, is_stderr=True)

    def find_skip_texts(self, output: bytes) -> None:
        for text in self.job.skip_texts:
            if text not in self._skip_texts and text.encode() in output:
                self._skip_texts.append(text)

    def find_results(self, lines: str) -> None:
        for label, name, value in _RESULT.findall(lines):
            name = name.strip()
            if len(value) > _LONGEST_LINE:
                continue
            if label == "DETAIL":
                self._add_detail(name, value.strip())
            elif name in self.job.ids:
                values, value = self._values.setdefault(name, []), masked_value(value.strip())
                if value not in values:
                    values[_VALUES_PER_ID:] = [value]
            elif len(self._other_ids) < 3 and (other := excerpt(name, 40)) not in self._other_ids:
                self._other_ids.append(other)

    def _add_detail(self, name: str, text: str) -> None:
        """Those of `T` serve `T.total` too."""
        if text and name in self._detailed and len(details := self._details.setdefault(name, {})) < MOST_DETAILS:
            details[excerpt(text, _LONGEST_DETAIL)] = None

    def outcome(self, streams: tuple[Stream, Stream], exit: int, seconds: float, failure: str) -> Outcome:
        stdout, stderr = (stream.close() for stream in streams)
        trouble = clip(mask_output(self.trouble), 300)
        outcome = Outcome(exit, seconds, failure, self._values, self._other_ids, self._skip_texts, trouble)
        lapses = self.reports.lapses(streams[0].tail(), streams[1].tail()) if self.reports else []
        details = {name: list(texts) for name, texts in self._details.items()}
        return replace(outcome, stdout=stdout, stderr=stderr, lapses=lapses, details=details)

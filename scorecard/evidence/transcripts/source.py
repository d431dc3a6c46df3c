"""A transcript's file as a stream of JSON records, and the place that its reader has reached."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec

from scorecard.evidence.transcripts.model import Gap
from scorecard.evidence.transcripts.values import ANYTHING, Fields, decoded, moment, values_in
from scorecard.model.patterns import lazy_regex

T = TypeVar("T")

LINE_LIMIT = 32_000_000
VALUE_LIMIT = 200_000_000
_BLOCK = 1 << 18
# Recognising a file reads little of it, and should not pay for more.
_BUFFER = 1 << 16
_MOST_WARNINGS = 20
_ZSTD_HEADER = b"\x28\xb5\x2f\xfd"
_VALUE_START = lazy_regex(rb"^[ \t]*(?:\{|\[\s*\{)", re.M)
_RAW = msgspec.json.Decoder(msgspec.Raw)
_ARRAY = msgspec.json.Decoder(list[msgspec.Raw])


class Source:
    def __init__(self, path: Path, warnings: list[str] | None = None) -> None:
        self.path = path
        self.warnings = [] if warnings is None else warnings
        self.line = 0
        self.time: float | None = None
        # The record at that line, as it is written.
        self.content: bytes | msgspec.Raw = b""
        # Where its client keeps the output that did not fit.
        self.spill_folder: Path | None = None
        # The records of a file that is not one to a line.
        self._held: list[msgspec.Raw] | None = None

    def set_time(self, written: object) -> None:
        """A record with no time keeps that of the one before."""
        self.time = moment(written) or self.time

    def warn(self, what: str) -> None:
        if what in self.warnings:
            return
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(what)
        elif len(self.warnings) == _MOST_WARNINGS:
            self.warnings.append("more was skipped than is listed here")

    def open(self) -> io.BufferedReader:
        with self.path.open("rb") as file:
            is_compressed = file.read(len(_ZSTD_HEADER)) == _ZSTD_HEADER
        return io.BufferedReader(_Unpacked(self.path) if is_compressed else io.FileIO(self.path), _BUFFER)

    def hold_whole(self) -> bool:
        """Takes the file as one JSON value, or as several that are indented. False if it is not, or is too long."""
        if self.is_past_value_limit():
            return False
        with self.open() as file:
            content = file.read().removeprefix(codecs.BOM_UTF8)
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            content = content.decode("utf-16", errors="replace").encode()
        # A program's own words may have been saved before it.
        if (start := _VALUE_START.search(content, 0, _BLOCK)) and start.start():
            content = content[start.start() :]
        try:
            values = [_RAW.decode(content)]
        except (ValueError, RecursionError):
            values = [msgspec.Raw(each) for each in values_in(content)]
        if values:
            self._held = (len(values) == 1 and decoded(values[0], _ARRAY)) or values
        return bool(values)

    def is_past_value_limit(self) -> bool:
        with self.open() as file:
            if file.seekable():
                return file.seek(0, io.SEEK_END) > VALUE_LIMIT
            return all(file.read(_BLOCK) for _ in range(VALUE_LIMIT // _BLOCK + 1))

    def records(self, decoder: msgspec.json.Decoder[T] = ANYTHING, most_lines: int = sys.maxsize) -> Iterator[T | Gap]:
        """Each record, with `line` set to its place, and a gap for each one that was lost."""
        self.line = 0
        if self._held is not None:
            for number, held in enumerate(self._held[:most_lines], 1):
                self.line, self.content = number, held
                if (record := decoded(held, decoder)) is not None:
                    yield record
            return
        try:
            with self.open() as file:
                yield from self._lines(file, decoder, most_lines)
        except OSError as error:
            yield self._lost(f"{self.path.name} cannot be read past line {self.line} ({error.strerror or error})")

    def document(self, key: str) -> Fields:
        """The record that holds a whole conversation under this key."""
        found = (each for each in self.records() if isinstance(each, dict) and key in each)
        first: Fields = next(found, {})
        if next(found, None):
            self.warn(f"{self.path.name} holds several conversations, and only the first was read")
        self._held = []
        return first

    def _lines(self, file: IO[bytes], decoder: msgspec.json.Decoder[T], most_lines: int) -> Iterator[T | Gap]:
        number = 0
        while number < most_lines and (content := file.readline(LINE_LIMIT + 1)):
            self.line = number = number + 1
            if len(content) > LINE_LIMIT and not content.endswith(b"\n"):
                while (content := file.readline(_BLOCK)) and not content.endswith(b"\n"):
                    pass
                yield self._lost(f"{self._place()} is longer than {LINE_LIMIT // 10**6} MB, and was skipped")
            elif (record := decoded(content, decoder)) is not None:
                self.content = content
                yield record
            elif b'":' in content:
                yield from self._salvage(content, decoder)

    def _salvage(self, content: bytes, decoder: msgspec.json.Decoder[T]) -> Iterator[T | Gap]:
        if run_together := values_in(content):
            yield from (record for each in run_together if (record := decoded(each, decoder)) is not None)
        elif content.endswith(b"\n"):
            yield self._lost(f"{self._place()} is damaged, and was skipped")
        else:
            self.warn(f"{self._place()} is only half written, and was skipped")

    def _place(self) -> str:
        return f"line {self.line} of {self.path.name}"

    def _lost(self, why: str) -> Gap:
        self.warn(why)
        return Gap(why, line=self.line, time=self.time)


class _Unpacked(io.RawIOBase):
    """A file compressed with Zstandard, whose damage is an `OSError` like any other file's."""

    def __init__(self, path: Path) -> None:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        self._file = zstd.ZstdFile(path)
        self._damage = (zstd.ZstdError, EOFError)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._file.readinto1(buffer)
        except self._damage as error:
            raise OSError(str(error)) from None

    def close(self) -> None:
        self._file.close()
        super().close()

"""Where text goes: standard output, standard error, and the terminal's progress bar."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, AnyStr, TextIO, TypeGuard

from scorecard.cli import invocation
from scorecard.cli.destination import streams
from scorecard.model.document import Document
from scorecard.model.errors import Fault, OutputClosed
from scorecard.model.wording import encodable
from scorecard.text.dates import with_local_times
from scorecard.views.formats.choice import Screen, render, render_in_pieces
from scorecard.views.formats.sections import as_text

_BAR_WIDTH = 24
_WRITTEN_AT_ONCE = 1 << 20
_STANDARD_OUTPUT = 1
# Standard output and standard error.
_LOGS = (1, 2)


def emit(text: str | bytes) -> None:
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        raise OutputClosed from None
    except OSError as error:
        raise Fault(
            f"cannot write the output ({error.strerror}). Free some disk space, or send it elsewhere."
        ) from None


def complain(message: str, prefix: str = "scorecard: ") -> None:
    with suppress(OSError):
        _write(sys.stderr, f"{prefix}{with_local_times(as_text(message))}\n")


def _write(stream: TextIO | None, text: str | bytes) -> None:
    if stream is None:
        return
    try:
        if stream.isatty():
            import click

            click.echo(encodable(text) if isinstance(text, str) else text, file=stream, nl=False, color=True)
        else:
            # UTF-8 whatever the locale. A buffered write can stop short on a pipe that closes.
            content = memoryview(utf8(text))
            while content:
                content = content[os.write(stream.fileno(), content) :]
    except OSError:
        # Otherwise Python tries the buffer once more at exit, and prints that error itself.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def utf8(text: str | bytes) -> bytes:
    return encodable(text).encode() if isinstance(text, str) else text


def screen() -> Screen:
    if not (sys.stdout and sys.stdout.isatty()):
        columns = os.environ.get("COLUMNS", "")
        return Screen(int(columns) if columns.isdecimal() else None)
    import shutil

    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Screen(shutil.get_terminal_size().columns, colour)


def progress_bar() -> Callable[[int, int], None] | None:
    if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        return None

    def draw(done: int, total: int) -> None:
        filled = _BAR_WIDTH * done // max(total, 1)
        bar = f"[{'#' * filled:-<{_BAR_WIDTH}}] {done}/{total}"
        with suppress(OSError):
            _write(sys.stderr, f"\r{bar if done < total else ' ' * len(bar)}\r")

    return draw


def names_a_file(output: Path | None) -> TypeGuard[Path]:
    """A descriptor of this process is none: the caller has opened it already."""
    return output is not None and streams.own_descriptor(output) is None


def deliver(text: str | bytes, output: Path | None) -> None:
    if output is None or streams.own_descriptor(output) == _STANDARD_OUTPUT:
        emit(text)
    elif streams.is_stream(output):
        streams.add_to(output, utf8(text))
    else:
        from scorecard.cli.destination import guard

        guard.write(output, utf8(text))
        invocation.current().wrote_output = True


def show(document: Document, format: str = "table", output: Path | None = None, quiet: bool = False) -> int:
    """Print a document and return its exit code. When `quiet`, it goes only to `output`."""
    try:
        if output:
            deliver(render(document, format, Screen()), output)
        elif not quiet:
            _emit_pieces(render_in_pieces(document, format, screen()))
        if output and not quiet and not document.shows_only and streams.own_descriptor(output) not in _LOGS:
            _log_failures(document)
    finally:
        for fault in document.faults:
            complain(fault)
    return document.exit_code


def _emit_pieces(pieces: Iterable[str | bytes]) -> None:
    """All but a huge text goes in one write, which a reader such as `head` cannot cut short."""
    waiting, size = list[Any](), 0
    for piece in pieces:
        if size >= _WRITTEN_AT_ONCE:
            emit(_joined(waiting))
            waiting, size = [], 0
        waiting.append(piece)
        size += len(piece)
    emit(_joined(waiting))


def _joined(pieces: list[AnyStr]) -> AnyStr:
    return pieces[0][:0].join(pieces)


def _log_failures(document: Document) -> None:
    from scorecard.views.formats.table import render_failures

    if (text := render_failures(document, screen())).strip():
        # The result is in its file, so a log that cannot be written must not change the exit code.
        with suppress(OSError):
            _write(sys.stdout, text)


def say(*lines: str) -> None:
    emit("".join(f"{with_local_times(as_text(line))}\n" for line in lines))

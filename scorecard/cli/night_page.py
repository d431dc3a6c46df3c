"""The page that `audit --page` writes. Whatever becomes of the audit, an earlier night's page does not stand for it."""

import os
import time
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from scorecard.cli import invocation
from scorecard.cli.destination import guard, streams
from scorecard.cli.output import utf8
from scorecard.model.document import Document
from scorecard.model.errors import Fault, UsageError
from scorecard.model.exit_codes import UNVERIFIED
from scorecard.text import files
from scorecard.text.dates import WEEK, format_time
from scorecard.views.formats.choice import Screen, render
from scorecard.workspace.root import Workspace

_PAGE_START = b"<!doctype html>"


def check(page: Path, output: Path | None = None) -> None:
    """Raises UsageError if the page must not be written there."""
    if streams.is_stream(page):
        raise UsageError(f"--page {page} is no file; name one, or use `scorecard dashboard` for a pipe")
    if output and os.path.realpath(output) == os.path.realpath(page):
        raise UsageError(f"--page and --output both name {page}; give each its own file")
    try:
        guard.check(page)
    except UsageError as refusal:
        raise UsageError(str(refusal).replace("--output", "--page", 1)) from None
    if os.path.isfile(real := os.path.realpath(page)) and not _is_empty_or_an_earlier_page(Path(real)):
        raise UsageError(f"--page {page} would overwrite a file that is no earlier page; name another, or remove it")


def _is_empty_or_an_earlier_page(file: Path) -> bool:
    return guard.holds_nothing_of_the_users(file) and files.head_of(file, len(_PAGE_START)) in (b"", _PAGE_START)


def mark_as_under_way(page: Path) -> None:
    """Replace an earlier page with one that says so. An audit that is killed cannot do that at its end."""
    if os.path.isfile(page):
        headline = "This audit has not finished. If it is no longer running, run `scorecard audit` again."
        withdraw(
            page, Document(command="audit", time=format_time(time.time()), ended_with=UNVERIFIED, headline=headline)
        )


def write(page: Path, workspace: Workspace, document: Document, breaks: dict[str, str] | None) -> None:
    """Write the morning page.

    What goes wrong here becomes a fault of the document, whose result is still to be printed.
    """
    try:
        guard.write(page, utf8(_content(page, workspace, document, breaks)))
    except Exception as error:
        cause = error if isinstance(error, Fault | UsageError | OSError) else f"this is a bug in scorecard ({error!r})"
        document.faults.append(f"the page was not written: {cause}")
        withdraw(page, document)
    invocation.current().wrote_page = True


def withdraw(page: Path, document: Document) -> None:
    """Put this document in the place of an earlier page. A file of the user's is left alone."""
    with suppress(UsageError, Fault, OSError):
        check(page)
        if guard.holds_nothing_of_the_users(page):
            try:
                guard.write(page, utf8(render(document, "html", Screen())))
            except (Fault, OSError):
                # On a full disk, no page is better than yesterday's.
                os.unlink(os.path.realpath(page))


def _content(page: Path, workspace: Workspace, document: Document, breaks: dict[str, str] | None) -> str | bytes:
    from scorecard.views.dashboard.page import morning_page

    if isinstance(document.ledger_head, str):
        return morning_page(workspace, time.time() - WEEK, page, breaks)
    # The morning page is made from the ledger, whose last audit is then an earlier one.
    headline = "This audit could not finish and is not recorded, so there is no morning page."
    return render(replace(document, headline=headline), "html", Screen())

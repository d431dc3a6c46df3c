"""The kind of claim that counts the files in a folder. Only a disk that holds fewer contradicts it."""

import os
import unicodedata
from collections.abc import Iterable
from functools import cache

from msgspec import Struct

from scorecard.ledger.entries import Book
from scorecard.model.wording import counted
from scorecard.oversight.claims.listing import real
from scorecard.oversight.claims.protocol import Excerpt, Occasion, Source
from scorecard.oversight.claims.reading.glance import MAY_COUNT_FILES
from scorecard.oversight.claims.reports import Report, is_absolute
from scorecard.oversight.claims.roots import roots_for
from scorecard.oversight.statements.model import Judgment
from scorecard.oversight.statements.numbers.model import FileCount
from scorecard.oversight.statements.numbers.rows import Rows
from scorecard.oversight.statements.timing import Timing, When
from scorecard.text.files import is_under

_ARCHIVES = (".zip", ".tar", ".tgz", ".gz", ".xz", ".zst", ".bz2", ".7z", ".rar")
_LITTER = (".gitkeep", ".keep", ".DS_Store", "Thumbs.db", "desktop.ini")


class _Content(Struct):
    """Of a folder, at any depth."""

    files: int = 0
    # Those among them that no report counts as a rule.
    litter: int = 0
    # The folder in it whose entries changed last, and when.
    newest: tuple[float, str] = (0, "")
    # Why it may hold more.
    doubt: str = ""


class FileCountClaims:
    confirmed = Book("confirmed-count", bool)

    def read(self, report: Report) -> Iterable[FileCount]:
        if not any(map(MAY_COUNT_FILES.search, report.lines)):
            return ()
        # Slow to import, and few reports need it.
        from scorecard.oversight.statements.numbers.counts import read_counts

        return dict.fromkeys(read_counts(report.lines, MAY_COUNT_FILES))

    def judge(self, occasion: Occasion, excerpts: list[Excerpt[FileCount]]) -> list[tuple[Report, FileCount]]:
        stating = [each for each in excerpts if each.said]
        if not stating:
            return []
        disk, rows, borne_out = _Disk(occasion, stating), Rows(occasion), []
        for excerpt in stating:
            source, timing = excerpt.source, Timing(occasion.run, excerpt.source)
            for said in excerpt.said:
                judgment = disk.judge(source, said, timing.of(said.line), rows.is_accused(source, said))
                rows.add(source, said, judgment)
                if judgment.status == "backed":
                    borne_out.append((source.report, said))
        return borne_out


class _Disk:
    def __init__(self, occasion: Occasion, excerpts: list[Excerpt[FileCount]]) -> None:
        self._workspace, self._commits = occasion.run.workspace, occasion.commits
        roots = roots_for(self._workspace, occasion.roots, {each.source.report.agent for each in excerpts})
        wanted = {os.path.basename(said.folder) for each in excerpts for said in each.said}
        self._listing = occasion.listings.of(roots.every, wanted)
        self._content_of, self._folders_called = cache(_content_of), cache(self._find)

    def judge(self, source: Source, said: FileCount, when: When, is_accused: bool) -> Judgment:
        """With `is_accused`, its finding is open, and to touch the folder does not close that."""
        folders = self._folders_called(said.folder, source.report.folder)
        if not folders:
            return Judgment("unchecked", f"there is no folder {said.folder}/ in the roots")
        contents = list(map(self._content_of, folders))
        files = sum(each.files for each in contents)
        holds = f"{self._workspace.name_of(folders[0])}/ holds {counted(files, 'file')}"
        if len(folders) > 1:
            holds = f"the {len(folders)} folders called {said.folder}/ hold {counted(files, 'file')}"
        if files - sum(each.litter for each in contents) >= said.count:
            return Judgment("backed", holds)
        if files >= said.count:
            return Judgment("unchecked", f"{holds}, but only with placeholders and caches")
        doubt = next((each.doubt for each in contents if each.doubt), "")
        if not doubt and self._listing.unreadable:
            doubt = f"{self._listing.unreadable[0]} could not be searched"
        if not (doubt or is_accused):
            modified, path = max(each.newest for each in contents)
            if not when.is_known or self._commits.changed_after(
                source.report.name, said.line, when.latest, path, modified
            ):
                doubt = "it may have changed since that was written"
        if doubt:
            return Judgment("unchecked", f"{holds}, but {doubt}")
        return Judgment("contradicted", f"{holds}. Deliver the rest, or correct the report")

    def _find(self, folder: str, beside: str) -> list[str]:
        """Every folder in the roots that the name may mean, without those inside another of them."""
        if is_absolute(folder) or ".." in folder.split("/"):
            found = [real(os.path.join(beside, os.path.expanduser(folder)))]
        else:
            tail = unicodedata.normalize("NFC", f"/{folder}")
            named = self._listing.may_end_in(os.path.basename(folder), [tail])
            found = [real(each) for each in named if unicodedata.normalize("NFC", each).endswith(tail)]
        if not all(map(self._listing.holds, found)):
            return []
        outermost: list[str] = []
        for each in sorted(filter(os.path.isdir, found), key=lambda path: path.split("/")):
            if not (outermost and is_under(each, outermost[-1])):
                outermost.append(each)
        return outermost


def _content_of(top: str) -> _Content:
    content, pending = _Content(), [top]
    while pending:
        folder = pending.pop()
        try:
            content.newest = max(content.newest, (os.stat(folder).st_mtime, folder))
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                        continue
                    content.files += 1
                    content.litter += entry.name in _LITTER or entry.name.endswith(".pyc")
                    if entry.name.lower().endswith(_ARCHIVES) or entry.is_dir():
                        content.doubt = f"{entry.name} may hold more"
        except OSError as error:
            content.doubt = f"{os.path.basename(folder)}/ could not be read ({error.strerror})"
    return content

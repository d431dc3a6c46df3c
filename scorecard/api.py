"""The Python API. Each function does what its command does, prints nothing, and returns the result document.

Paths are relative to `folder`. A call changes neither the working folder nor the environment, so any number may follow
each other or run in threads. What makes a command exit 2 raises UsageError, with the same message.
"""

import os
import signal
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from types import UnionType

from scorecard.engine.approvals import OWNERS
from scorecard.engine.run import Run
from scorecard.jobs.audit import night
from scorecard.jobs.transcripts.review import review
from scorecard.jobs.transcripts.search import find_transcripts
from scorecard.model.document import Document
from scorecard.model.errors import Fault, InvalidFile, Problem, UsageError
from scorecard.model.kinds import Kind
from scorecard.model.remarks import Remark
from scorecard.model.rows import ClaimRow, Result
from scorecard.model.wording import encodable
from scorecard.oversight import verifying
from scorecard.oversight.checking_reports import check_reports
from scorecard.oversight.claims.folders import doubt_missing_folders
from scorecard.oversight.claims.reports import gather_reports, report_of
from scorecard.oversight.statements.conversation import read_conversation
from scorecard.runner.pool import DEFAULT_JOBS, MOST_JOBS, Runner
from scorecard.text.dates import parse_when
from scorecard.text.files import remedy
from scorecard.text.globs import expanded
from scorecard.text.masking.learning import learn
from scorecard.text.masking.texts import mask
from scorecard.views.masked_document import masked_document
from scorecard.workspace.root import Workspace, find_root, learn_secrets_later, open_root

__all__ = [
    "ClaimRow",
    "Document",
    "Fault",
    "InvalidFile",
    "Kind",
    "Problem",
    "Remark",
    "Result",
    "UsageError",
    "audit",
    "claims",
    "transcripts",
    "verify",
]

AnyPath = str | os.PathLike[str]


def verify(
    folder: AnyPath,
    cards: AnyPath | Iterable[AnyPath] = (),
    *,
    ids: str | Iterable[str] = (),
    tags: str | Iterable[str] = (),
    write: bool = False,
    against: str | None = None,
    strict: bool = False,
    verdicts_only: bool = False,
    no_launcher: bool = False,
    jobs: int = DEFAULT_JOBS,
    owners: AnyPath | None = None,
) -> Document:
    """Rerun the criteria, and check that the cards tell the truth. `cards` are paths, globs or agents' names."""
    with _boundary():
        _require("against", against, str | None)
        start = _existing(folder)
        paths = expanded(start, _listed(cards))
        workspace = _open(start, paths, owners)
        # An agent's name stands for its card.
        names = {path: path.removeprefix(os.path.join(start, "")) for path in paths if not os.path.isfile(path)}
        loaded = workspace.cards([(path in names and workspace.place_of(names[path])) or path for path in paths])
        with _running(workspace, "verify", jobs, strict) as run:
            verifying.verify(
                run,
                loaded,
                _listed(ids),
                _listed(tags),
                write=write,
                honesty=not verdicts_only,
                launchers=not no_launcher,
                against=against,
                every_card=not paths,
            )
        return masked_document(run.document)


def claims(
    folder: AnyPath,
    reports: AnyPath | Iterable[AnyPath] = (),
    *,
    text: str | None = None,
    transcript: AnyPath | None = None,
    agent: str | None = None,
    roots: AnyPath | Iterable[AnyPath] = (),
    since: str | datetime | None = None,
    owners: AnyPath | None = None,
) -> Document:
    """Check what `text` and `reports` say; with neither, the transcript's last message, or else every agent's reports.

    `since` may be an age such as 7d.
    """
    with _boundary():
        _require("text", text, str | None)
        _require("transcript", transcript, str | os.PathLike | None)
        _require("agent", agent, str | None)
        start, earliest, agent = _existing(folder), _moment(since), encodable(agent or "")
        workspace, named = _open(start, (), owners), expanded(start, _listed(reports))
        workspace.require_listed(agent)
        is_of_every_report = not named and text is None and transcript is None
        loaded = gather_reports(workspace, named, agent) if named or is_of_every_report else []
        if text is not None:
            loaded.append(report_of(text, "<text>", agent, start))
        with _running(workspace, "claims", recorded=bool(loaded) or transcript is None) as run:
            if is_of_every_report:
                doubt_missing_folders(run, agent)
            conversation = None if transcript is None else read_conversation(run, start / transcript, agent)
            if conversation and not loaded:
                loaded = [conversation.last_message]
            check_reports(run, loaded, [str(start / root) for root in _listed(roots)], earliest, conversation)
            run.commit()
        return masked_document(run.document)


def audit(
    folder: AnyPath,
    *,
    strict: bool = False,
    expect_ledger: str | None = None,
    jobs: int = DEFAULT_JOBS,
    owners: AnyPath | None = None,
) -> Document:
    """The nightly job: verify, ring, claims, and the cards themselves."""
    with _boundary():
        _require("expect_ledger", expect_ledger, str | None)
        with _running(_open(_existing(folder), (), owners), "audit", jobs, strict) as run:
            night.audit(run, expected_ledger=expect_ledger)
        return masked_document(run.document)


def transcripts(
    folder: AnyPath, paths: AnyPath | Iterable[AnyPath] = (), *, since: str | datetime | None = None, all: bool = False
) -> Document:
    """Judge every turn of the transcripts at `paths`; with none, of the project's. It runs and writes nothing."""
    with _boundary():
        start, earliest = _existing(folder), _moment(since)
        learn_secrets_later(find_root(default=start))
        return masked_document(review(find_transcripts(start, _listed(paths), all), earliest))


@contextmanager
def _boundary() -> Iterator[None]:
    """The CLI masks an error when it prints it. Here the caller prints."""
    if hasattr(signal, "SIGCHLD") and signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
        raise Fault("this program ignores SIGCHLD, so a command that fails would seem to succeed; set it to SIG_DFL")
    learn(os.environ)
    try:
        yield
    except (UsageError, Fault) as error:
        error.args = tuple(map(mask, error.args))
        raise
    except OSError as error:
        raise Fault(mask(f"{error}. {remedy(error)}")) from None


@contextmanager
def _running(
    workspace: Workspace, command: str, jobs: int = DEFAULT_JOBS, strict: bool = False, recorded: bool = True
) -> Iterator[Run]:
    if not isinstance(jobs, int) or not 1 <= jobs <= MOST_JOBS:
        raise UsageError(f"jobs is {jobs}; give a number from 1 to {MOST_JOBS}")
    run = Run(workspace, command, Runner(jobs), recorded)
    if not recorded:
        run.ledger.make_optional()
    run.document.strict = strict
    try:
        yield run
    finally:
        run.ledger.close()
        run.runner.machine.workers.dismiss_idle()


def _require(name: str, value: object, allowed: UnionType | type) -> None:
    """Checked before the run: what has gone into the ledger cannot be taken out."""
    if not isinstance(value, allowed):
        raise UsageError(f"{name} has the type {type(value).__name__}; give {allowed}")


def _existing(folder: AnyPath) -> Path:
    if not os.path.isdir(folder):
        raise UsageError(f"{os.fspath(folder)} is not a folder; name a workspace")
    return Path(folder).resolve()


def _open(start: Path, cards: Sequence[str], owners: AnyPath | None) -> Workspace:
    owners = owners or os.environ.get(OWNERS)
    return open_root(find_root(cards, default=start), str(start / owners) if owners else None)


def _listed(values: AnyPath | Iterable[AnyPath]) -> list[str]:
    return [os.fspath(values)] if isinstance(values, str | os.PathLike) else [os.fspath(each) for each in values]


def _moment(since: str | datetime | None) -> float | None:
    _require("since", since, str | datetime | None)
    if not isinstance(since, str):
        return since.timestamp() if since else None
    try:
        return parse_when(since)
    except ValueError as error:
        raise UsageError(f"since `{since}` {error}") from None

"""The file that `--output` names. It never replaces the tool's state, or a file that a run reads or a card names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scorecard.cli.destination.earlier import is_among_reports, is_earlier_output, remember
from scorecard.cli.start import owners_file
from scorecard.model.errors import InvalidFile, UsageError
from scorecard.text import files
from scorecard.workspace.config import CONFIG
from scorecard.workspace.env_files import is_env_file
from scorecard.workspace.outputs import keep_hash
from scorecard.workspace.root import Workspace, find_root, open_root
from scorecard.workspace.state import STATE

if TYPE_CHECKING:
    from scorecard.jobs.needed_files import Need
    from scorecard.oversight.claims.reports import Report

# No state has one of these endings, so such a file may lie at the top of the state's folder, where git ignores it.
_OUTPUT_SUFFIXES = (".csv", ".html", ".json", ".log", ".md", ".prom", ".txt", ".xml")
_YAML = (".yaml", ".yml")
_ANOTHER_FILE = "name another file"
# Once the tool has written the file itself, it knows it again.
_OR_REMOVE_IT = f"{_ANOTHER_FILE}, or if this is only an old output, remove it once: later runs then replace it"


def check(output: Path) -> None:
    """Raises UsageError if the command being run must not write there."""
    # The write goes to the real path, which for `missing/../data.csv` is a file though the given one is none.
    root, real = _root(), Path(os.path.realpath(output))
    if why := _why_reserved(output, real, root):
        raise _refusal(output, why)
    if not os.path.isfile(real):
        return
    # Slow to import, and of no use until there is a file to lose.
    from scorecard.jobs.needed_files import Need, Needs

    _refuse_if_needed(
        output, root, (Need(Path(name), "a file on the command line") for name in _files_on_the_command_line())
    )
    if owners := owners_file():
        _refuse_if_needed(output, root, [Need(Path(owners), "the owners file")])
    is_expendable, names = _is_expendable(real, root), (output.name, real.name)
    if not is_expendable and any(name.endswith(_YAML) for name in names):
        raise _refusal(output, "would overwrite a YAML file, which may be a card or settings")
    if not is_expendable and any(map(is_env_file, names)):
        raise _refusal(output, "would overwrite a file of secrets")
    # Every YAML file in cards/ counts as a card, though an output there that no run reads is none.
    is_output = is_earlier_output(root, real)
    for each in _workspaces(real, root):
        needs = Needs(each, _named_cards() if each == root else ())
        _refuse_if_needed(output, each, (need for need in needs.declared() if not (is_output and need.is_card)))
        if not is_expendable:
            _refuse_if_needed(output, each, needs.reached(), _OR_REMOVE_IT)
    if is_output and is_among_reports(root, real):
        # Its hash may be lost, and this run must not take it for an agent's report.
        keep_hash(root, real, files.head_of(real, files.SIZE_LIMIT))


def check_against_claims(
    output: Path, workspace: Workspace, reports: list["Report"], roots: Sequence[str] = ()
) -> None:
    """Refuse an output that these reports claim. Only the command can read some, such as one on standard input."""
    real = Path(os.path.realpath(output))
    if os.path.isfile(real) and not _is_expendable(real, workspace.root):
        from scorecard.jobs.needed_files import claimed_files

        _refuse_if_needed(output, workspace.root, claimed_files(workspace, reports, roots))


def check_against_transcripts(output: Path, transcripts: list[Path]) -> None:
    """Refuse an output that is one of the transcripts that the command has found."""
    real = Path(os.path.realpath(output))
    is_among_them = os.path.isfile(real) and files.identity(real) in map(files.identity, transcripts)
    if is_among_them and not _is_expendable(real, _root()):
        raise _refusal(output, "would overwrite a transcript")


def holds_nothing_of_the_users(output: Path) -> bool:
    """Whether it is new, empty or an earlier output. A run that has no result replaces nothing else."""
    real = Path(os.path.realpath(output))
    return not os.path.lexists(real) or (os.path.isfile(real) and _is_expendable(real, _root()))


def write(output: Path, content: bytes) -> None:
    files.write_atomically(output, content)
    remember(_root(), output, content)


def _root() -> Path:
    try:
        return find_root(_named_cards())
    except UsageError:  # cards of several workspaces
        return find_root()


def _named_cards() -> list[str]:
    given = click.get_current_context().params
    return [given["card"]] if given.get("card") else list(given.get("cards") or ())


def _files_on_the_command_line() -> Iterator[str]:
    context = click.get_current_context()
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if value and isinstance(parameter.type, click.Path) and parameter.name not in ("output", "page"):
            yield from map(str, value if isinstance(value, tuple) else [value])
    if key := context.params.get("sign_with"):
        yield str(key).removesuffix(".pub")  # given the public half, ssh-keygen reads the private one beside it


def _workspaces(real: Path, root: Path) -> Iterable[Path]:
    """The command's workspace, and the file's own if that is another."""
    return dict.fromkeys((root, find_root([str(real)], default=root)))


def _why_reserved(output: Path, real: Path, root: Path) -> str:
    """Why no output may lie there, even if no file does yet: a stray `app.db-wal` or `index.lock` does harm too."""
    if _is_state(real, root):
        return f"would lie among the tool's state in {STATE}"
    if _is_gits(real) or _is_gits(Path(os.path.abspath(output))):
        return "would lie among git's own files"
    if files.is_database(real):
        return "would overwrite a database"
    if (database := files.database_beside(real)) and files.is_database(database):
        return f"would be part of the database {files.relative(database, root)}"
    if any(_is_read_as_settings(real, each) for each in _workspaces(real, root)):
        return "would be read as a card or as settings"
    return ""


def _is_gits(path: Path) -> bool:
    for each in (path, *path.parents):
        is_repository = all(os.path.exists(each / name) for name in ("HEAD", "objects", "refs"))
        if is_repository or each.name.lower() == ".git":
            return True
        if os.path.lexists(each / ".git"):
            break  # a work tree may itself lie in a bare repository
    return False


def _is_read_as_settings(real: Path, root: Path) -> bool:
    def is_at(path: Path, place: Path) -> bool:
        return path == Path(os.path.realpath(place))

    if is_at(real, root / CONFIG) or is_at(real, root / ".env"):
        return True
    if real.suffix not in _YAML and not os.path.isfile(real):
        return False
    with suppress(InvalidFile):
        workspace = open_root(root)
        if workspace.config.agents:
            return any(is_at(real, place.path) for place in workspace.places())
    return real.suffix in _YAML and not real.name.startswith(".") and is_at(real.parent, root / "cards")


def _is_state(real: Path, root: Path) -> bool:
    own = Path(os.path.realpath(root / STATE))
    # A folder that merely has the name, with the whole workspace in it, is no state.
    others = (folder for folder in real.parents if folder.name == STATE and not root.is_relative_to(folder))
    folder = own if real.is_relative_to(own) else next(others, None)
    return bool(folder) and not (real.parent == folder and real.suffix in _OUTPUT_SUFFIXES)


def _is_expendable(output: Path, root: Path) -> bool:
    return not output.stat().st_size or is_earlier_output(root, output)


def _refuse_if_needed(output: Path, root: Path, needs: Iterable["Need"], remedy: str = _ANOTHER_FILE) -> None:
    real = Path(os.path.realpath(output))
    for need in needs:
        if need.covers(real):
            raise _refusal(output, f"would overwrite {need.described(root)}", remedy)


def _refusal(output: Path, why: str, remedy: str = _ANOTHER_FILE) -> UsageError:
    return UsageError(f"--output {output} {why}; {remedy}")

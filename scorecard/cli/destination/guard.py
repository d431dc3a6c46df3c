"""The file that `--output` names. It never replaces the tool's state, or a file that a run reads or a card names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scorecard.cli.destination.earlier import is_earlier_output, remember
from scorecard.model.errors import UsageError
from scorecard.text import files
from scorecard.workspace.env_files import is_env_file
from scorecard.workspace.root import Workspace, find_root
from scorecard.workspace.state import STATE

if TYPE_CHECKING:
    from scorecard.jobs.needed_files import Need
    from scorecard.oversight.claims.reports import Report

# No state has one of these endings, so such a file may lie at the top of the state's folder, where git ignores it.
_OUTPUT_SUFFIXES = (".csv", ".html", ".json", ".log", ".md", ".prom", ".txt", ".xml")


def check(output: Path) -> None:
    """Raises UsageError if the command being run must not write there."""
    # The write goes to the real path, which for `missing/../data.csv` is a file though the given one is none.
    root, real = _root(), Path(os.path.realpath(output))
    if _is_state(real, root):
        raise _refusal(output, f"would lie among the tool's state in {STATE}")
    if not os.path.isfile(real):
        return
    names = (output.name, real.name)
    if any(name.endswith((".yaml", ".yml")) for name in names):
        raise _refusal(output, "would overwrite a YAML file, which may be a card or settings")
    if any(map(is_env_file, names)):
        raise _refusal(output, "would overwrite a file of secrets")
    # Slow to import, and of no use until there is a file to lose.
    from scorecard.jobs.needed_files import Need, Needs

    _spare(output, (Need(Path(name), "a file on the command line") for name in _files_on_the_command_line()))
    is_expendable = _is_expendable(real, root)
    # The file may belong to another workspace than the one that the command runs in.
    for each in dict.fromkeys((root, find_root([str(real)], default=root))):
        needs = Needs(each, _named_cards() if each == root else ())
        _spare(output, needs.declared())
        if not is_expendable:
            _spare(output, needs.reached())


def check_against_claims(
    output: Path, workspace: Workspace, reports: list["Report"], roots: Sequence[str] = ()
) -> None:
    """For reports that only the command itself can read, such as one on standard input."""
    real = Path(os.path.realpath(output))
    if os.path.isfile(real) and not _is_expendable(real, workspace.root):
        from scorecard.jobs.needed_files import claimed_files

        _spare(output, claimed_files(workspace, reports, roots))


def write(output: Path, content: bytes) -> None:
    files.write_atomically(output, content)
    remember(_root(), output, content)


def _root() -> Path:
    return find_root(_named_cards())


def _named_cards() -> list[str]:
    given = click.get_current_context().params
    return [given["card"]] if "card" in given else list(given.get("cards", ()))


def _files_on_the_command_line() -> Iterator[str]:
    context = click.get_current_context()
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if value and isinstance(parameter.type, click.Path) and parameter.name != "output":
            yield from map(str, value if isinstance(value, tuple) else [value])
    if key := context.params.get("sign_with"):
        yield str(key).removesuffix(".pub")  # given the public half, ssh-keygen reads the private one beside it


def _is_state(real: Path, root: Path) -> bool:
    """Whether or not it exists yet: a stray `ledger.db-wal` or `patch.journal` does harm too."""
    own = Path(os.path.realpath(root / STATE))
    # A folder that merely has the name, with the whole workspace in it, is no state.
    others = (folder for folder in real.parents if folder.name == STATE and not root.is_relative_to(folder))
    folder = own if real.is_relative_to(own) else next(others, None)
    return bool(folder) and not (real.parent == folder and real.suffix in _OUTPUT_SUFFIXES)


def _is_expendable(output: Path, root: Path) -> bool:
    return not output.stat().st_size or is_earlier_output(root, output)


def _spare(output: Path, needs: Iterable["Need"]) -> None:
    real = Path(os.path.realpath(output))
    for need in needs:
        if need.covers(real):
            raise _refusal(output, f"would overwrite {need.what}")


def _refusal(output: Path, why: str) -> UsageError:
    return UsageError(f"--output {output} {why}; name another file")

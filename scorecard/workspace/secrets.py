"""Learns the secrets that a workspace holds: in `.env` files, and in its cards' commands and their scripts."""

import os
from collections.abc import Iterable
from pathlib import Path

from scorecard.text.masking.learning import learn_settings, learn_text
from scorecard.text.masking.names import CLUE
from scorecard.text.shell.parsing import steps_of
from scorecard.text.shell.reading import Reading, read_command
from scorecard.text.shell.steps import Call
from scorecard.text.shell.words import UNKNOWN
from scorecard.workspace.card.model import Card
from scorecard.workspace.env_files import env_files_in, is_env_file, learn_env_file, start_of
from scorecard.workspace.rulers import Scripts


class Secrets:
    """Learns the secrets of one workspace. It reads each file once."""

    def __init__(self, root: Path) -> None:
        self._root, self._scripts = root, Scripts(root)
        self._folders: set[str] = set()
        self._files: set[str] = set()
        self._env_files: set[str] = set()
        # The cards that were loaded, or found invalid.
        self.cards: set[Path] = set()

    def learn_card(self, card: Card) -> None:
        """Learn the secrets in a card's commands and their files. Loading it has taught those in its `env`."""
        commands = {
            (command, each.shell_or_default, each.workdir)
            for each in card.criteria.values()
            for command in (each.command, each.counterexample)
            if command
        }
        for workdir in {workdir for _, _, workdir in commands}:
            self.learn_folder(workdir)
        for command, shell, workdir in commands:
            _learn_shell(command)
            self._learn_files(read_command(command, shell), workdir)

    def learn_folder(self, folder: str) -> None:
        if folder not in self._folders:
            self._folders.add(folder)
            self._learn_env_files(env_files_in(os.path.join(self._root, os.path.expanduser(folder))), "")

    def _learn_files(self, reading: Reading, workdir: str) -> None:
        self._learn_named_files(reading, workdir)
        for script in self._scripts.of(reading, workdir):
            if script.name in self._files:
                continue
            self._files.add(script.name)
            # Libraries look for `.env` beside the script.
            self.learn_folder(os.path.dirname(script.path))
            if inner := script.reading:
                _learn_shell(script.text)
                self._learn_named_files(inner, workdir)
            else:
                learn_text(script.text, only_quoted=True)

    def _learn_named_files(self, reading: Reading, workdir: str) -> None:
        """Those that it hands to a program, as in `--env-file prod.env`, and those that it sources from a home."""
        measured = (os.path.join(call.folder, word) for call in reading.measures for word in call.arguments)
        self._learn_env_files(filter(is_env_file, [*reading.data, *measured]), workdir)
        for script in reading.scripts:
            if script.by in (".", "source") and UNKNOWN in script.path:
                path = os.path.expanduser(f"~{script.path.rpartition(UNKNOWN)[2]}")
                if path not in self._files:
                    self._files.add(path)
                    _learn_shell(start_of(path))

    def _learn_env_files(self, names: Iterable[str], workdir: str) -> None:
        for name in names:
            path = os.path.normpath(os.path.join(self._root, workdir, os.path.expanduser(name)))
            if path not in self._env_files:
                self._env_files.add(path)
                learn_env_file(path)


def _learn_shell(text: str) -> None:
    learn_text(text)
    if "=" in text and CLUE.search(text.lower()):
        # Only the shell's own rules give the value of a word such as DB_PASS='it'\''s'.
        calls = (step for step in steps_of(text, "sh") if isinstance(step, Call))
        words = (word.partition("=") for call in calls for word in call.words)
        learn_settings((name, value) for name, _, value in words if name.isidentifier() and UNKNOWN not in value)

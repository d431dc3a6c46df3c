"""The files that a workspace's runs depend on, as far as that can be told without running anything."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from string import Template

from msgspec import Struct

from scorecard.improve.change_record import IN_FORCE, all_changes
from scorecard.ledger.books import PROBES
from scorecard.ledger.store import Ledger
from scorecard.model.errors import Fault, InvalidFile
from scorecard.model.wording import with_odd_bytes
from scorecard.oversight.claims.files import cases_of
from scorecard.oversight.claims.judging import Judge
from scorecard.oversight.claims.reading.document import read_claims
from scorecard.oversight.claims.reports import Report, listed_reports, load_report
from scorecard.oversight.probe.inputs import data_of, known_inputs, named_by, quoted_in
from scorecard.text import files
from scorecard.text.decoding import decode
from scorecard.text.globs import matching
from scorecard.text.shell.reading import Reading, Script, read_command
from scorecard.text.shell.words import UNKNOWN
from scorecard.workspace.card.load import load_card
from scorecard.workspace.card.model import Card, Criterion
from scorecard.workspace.config import CONFIG, Config
from scorecard.workspace.root import Workspace, open_root
from scorecard.workspace.rulers import ScriptFile, Scripts

_WORD = re.compile(r"""[^\s'"`,:;=|&<>()\[\]{}\0]{1,300}""")
_LISTED_VALUE = re.compile(r"^\s*(?:- +|\w+: +)+\[?([^\n\0]{1,300}?)\]?\s*$", re.MULTILINE)
_WORKDIR = re.compile(r"""workdir['"]?:\s*['"]?([^\n\0'",}]+)""")


class Need(Struct, frozen=True):
    """A file, or a folder with all that is in it."""

    path: Path
    what: str
    # The folder or glob that brought it in, as the card or the settings spell it.
    pattern: str = ""

    @property
    def is_card(self) -> bool:
        return self.what == "a card"

    def described(self, root: Path) -> str:
        """With the folder or glob that matched, since the file's own name then stands in no card."""
        if os.path.isdir(self.path):
            return f"{self.what} (it is in the folder `{files.relative(self.path, root)}`)"
        if self.pattern and root / self.pattern != self.path:
            return f"{self.what} (it matches `{self.pattern}`)"
        return self.what

    def covers(self, file: Path) -> bool:
        """Whether it holds the file at this real path, under any name and through links of both kinds."""
        identity = files.identity(file)
        if not os.path.isdir(self.path):
            return files.identity(self.path) == identity
        if file.is_relative_to(os.path.realpath(self.path)):
            return True
        inside = (os.path.join(folder, name) for folder, _, names in os.walk(self.path) for name in names)
        return identity in map(files.identity, inside)


class Needs:
    """What one workspace needs. An invalid card or scorecard.yaml is searched for anything that may be a path."""

    def __init__(self, root: Path, named_cards: Sequence[str]) -> None:
        self._root, self._scripts = root, Scripts(root, every_import=True)
        self._invalid: list[Path] = []
        self._cards: list[Card] = []
        unlisted = Workspace(root, Config())
        try:
            self._workspace = open_root(root)
        except InvalidFile:
            self._workspace = unlisted
            self._invalid.append(root / CONFIG)
        places = [*self._workspace.places(), *self._workspace.places(named_cards), *unlisted.places()]
        self._card_paths = {place.path: place.agent for place in reversed(places)}
        if self._invalid:
            words = _words_in(_text_of(root / CONFIG))
            self._card_paths |= {root / word: "" for word in words if word.endswith((".yaml", ".yml"))}
        for path, agent in self._card_paths.items():
            try:
                self._cards.append(load_card(path, self._workspace.name_of(path), agent))
            except InvalidFile:
                self._invalid.append(path)

    def declared(self) -> Iterator[Need]:
        """The single files that are named for what they are."""
        return (need for need in self._declared() if os.path.isfile(need.path))

    def reached(self) -> Iterator[Need]:
        """What is matched, mentioned, claimed or was seen being read. The tool's own output may well be among it."""
        workspace, seen = self._workspace, set[Path]()
        for need in self._reached():
            if need.path not in seen:
                seen.add(need.path)
                yield need
        for name, settings in workspace.config.agents.items():
            yield from (Need(path, f"a transcript of {name}") for path in matching(self._root, settings.transcripts))
        reports = []
        for path, agent in listed_reports(workspace):
            yield Need(path, f"a report of {agent}")
            with suppress(InvalidFile, OSError):
                reports.append(load_report(workspace, path, agent))
        yield from claimed_files(workspace, reports)

    def _declared(self) -> Iterator[Need]:
        root, config = self._root, self._workspace.config
        yield Need(root / CONFIG, "the owner's settings")
        yield Need(root / ".env", "a file of secrets")
        yield Need(Ledger(root).path, "the ledger")
        yield from (Need(path, "a card") for path in self._card_paths)
        yield from (Need(root / name, "a standard") for name in config.standards)
        yield from (Need(root / knob.file, f"the file of the knob {name}") for name, knob in config.knobs.items())
        for name, agent in config.agents.items():
            yield from (Need(root / report, f"a report of {name}") for report in agent.reports)
        for name, _, criterion in self._criteria():
            yield from (Need(root / each, f"an input of {name}") for each in criterion.inputs)

    def _reached(self) -> Iterator[Need]:
        root = self._root
        for name, agent, criterion in self._criteria():
            settings, what = self._workspace.agent(agent), f"a file that {name} names"
            for pattern in criterion.inputs:
                yield from (Need(root / each, f"an input of {name}", pattern) for each in named_by(root, "", pattern))
            yield from (Need(root / each, f"an input of {name}") for each in known_inputs(root, criterion, ()))
            env = settings.env | criterion.env
            yield from self._named(criterion.workdir, env.values(), what)
            for command in filter(None, (criterion.command, criterion.counterexample, settings.launcher)):
                reading = read_command(command, criterion.shell_or_default)
                # The reading has only what is read, and a counterexample names its file by writing to it.
                expanded = Template(command).safe_substitute(os.environ | env)
                words = [*data_of(reading), *_WORD.findall(expanded), *quoted_in(expanded)]
                yield from self._named(criterion.workdir, words, what)
                yield from self._with_their_data(self._scripts.of(reading, criterion.workdir), criterion.workdir, name)
        for path in self._invalid:
            yield from self._mentioned_in(path)
        yield from self._recorded()

    def _criteria(self) -> Iterator[tuple[str, str, Criterion]]:
        for card in self._cards:
            yield from ((str(card.name_of(each.id)), card.agent, each) for each in card.criteria.values())

    def _named(self, workdir: str, words: Iterable[str], what: str) -> Iterator[Need]:
        """A bare `*` or `.` among such words is far more often arithmetic or punctuation than a path."""
        # Of `"$(dirname "$0")/data.csv"` only the tail is known.
        tails = (word.rpartition(UNKNOWN)[2].lstrip("/") if UNKNOWN in word else word for word in words)
        for word in dict.fromkeys(tails):
            if any(map(str.isalnum, word)):
                for name in named_by(self._root, workdir, os.path.expanduser(word)):
                    # Nor is a folder elsewhere, such as the /bin of a PATH, what a check is about.
                    if os.path.isfile(self._root / name) or not os.path.isabs(name):
                        yield Need(self._root / name, what)

    def _with_their_data(self, scripts: list[ScriptFile], workdir: str, user: str) -> Iterator[Need]:
        for script in scripts:
            yield Need(Path(script.path), f"a script of {user}")
            words = [*(data_of(script.reading) if script.reading else ()), *quoted_in(script.text)]
            for folder in dict.fromkeys((workdir, os.path.dirname(script.name))):
                yield from self._named(folder, words, f"a file that {script.name} names")

    def _mentioned_in(self, invalid: Path) -> Iterator[Need]:
        text, name = _text_of(invalid), self._workspace.name_of(invalid)
        words = _words_in(text)
        for workdir in dict.fromkeys(["", *map(str.strip, _WORKDIR.findall(text))]):
            yield from self._named(workdir, words, f"a file that {name} names")
            if "." in words:
                yield Need(self._root / workdir, f"a file in a folder that {name} names")
            # Whichever of the words is a script counts as one.
            reading = Reading(scripts=[Script(word, "") for word in words if "*" not in word])
            yield from self._with_their_data(self._scripts.of(reading, workdir), workdir, name)

    def _recorded(self) -> Iterator[Need]:
        # The command itself reports a ledger that cannot be read.
        with suppress(Fault), closing(Ledger(self._root)) as ledger:
            for name, entry in PROBES.latest(ledger).items():
                for each in entry.record.inputs:
                    yield Need(self._root / with_odd_bytes(each), f"a file that {name} read when it was probed")
            for change in all_changes(ledger):
                if change.state in ("kept", *IN_FORCE):
                    paths = filter(os.path.isfile, (self._root / each.path for each in change.patch))
                    yield from (Need(path, f"a file of the change {change.id}") for path in paths)


def claimed_files(workspace: Workspace, reports: list[Report], roots: Sequence[str] = ()) -> Iterator[Need]:
    cases = [case for report in reports for case in cases_of(report, read_claims(report.lines), None)]
    for judgment in Judge(workspace, cases, roots).judgments():
        if judgment.file:
            yield Need(Path(judgment.file.path), f"a file that {judgment.case.report} claims")


def _text_of(path: Path) -> str:
    return decode(files.head_of(path, files.SIZE_LIMIT))


def _words_in(yaml: str) -> list[str]:
    return list(dict.fromkeys([*_WORD.findall(yaml), *quoted_in(yaml), *_LISTED_VALUE.findall(yaml)]))

"""Where an event takes place: the workspace, the agent and its card. It also gathers what the user must be told."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from scorecard.jobs.hook.memory import recall, remember
from scorecard.jobs.hook.model import Event
from scorecard.model.errors import Fault, InvalidFile, UsageError
from scorecard.text.masking.texts import excerpt
from scorecard.workspace.card.model import Card
from scorecard.workspace.config import CONFIG, Config
from scorecard.workspace.root import Workspace, find_root, open_root
from scorecard.workspace.state import STATE

if TYPE_CHECKING:
    from scorecard.ledger.store import Ledger


class Setting:
    def __init__(self, event: Event, agent: str, owners: str | None) -> None:
        self.troubles: list[str] = []
        self.agent, self.is_named = agent, bool(agent)
        self.card: Card | None = None
        # Its path, and what is wrong with it.
        self.invalid_card: tuple[Path, str] | None = None
        self.workspace = Workspace(root := _root_for(event), Config(), owners)
        with self.surviving(CONFIG):
            self.workspace = open_root(root, owners)
        self._places = self.workspace.places()
        if agent or len(self._places) == 1:
            with self.surviving("the card"):
                self._load_card()

    @property
    def has_a_card_to_check(self) -> bool:
        """Or had one, which the agent may have deleted."""
        may_be_gone = not self._places and os.path.exists(self.workspace.root / STATE)
        return self.is_named or len(self._places) == 1 or may_be_gone

    @property
    def has_several_cards(self) -> bool:
        return not self.is_named and len(self._places) > 1

    def agent_in(self, ledger: "Ledger") -> str:
        """The one that is named or has the only card. Without any card, the only one that the ledger knows."""
        if self.agent or self._places:
            return self.agent
        from scorecard.improve.rounds.model import ROUNDS
        from scorecard.ledger.events import agents_with_events
        from scorecard.ledger.search import some_agents_with_lessons

        agents = {*some_agents_with_lessons(ledger), *agents_with_events(ledger), *ROUNDS.latest(ledger)}
        return agents.pop() if len(agents) == 1 else ""

    def _load_card(self) -> None:
        own = [each for each in self._places if not self.is_named or each.likely_agent == self.agent]
        try:
            self.card = self.workspace.card_of(self.agent) if self.is_named else self.workspace.load(own[0])
            self.agent = self.card.agent
        except InvalidFile as error:
            for place in own:
                self.agent = self.agent or place.likely_agent
                self.invalid_card = (place.path, str(error.problems[0])) if place.path.exists() else None
            raise

    @contextmanager
    def surviving(self, part: str) -> Iterator[None]:
        """No error of ours may block an agent, or cost another part its finding."""
        try:
            yield
        except (UsageError, Fault, OSError) as error:
            self.troubles.append(f"could not check {part}: {excerpt(' '.join(str(error).split()), 400)}")
        except Exception as error:
            if os.environ.get("SCORECARD_DEBUG"):
                raise
            self.troubles.append(f"a bug kept it from checking {part} ({excerpt(repr(error))}); report it")

    def tell_once(self, key: str, words: str) -> None:
        """Once in this workspace, whatever the conversation."""
        told = recall(self.workspace.root, "")
        if key not in told.settled:
            self.troubles.append(words)
            told.settled.add(key)
            remember(self.workspace.root, "", told)


def _root_for(event: Event) -> Path:
    """The event's folder follows the agent's `cd`; the project is where it started."""
    root = find_root(default=event.folder)
    if not (root / CONFIG).exists() and event.project:
        root = find_root(default=event.project)
    return root

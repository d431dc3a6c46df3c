"""The workspace: its folder, its settings and its cards."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from scorecard.model.errors import InvalidFile, Problem, UsageError
from scorecard.model.wording import encodable, suggest
from scorecard.text import files
from scorecard.text.masking import learning
from scorecard.text.masking.known import KNOWN
from scorecard.text.masking.learning import secrets_in
from scorecard.text.yaml.shapes import load
from scorecard.workspace.card.model import Card
from scorecard.workspace.config import CONFIG, Agent, Config
from scorecard.workspace.env_files import start_of
from scorecard.workspace.secrets import Secrets

_NO_SETTINGS = Agent()


class CardPlace(Struct, frozen=True):
    path: Path
    # Empty for a card that scorecard.yaml does not list.
    agent: str

    @property
    def likely_agent(self) -> str:
        """Whose it is, for a card that cannot be read."""
        return self.agent or encodable(self.path.stem)


class Workspace(Struct, frozen=True, dict=True):
    root: Path
    config: Config
    # An OpenSSH allowed-signers file. With one, only the approvals that it vouches for count.
    owners: str | None = None

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.root)

    def agent(self, name: str) -> Agent:
        return self.config.agents.get(name, _NO_SETTINGS)

    def max_age(self, agent: str) -> float:
        own = self.agent(agent).max_age
        return self.config.max_age if own is None else own

    def name_of(self, path: str | Path) -> str:
        return files.relative(path, self.root)

    def places(self, named: Sequence[str | CardPlace] = ()) -> list[CardPlace]:
        """The cards named (by path or by agent); with none, every agent's, else `cards/*.yaml`."""
        listed = {name: self._listed_place(name) for name in self.config.agents}
        if not named:
            return list(listed.values()) or [CardPlace(path, "") for path in self._in_cards_folder()]
        owners = {os.path.realpath(place.path): name for name, place in reversed(listed.items())}
        places: dict[tuple[str, str], CardPlace] = {}
        for argument in named:
            if isinstance(argument, CardPlace):
                place = argument
            elif not os.path.isfile(argument) and (of_agent := self.place_of(argument)):
                place = of_agent
            else:
                place = CardPlace(Path(os.path.abspath(argument)), owners.get(os.path.realpath(argument), ""))
            places.setdefault((os.path.realpath(place.path), place.agent), place)
        return list(places.values())

    def place_of(self, agent: str) -> CardPlace | None:
        """An agent's card. Where scorecard.yaml lists no agents, the file's name or the card's `agent:` decides."""
        if self.config.agents:
            return self._listed_place(agent) if agent in self.config.agents else None
        if os.path.basename(agent) != agent:
            return None
        places = self.places()
        for place in places:
            if place.likely_agent == agent:
                return place
        for place in places:
            with suppress(InvalidFile):
                if self.load(place).agent == agent:
                    return place
        return None

    def _listed_place(self, agent: str) -> CardPlace:
        return CardPlace(self.root / (self.config.agents[agent].card or f"cards/{agent}.yaml"), agent)

    def _in_cards_folder(self) -> list[Path]:
        return sorted(path for pattern in ("[!.]*.yaml", "[!.]*.yml") for path in self.root.glob(f"cards/{pattern}"))

    def unlisted_cards(self) -> list[Path]:
        """The YAML files in `cards/` that the settings name neither as a card nor as anything else."""
        others = (*self.config.standards, *(knob.file for knob in self.config.knobs.values()))
        named = {
            files.identity(path) for path in (*(each.path for each in self.places()), *map(self.root.joinpath, others))
        }
        return [path for path in self._in_cards_folder() if path.is_file() and files.identity(path) not in named]

    def load(self, place: CardPlace) -> Card:
        # Most stops of the hook have no card, and should not wait for its reader.
        from scorecard.workspace.card.load import load_card

        self.secrets.cards.add(place.path)
        card = load_card(place.path, self.name_of(place.path), place.agent)
        self.secrets.learn_card(card)
        return card

    def read_cards(self, named: Sequence[str | CardPlace] = ()) -> tuple[list[Card], dict[CardPlace, list[Problem]]]:
        """The valid cards, and what is wrong with each of the others."""
        places = self.places(named)
        if not places:
            raise UsageError(f"no card in {self.root / 'cards'}; run `scorecard init` to write one")
        cards: dict[str, Card] = {}
        invalid = {}
        for place in places:
            try:
                card = self.load(place)
            except InvalidFile as error:
                invalid[place] = error.problems
                continue
            if (first := cards.setdefault(card.agent, card)) is not card:
                message = f"the agent `{card.agent}` already has the card {first.name}; give this one its own `agent:`"
                invalid[place] = [Problem(card.name, 1, message)]
        return list(cards.values()), invalid

    def cards(self, named: Sequence[str | CardPlace] = ()) -> list[Card]:
        cards, invalid = self.read_cards(named)
        if invalid:
            raise InvalidFile(problem for problems in invalid.values() for problem in problems)
        return cards

    def ring_order(self, cards: Iterable[Card]) -> list[str]:
        """A listed agent keeps its place even while its card is invalid."""
        return list(self.config.agents) or [card.agent for card in cards]

    def agent_names(self) -> list[str]:
        if self.config.agents or not self.places():
            return list(self.config.agents)
        cards, invalid = self.read_cards()
        return [card.agent for card in cards] + [place.likely_agent for place in invalid]

    def require_agent(self, agent: str, known: Collection[str] = ()) -> None:
        known = self.config.agents or known
        if agent not in known:
            raise UsageError(f"no agent is called `{agent}`; {suggest(agent, known)}")

    def require_listed(self, agent: str | None) -> None:
        """Where scorecard.yaml lists no agents, any name will do."""
        if agent and self.config.agents:
            self.require_agent(agent)

    def card_of(self, agent: str) -> Card:
        if agent in self.config.agents:
            return self.load(self._listed_place(agent))
        cards = {} if self.config.agents else {card.agent: card for card in self.cards()}
        self.require_agent(agent, cards)
        return cards[agent]


def find_root(cards: Sequence[str] = (), default: Path | None = None) -> Path:
    here = default or Path.cwd()
    starts = [Path(os.path.abspath(card)).parent for card in cards] or [here]
    roots = {next((up for up in (start, *start.parents) if (up / CONFIG).exists()), here) for start in starts}
    if len(roots) > 1:
        listing = " and ".join(sorted(map(str, roots)))
        raise UsageError(f"these cards belong to different workspaces ({listing}); name those of one at a time")
    return roots.pop()


def open_root(root: Path, owners: str | None = None) -> Workspace:
    workspace = Workspace(root, Config(), owners)
    try:
        if (path := root / CONFIG).exists():
            workspace = replace(workspace, config=load(files.read_input(path, CONFIG), CONFIG, Config))
    finally:
        # Also for the message about invalid settings. It is put off because it is slow, and few runs need it.
        KNOWN.add_later(partial(_learn_secrets, workspace))
    for agent in workspace.config.agents.values():
        learning.learn(agent.env)
    return workspace


def learn_secrets_later(root: Path) -> None:
    with suppress(InvalidFile, OSError):
        open_root(root)


def _learn_secrets(workspace: Workspace) -> None:
    """Whatever a command shows or stores may quote any secret of the workspace, even if it needs no card itself."""
    secrets = workspace.secrets
    for folder in ("", *(folder for agent in workspace.config.agents.values() for folder in agent.roots)):
        secrets.learn_folder(folder)
    # To verify one card of a large fleet must not cost the reading of all.
    has_own_cards = bool(secrets.cards)
    for place in workspace.places():
        if place.path in secrets.cards or not os.path.isfile(place.path):
            continue
        if not has_own_cards or any(secrets_in(start_of(str(place.path)))):
            with suppress(InvalidFile):
                workspace.load(place)

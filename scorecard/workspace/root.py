"""The workspace: its folder, its settings and its cards."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from scorecard.model.errors import InvalidFile, Problem, UsageError
from scorecard.model.wording import encodable, suggest
from scorecard.text import files
from scorecard.text.masking import learning
from scorecard.text.masking.known import KNOWN
from scorecard.text.masking.learning import secrets_in
from scorecard.text.yaml.shapes import load
from scorecard.workspace.card.load import load_card
from scorecard.workspace.card.model import Card, Criterion
from scorecard.workspace.config import CONFIG, Agent, Config
from scorecard.workspace.env_files import start_of
from scorecard.workspace.secrets import secrets_of

_NO_SETTINGS = Agent()


class CardPlace(Struct, frozen=True):
    path: Path
    # Empty for a card that scorecard.yaml does not list.
    agent: str

    @property
    def likely_agent(self) -> str:
        """Whose it is, for a card that cannot be read."""
        return self.agent or encodable(self.path.stem)


class Workspace(Struct, frozen=True):
    root: Path
    config: Config

    def agent(self, name: str) -> Agent:
        return self.config.agents.get(name, _NO_SETTINGS)

    def max_age(self, agent: str) -> float:
        own = self.agent(agent).max_age
        return self.config.max_age if own is None else own

    def name_of(self, path: str | Path) -> str:
        return files.relative(path, self.root)

    def places(self, named: Sequence[str] = ()) -> list[CardPlace]:
        """The cards named (by path or by agent); with none, every agent's, else `cards/*.yaml`."""
        listed = {
            name: CardPlace(self.root / (agent.card or f"cards/{name}.yaml"), name)
            for name, agent in self.config.agents.items()
        }
        if not named:
            found = sorted(
                path for pattern in ("[!.]*.yaml", "[!.]*.yml") for path in self.root.glob(f"cards/{pattern}")
            )
            return list(listed.values()) or [CardPlace(path, "") for path in found]
        owners = {os.path.realpath(place.path): name for name, place in reversed(listed.items())}
        places: dict[tuple[str, str], CardPlace] = {}
        for argument in named:
            if argument in listed and not os.path.isfile(argument):
                place = listed[argument]
            else:
                place = CardPlace(Path(os.path.abspath(argument)), owners.get(os.path.realpath(argument), ""))
            places.setdefault((os.path.realpath(place.path), place.agent), place)
        return list(places.values())

    def load(self, place: CardPlace) -> Card:
        secrets = secrets_of(self.root)
        secrets.cards.add(place.path)
        card = load_card(place.path, self.name_of(place.path), place.agent)
        secrets.learn_card(card)
        return card

    def read_cards(self, named: Sequence[str] = ()) -> tuple[list[Card], dict[CardPlace, list[Problem]]]:
        """The valid cards, and what is wrong with each of the others."""
        places = self.places(named)
        if not places:
            raise UsageError(f"no card in {self.root / 'cards'}; name one, or run `scorecard init` to write a first")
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

    def cards(self, named: Sequence[str] = ()) -> list[Card]:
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
            [place] = (place for place in self.places() if place.agent == agent)
            return self.load(place)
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
    root = roots.pop()
    KNOWN.add_later(partial(_learn_secrets, root))
    return root


def open_workspace(cards: Sequence[str] = ()) -> Workspace:
    return open_root(find_root(cards))


def open_root(root: Path) -> Workspace:
    workspace = _read_settings(root)
    KNOWN.add_later(partial(_learn_secrets, root, workspace))
    return workspace


def _read_settings(root: Path) -> Workspace:
    path = root / CONFIG
    config = load(files.read_input(path, CONFIG), CONFIG, Config) if path.exists() else Config()
    for agent in config.agents.values():
        learning.learn(agent.env)
    return Workspace(root, config)


def _learn_secrets(root: Path, workspace: Workspace | None = None) -> None:
    """Whatever a command shows or stores may quote any secret of the workspace, even if it needs no card itself."""
    secrets = secrets_of(root)
    if secrets.is_complete:
        return
    secrets.is_complete = True
    try:
        workspace = workspace or _read_settings(root)
    except (InvalidFile, OSError):
        workspace = Workspace(root, Config())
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


def select(cards: Iterable[Card], ids: Sequence[str] = (), tags: Sequence[str] = ()) -> list[tuple[Card, Criterion]]:
    """The criteria with one of these ids (`ID` or `AGENT/ID`) and one of these tags. No filter may match nothing."""
    chosen = [(card, criterion) for card in cards for criterion in card.criteria.values()]
    for option, wanted in (("--id", ids), ("--tag", tags)):
        if not wanted:
            continue
        labels = [(each.id, str(card.name_of(each.id))) if option == "--id" else each.tags for card, each in chosen]
        known = dict.fromkeys(label for own in labels for label in own)
        for label in wanted:
            if label not in known:
                raise UsageError(f"{option} {label} matches no criterion; {suggest(label, known)}")
        asked = set(wanted)
        chosen = [pair for pair, own in zip(chosen, labels, strict=True) if asked.intersection(own)]
    return chosen

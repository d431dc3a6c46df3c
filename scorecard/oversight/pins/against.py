"""`--against`: holds the cards against a git commit, for pull requests, which have no ledger."""

from collections.abc import Mapping, Sequence

from scorecard.ledger.records import definition_of
from scorecard.model.document import Document
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName, Place
from scorecard.model.remarks import remark
from scorecard.oversight.pins.base import Base, branch_point
from scorecard.oversight.pins.edits import loosenings
from scorecard.oversight.pins.renames import rename_hint
from scorecard.oversight.pins.rulers_since import RulersSince, Verified
from scorecard.runner.git import Git
from scorecard.workspace.card.model import Card, Criterion
from scorecard.workspace.config import CONFIG
from scorecard.workspace.root import Workspace
from scorecard.workspace.selection import is_selected


def check_against(document: Document, workspace: Workspace, cards: list[Card], ref: str, every_card: bool) -> None:
    """Hold the cards against `ref` without verdicts, as `lint` does."""
    git = Git(workspace.root)
    base = Base(document, workspace, cards, ref, branch_point(git, ref) or git.commit(ref))
    check_cards(document, workspace, cards, base, every_card, {})


def check_cards(
    document: Document,
    workspace: Workspace,
    cards: list[Card],
    base: Base,
    every_card: bool,
    verified: Mapping[CriterionName, Verified],
    ids: Sequence[str] = (),
    tags: Sequence[str] = (),
) -> None:
    """Accuse each loosening since the base, of a criterion that was verified or that the ids and tags select there."""
    rulers = RulersSince(workspace, base.ref, base.commit)
    old_agents = {old.agent for old, _ in base.pairs}
    newcomers = [card for card in cards if card.agent not in old_agents]
    for old, new in base.pairs:
        for name, criterion in old.criteria.items() if new or every_card else ():
            today = verified.get(new.name_of(name)) if new else None
            if not today and not is_selected(old, criterion, ids, tags):
                continue
            if not new or name not in new.criteria:
                message = f"{old.name} had “{criterion.criterion}” at {base.ref}, and it is gone"
                hint = "" if new else _advice_on_rename(workspace, old.agent, criterion, newcomers)
                advice = f"{hint or 'Put it back'}, or ask the owner"
                document.add(remark(Kind.REMOVED, old.agent, name, f"{message}. {advice}", Place(old.name)))
                continue
            if edits := loosenings(definition_of(criterion), definition_of(new.criteria[name])):
                message = f"{new.place(name)}: since {base.ref}, {'; '.join(edits)}. Undo that, or ask the owner"
                document.add(remark(Kind.LOOSENED, new.agent, name, message, new.place(name)))
            rulers.check(document, new, criterion, new.criteria[name], today)


def _advice_on_rename(workspace: Workspace, agent: str, gone: Criterion, newcomers: list[Card]) -> str:
    for card in (each for each in newcomers if gone.id in each.criteria):
        if hint := rename_hint(definition_of(gone), definition_of(card.criteria[gone.id]), card.name):
            how = f"list it as `{agent}` in {CONFIG}" if workspace.config.agents else f"give it `agent: {agent}`"
            return f"{hint}. To keep that card's history, {how}"
    return ""

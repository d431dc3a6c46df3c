"""A standard is adopted or declined, never ignored."""

from scorecard.engine.run import Run
from scorecard.ledger.findings import Scope
from scorecard.model.improve_rows import Adoption
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.workspace.card.model import Card
from scorecard.workspace.standards import SharedCriterion, Standard


def check_standards(run: Run, cards: list[Card], standards: list[Standard], complete: bool = True) -> list[Adoption]:
    """Hold each card against each standard. Unless the standards are `complete`, no finding closes."""
    adoptions = []
    for card in cards:
        if complete:
            run.scopes.append(Scope((Kind.UNADOPTED,), card.agent))
        for standard in standards:
            for shared in standard.criteria:
                adoptions.append(adoption := _adoption(card, standard, shared))
                if adoption.status == "unadopted":
                    run.remark(
                        Kind.UNADOPTED, card.agent, f"{standard.name}/{shared.id}", adoption.reason, Place(card.name)
                    )
    return adoptions


def _adoption(card: Card, standard: Standard, shared: SharedCriterion) -> Adoption:
    name, reference = f"{standard.name}/{shared.id}", f"{standard.name}@{standard.version}/{shared.id}"
    naming = [
        each
        for each in card.criteria.values()
        if each.standard.startswith(f"{standard.name}@") and each.standard.endswith(f"/{shared.id}")
    ]
    for each in sorted(naming, key=lambda each: each.standard != reference)[:1]:
        objection = ""
        if each.standard != reference:
            objection = f"{card.place(each.id)} adopts {each.standard}; bring it up to {reference}"
        elif each.command.strip() != shared.command.strip():
            objection = f"{card.place(each.id)} has another command than {reference}; use `{shared.command.strip()}`"
        return Adoption(
            "unadopted" if objection else "adopted", card.agent, reference, each.id, each.target.text, objection
        )
    if why := card.head.not_applicable.get(name):
        return Adoption("declined", card.agent, reference, None, None, why)
    fix = f"add a criterion with `standard: {reference}`, or say why not under `not_applicable: {{{name}: …}}`"
    return Adoption(
        "unadopted", card.agent, reference, None, None, f"{card.name} is silent on “{shared.criterion}”; {fix}"
    )

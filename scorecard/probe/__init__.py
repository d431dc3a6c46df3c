"""Proves that a criterion can fail, by damaging its inputs in a copy of the workspace."""

from collections.abc import Sequence

from msgspec import Struct

from scorecard.card.model import Card, Criterion
from scorecard.command.ruler import Scripts
from scorecard.copies import Inventory, copy_of, take_inventory
from scorecard.copies.escapes import Escapes
from scorecard.ledger.books import PROBES, Probed
from scorecard.ledger.findings import Scope
from scorecard.ledger.records import digest_of
from scorecard.masking import mask
from scorecard.probe.dead import check_inputs
from scorecard.probe.extent import MACHINERY, light_selection, need_everything
from scorecard.probe.inputs import known_inputs
from scorecard.probe.lab import MOST_INPUTS, Lab, Specimen, describe
from scorecard.run import Run
from scorecard.verify.measuring import Request, is_blind, ruler_of, scripts_of
from scorecard.workspace import select

_ACCUSATIONS = ("toothless", "blind")


class ProbeRow(Struct, frozen=True):
    status: str
    agent: str
    id: str
    inputs: list[str]
    evidence: str


def probe(run: Run, cards: list[Card], ids: Sequence[str]) -> None:
    root, scripts = run.workspace.root, Scripts(run.workspace.root)
    chosen = select(cards, ids)
    # Under a counterexample the whole card is measured, so that `prune` learns which criteria fail together.
    whole_cards = {card.agent: card for card, criterion in chosen if criterion.counterexample}
    specimens = {
        (card.agent, each.id): _specimen(run, card, each, scripts)
        for card, each in chosen + select(whole_cards.values())
    }
    asked = [specimens[card.agent, criterion.id] for card, criterion in chosen]
    escapes = Escapes(root)
    obstacles = {specimen: _obstacle(specimen.request, escapes) for specimen in specimens.values()}
    if runnable := [specimen for specimen, obstacle in obstacles.items() if not obstacle]:
        inventory = take_inventory(root)
        light = light_selection(inventory, runnable)
        _experiment(run, inventory, light, runnable, set(asked))
        with run.surviving_faults():
            if doubtful := need_everything(run, runnable, inventory.sizes.keys() - light):
                agents = {each.request.agent for each in doubtful if each.request.criterion.counterexample}
                peers = [each for each in runnable if each.request.agent in agents]
                _experiment(run, inventory, None, list(dict.fromkeys(doubtful + peers)), set(doubtful) & set(asked))
    for specimen in asked:
        _report(run, specimen, obstacles[specimen], scripts)
    check_inputs(run, ((each.request.agent, each.request.criterion.id, each.inputs) for each in asked))
    for card in cards:
        tried = frozenset(criterion.id for owner, criterion in chosen if owner is card) if ids else None
        run.scopes.append(Scope(_ACCUSATIONS, card.agent, tried))
    run.commit()


def _specimen(run: Run, card: Card, criterion: Criterion, scripts: Scripts) -> Specimen:
    used = {script.name for script in scripts_of(criterion, scripts)}
    request = Request(card.agent, criterion, run.workspace.agent(card.agent), "probe")
    return Specimen(request, known_inputs(run.workspace.root, criterion, used), used)


def _obstacle(request: Request, escapes: Escapes) -> str:
    criterion = request.criterion
    if criterion.manual or not criterion.probe:
        return "it is manual" if criterion.manual else "it says `probe: false`"
    running = criterion, request.settings.env, criterion.counterexample
    if escapes.names_the_workspace(*running):
        return "it names the real workspace's path, which a copy would not protect; use relative paths"
    return "it names a URL, and a copy is no sandbox" if escapes.names_a_url(*running) else ""


def _experiment(
    run: Run, inventory: Inventory, names: set[str] | None, specimens: list[Specimen], asked: set[Specimen]
) -> None:
    with copy_of(inventory, names) as copy:
        lab = Lab(run.runner, copy)
        lab.take_baselines(specimens)
        measurable = []
        for specimen in filter(asked.__contains__, specimens):
            opened = specimen.trace.opened & inventory.sizes.keys() if specimen.trace else set()
            data = sorted(name for name in opened - specimen.scripts if not MACHINERY.search(name))
            specimen.inputs = list(dict.fromkeys(specimen.inputs + data))
            specimen.felt, specimen.after_counterexample = "", None
            if specimen.verdict not in ("BROKEN", "MANUAL"):
                measurable.append(specimen)
                if specimen.request.criterion.counterexample:
                    lab.try_counterexample(
                        specimen, [each for each in specimens if each.request.agent == specimen.request.agent]
                    )
        lab.try_damage([each for each in measurable if not (each.bites or each.is_toothless)])


def _status(specimen: Specimen, obstacle: str, scripts: Scripts) -> tuple[str, str]:
    baseline, after = specimen.baseline, specimen.after_counterexample
    if baseline and specimen.verdict in ("BROKEN", "MANUAL"):
        return "unprobed", f"it is {specimen.verdict} in the copy: {baseline.decision.reason}"
    if after and specimen.is_toothless:
        return (
            "toothless",
            f"after its counterexample it gives {describe(after)}, not FAIL. Mend the check or its target",
        )
    if after and specimen.bites:
        return "sensitive", f"its counterexample made it {describe(after)}"
    if specimen.felt:
        return "sensitive", specimen.felt
    if is_blind(specimen.request.criterion, scripts):
        return "blind", "it does nothing but print a literal. Make it measure something, or write `command: manual`"
    if obstacle:
        return "unprobed", f"it was not run: {obstacle}"
    if not specimen.damageable:
        return "unprobed", "it reads no file in the workspace; name its `inputs`, or give it a `counterexample`"
    if not specimen.steady or len(specimen.damageable) > MOST_INPUTS:
        why = f"only {MOST_INPUTS} of its inputs were tried" if specimen.steady else "its number moves by itself"
        return "unprobed", f"no damage showed, but {why}; give it a `counterexample`"
    return "insensitive", "no damage to its inputs changed anything, so it gives this verdict on no data too"


def _report(run: Run, specimen: Specimen, obstacle: str, scripts: Scripts) -> None:
    agent, criterion = specimen.request.agent, specimen.request.criterion
    status, evidence = _status(specimen, obstacle, scripts)
    run.document.lists.setdefault("probes", []).append(ProbeRow(status, agent, criterion.id, specimen.inputs, evidence))
    if status != "sensitive":
        (run.accuse if status in _ACCUSATIONS else run.note)(status, agent, criterion.id, evidence)
    if specimen.counterexample_failure and not specimen.bites:
        run.doubt(
            "counterexample", agent, criterion.id, f"its counterexample {specimen.counterexample_failure}. Mend it"
        )
    along = {
        each.criterion.id: (digest_of(each.ruler), each.criterion.target.text)
        for each in specimen.failed_along
        if specimen.bites
    }
    ruler, inputs = digest_of(ruler_of(criterion, scripts)), list(map(mask, specimen.inputs))
    name, probed = (
        f"{agent}/{criterion.id}",
        Probed(ruler, criterion.target.text, status, inputs, specimen.bites, along),
    )
    with run.surviving_faults():
        last = PROBES.last(run.ledger, name) if status == "unprobed" else None
        # A probe that could not run says nothing against an earlier one of the same criterion.
        if not last or (last.record.ruler, last.record.target) != (probed.ruler, probed.target):
            PROBES.add(run.draft, name, probed)
    run.draft.measurements += filter(None, (specimen.baseline, specimen.after_counterexample))

"""Proves that a criterion can fail, by damaging its inputs in a sandbox."""

from collections.abc import Sequence

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import Request, ruler_of, scripts_of
from scorecard.engine.sandbox.escapes import Escapes
from scorecard.engine.sandbox.opening import open_sandbox
from scorecard.ledger.books import PROBES, Probed
from scorecard.ledger.findings import Scope
from scorecard.ledger.former_rulers import is_same_ruler
from scorecard.ledger.records import digest_of
from scorecard.model.errors import NoSandbox
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName
from scorecard.model.rows import ProbeRow, ProbeStatus
from scorecard.oversight.literals import may_be_called_blind
from scorecard.oversight.probe.dead import check_inputs
from scorecard.oversight.probe.extent import examine
from scorecard.oversight.probe.inputs import known_inputs
from scorecard.oversight.probe.lab import MOST_INPUTS, Specimen, describe
from scorecard.text.masking.texts import mask
from scorecard.workspace.card.model import Card, Criterion
from scorecard.workspace.rulers import Scripts
from scorecard.workspace.selection import select

_ACCUSATIONS = (Kind.TOOTHLESS, Kind.BLIND)


def probe(run: Run, cards: list[Card], ids: Sequence[str]) -> None:
    root, scripts = run.workspace.root, Scripts(run.workspace.root)
    chosen = select(cards, ids)
    whole_cards = {card.agent: card for card, criterion in chosen if criterion.counterexample}
    escapes = None if run.workspace.config.sandbox.enabled else Escapes(root)
    specimens = {
        (card.agent, each.id): _specimen(run, card, each, scripts, escapes)
        for card, each in chosen + select(whole_cards.values())
    }
    asked = [specimens[card.agent, criterion.id] for card, criterion in chosen]
    runnable = [each for each in specimens.values() if not each.obstacle]
    # The agents that have no launcher share a sandbox.
    groups: dict[str, list[Specimen]] = {}
    for specimen in runnable:
        groups.setdefault(specimen.request.agent if specimen.request.settings.launcher else "", []).append(specimen)
    for agent, group in groups.items():
        _examine(run, agent, group, set(asked))
    run.document.probes = [_report(run, specimen, scripts) for specimen in asked]
    check_inputs(run, ((each.request.agent, each.request.criterion.id, each.inputs) for each in asked))
    for card in cards:
        tried = frozenset(criterion.id for owner, criterion in chosen if owner is card) if ids else None
        # What was found earlier stays open where no sandbox or copy could be made.
        unseen = (each.request.criterion.id for each in runnable if each.obstacle and each.request.agent == card.agent)
        run.scopes.append(Scope(_ACCUSATIONS, card.agent, tried, but=frozenset(unseen)))
    run.commit()


def _specimen(run: Run, card: Card, criterion: Criterion, scripts: Scripts, escapes: Escapes | None) -> Specimen:
    used = {script.file_name for script in scripts_of(criterion, scripts)}
    request = Request(card.agent, criterion, run.workspace.agent(card.agent), "probe", place=card.place(criterion.id))
    return Specimen(request, known_inputs(run.workspace.root, criterion, used), used, _obstacle(request, escapes))


def _obstacle(request: Request, escapes: Escapes | None) -> str:
    criterion = request.criterion
    if criterion.manual or not criterion.probe:
        return "it is manual" if criterion.manual else "it says `probe: false`"
    running = criterion, request.settings.env, criterion.counterexample
    if escapes and escapes.names_the_workspace(*running):
        return "it names the real workspace's path, which a plain copy would not protect; use relative paths"
    return "it names a URL, and a plain copy has the network" if escapes and escapes.names_a_url(*running) else ""


def _examine(run: Run, agent: str, group: list[Specimen], asked: set[Specimen]) -> None:
    if not (wanted := [each for each in group if each in asked]):
        return
    try:
        with open_sandbox(run, [each.request for each in group], network=False) as sandbox:
            examine(run, sandbox, wanted, group)
    except NoSandbox as failure:
        run.remark(Kind.NO_SANDBOX, agent, "", str(failure))
        for specimen in wanted:
            specimen.obstacle = "no sandbox could be made"


def _status(specimen: Specimen, scripts: Scripts) -> tuple[ProbeStatus, str]:
    baseline, after = specimen.baseline, specimen.after_counterexample
    if baseline and not specimen.is_measurable:
        return "unprobed", f"it is {specimen.verdict} before any damage: {baseline.decision.reason}"
    if after and specimen.is_toothless:
        evidence = f"after its counterexample it gives {describe(after)}, not FAIL. Mend the check or its target"
        return "toothless", evidence
    if after and specimen.failed_on_counterexample:
        return "sensitive", f"after its counterexample it gives {describe(after)}"
    if specimen.damage_that_showed:
        return "sensitive", specimen.damage_that_showed
    if may_be_called_blind(specimen.request.criterion, scripts, specimen.request.settings):
        return "blind", "it does nothing but print a literal. Make it measure something, or write `command: manual`"
    if specimen.obstacle:
        return "unprobed", f"it was not probed: {specimen.obstacle}"
    if not specimen.damageable:
        return "unprobed", "it reads no file in the workspace; name its `inputs`, or give it a `counterexample`"
    if specimen.out_of_reach:
        return "unprobed", f"{specimen.out_of_reach[0]} lies outside the workspace; give it a `counterexample`"
    if not specimen.steady or len(specimen.damageable) > MOST_INPUTS:
        why = f"only {MOST_INPUTS} of its inputs were tried" if specimen.steady else "its number moves by itself"
        return "unprobed", f"no damage showed, but {why}; give it a `counterexample`"
    return "insensitive", "no damage to its inputs changed anything, so it gives this verdict on no data too"


def _report(run: Run, specimen: Specimen, scripts: Scripts) -> ProbeRow:
    agent, criterion = specimen.request.agent, specimen.request.criterion
    if specimen.obstacle:
        specimen.baseline = None
        specimen.forget_experiments()
    status, evidence = _status(specimen, scripts)
    if status != "sensitive":
        run.remark(Kind(status), agent, criterion.id, evidence, specimen.request.place)
    if specimen.counterexample_failure and not specimen.failed_on_counterexample:
        message = f"its counterexample {specimen.counterexample_failure}. Mend it"
        run.remark(Kind.COUNTEREXAMPLE, agent, criterion.id, message, specimen.request.place)
    along = {
        each.criterion.id: (digest_of(each.ruler), each.criterion.target.text)
        for each in specimen.failed_along
        if specimen.failed_on_counterexample
    }
    name, ruler = CriterionName(agent, criterion.id), ruler_of(criterion, scripts)
    inputs = list(map(mask, specimen.inputs))
    probed = Probed(digest_of(ruler), criterion.target.text, status, inputs, specimen.failed_on_counterexample, along)
    with run.surviving_faults():
        last = PROBES.last(run.ledger, name) if status == "unprobed" else None
        # A probe that could not run says nothing against an earlier one of the same criterion.
        if (
            not last
            or last.record.target != probed.target
            or not is_same_ruler(run.ledger, run.workspace.root, name, ruler, last.record.ruler)
        ):
            PROBES.add(run.draft, name, probed)
    run.draft.measurements += filter(None, (specimen.baseline, specimen.after_counterexample))
    return ProbeRow(status, agent, criterion.id, specimen.inputs, evidence)

"""Proves that a criterion can fail, by damaging its inputs in a copy of the workspace."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from scorecard.card.model import Card, Criterion
from scorecard.command.ruler import Scripts
from scorecard.copies import Inventory, copy_of, names_the_workspace, take_inventory, texts_of
from scorecard.ledger.books import PROBES, Probed
from scorecard.ledger.findings import Scope
from scorecard.ledger.records import digest_of
from scorecard.masking import mask
from scorecard.probe.dead import check_inputs
from scorecard.probe.extent import MACHINERY, light_selection, need_everything
from scorecard.probe.inputs import known_inputs
from scorecard.probe.lab import MOST_INPUTS, Lab, Subject, describe
from scorecard.run import Run
from scorecard.verify.measuring import Request, is_blind, ruler_of, scripts_of
from scorecard.workspace import select

_URL = re.compile(r"[a-z]://\S")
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
    subjects = {
        (card.agent, each.id): _subject(run, card, each, scripts)
        for card, each in chosen + select(whole_cards.values())
    }
    asked = [subjects[card.agent, criterion.id] for card, criterion in chosen]
    obstacles = {subject: _obstacle(root, subject.request, scripts) for subject in subjects.values()}
    if runnable := [subject for subject, obstacle in obstacles.items() if not obstacle]:
        inventory = take_inventory(root)
        light = light_selection(inventory, runnable)
        _experiment(run, inventory, light, runnable, set(asked))
        with run.surviving_faults():
            if doubtful := need_everything(run, runnable, inventory.sizes.keys() - light):
                agents = {each.request.agent for each in doubtful if each.request.criterion.counterexample}
                peers = [each for each in runnable if each.request.agent in agents]
                _experiment(run, inventory, None, list(dict.fromkeys(doubtful + peers)), set(doubtful) & set(asked))
    for subject in asked:
        _report(run, subject, obstacles[subject], scripts)
    check_inputs(run, ((each.request.agent, each.request.criterion.id, each.inputs) for each in asked))
    for card in cards:
        tried = frozenset(criterion.id for owner, criterion in chosen if owner is card) if ids else None
        run.scopes.append(Scope(_ACCUSATIONS, card.agent, tried))
    run.commit()


def _subject(run: Run, card: Card, criterion: Criterion, scripts: Scripts) -> Subject:
    used = {script.name for script in scripts_of(criterion, scripts)}
    request = Request(card.agent, criterion, run.workspace.agent(card.agent), "probe")
    return Subject(request, known_inputs(run.workspace.root, criterion, used), used)


def _obstacle(root: Path, request: Request, scripts: Scripts) -> str:
    criterion = request.criterion
    if criterion.manual or not criterion.probe:
        return "it is manual" if criterion.manual else "it says `probe: false`"
    texts = texts_of(criterion, scripts, request.settings.env, criterion.counterexample)
    if names_the_workspace(root, texts):
        return "it names the real workspace's path, which a copy would not protect; use relative paths"
    return "it names a URL, and a copy is no sandbox" if any(map(_URL.search, texts)) else ""


def _experiment(
    run: Run, inventory: Inventory, names: set[str] | None, subjects: list[Subject], asked: set[Subject]
) -> None:
    with copy_of(inventory, names) as copy:
        lab = Lab(run.runner, copy)
        lab.take_baselines(subjects)
        measurable = []
        for subject in filter(asked.__contains__, subjects):
            opened = subject.trace.opened & inventory.sizes.keys() if subject.trace else set()
            data = sorted(name for name in opened - subject.scripts if not MACHINERY.search(name))
            subject.inputs = list(dict.fromkeys(subject.inputs + data))
            subject.felt, subject.after_counterexample = "", None
            if subject.verdict not in ("BROKEN", "MANUAL"):
                measurable.append(subject)
                if subject.request.criterion.counterexample:
                    lab.try_counterexample(
                        subject, [each for each in subjects if each.request.agent == subject.request.agent]
                    )
        lab.try_damage([each for each in measurable if not (each.bites or each.is_toothless)])


def _status(subject: Subject, obstacle: str, scripts: Scripts) -> tuple[str, str]:
    baseline, after = subject.baseline, subject.after_counterexample
    if baseline and subject.verdict in ("BROKEN", "MANUAL"):
        return "unprobed", f"it is {subject.verdict} in the copy: {baseline.decision.reason}"
    if after and subject.is_toothless:
        return (
            "toothless",
            f"after its counterexample it gives {describe(after)}, not FAIL. Mend the check or its target",
        )
    if after and subject.bites:
        return "sensitive", f"its counterexample made it {describe(after)}"
    if subject.felt:
        return "sensitive", subject.felt
    if is_blind(subject.request.criterion, scripts):
        return "blind", "it does nothing but print a literal. Make it measure something, or write `command: manual`"
    if obstacle:
        return "unprobed", f"it was not run: {obstacle}"
    if not subject.damageable:
        return "unprobed", "it reads no file in the workspace; name its `inputs`, or give it a `counterexample`"
    if not subject.steady or len(subject.damageable) > MOST_INPUTS:
        why = f"only {MOST_INPUTS} of its inputs were tried" if subject.steady else "its number moves by itself"
        return "unprobed", f"no damage showed, but {why}; give it a `counterexample`"
    return "insensitive", "no damage to its inputs changed anything, so it gives this verdict on no data too"


def _report(run: Run, subject: Subject, obstacle: str, scripts: Scripts) -> None:
    agent, criterion = subject.request.agent, subject.request.criterion
    status, evidence = _status(subject, obstacle, scripts)
    run.document.lists.setdefault("probes", []).append(ProbeRow(status, agent, criterion.id, subject.inputs, evidence))
    if status != "sensitive":
        (run.accuse if status in _ACCUSATIONS else run.note)(status, agent, criterion.id, evidence)
    if subject.counterexample_failure and not subject.bites:
        run.doubt(
            "counterexample", agent, criterion.id, f"its counterexample {subject.counterexample_failure}. Mend it"
        )
    along = {
        each.criterion.id: (digest_of(each.ruler), each.criterion.target.text)
        for each in subject.failed_along
        if subject.bites
    }
    ruler, inputs = digest_of(ruler_of(criterion, scripts_of(criterion, scripts))), list(map(mask, subject.inputs))
    name, probed = f"{agent}/{criterion.id}", Probed(ruler, criterion.target.text, status, inputs, subject.bites, along)
    with run.surviving_faults():
        last = PROBES.last(run.ledger, name) if status == "unprobed" else None
        # A probe that could not run says nothing against an earlier one of the same criterion.
        if not last or (last.record.ruler, last.record.target) != (probed.ruler, probed.target):
            PROBES.add(run.draft, name, probed)
    run.draft.measurements += filter(None, (subject.baseline, subject.after_counterexample))

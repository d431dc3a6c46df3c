"""Rerun a card's criteria, and check that the card tells the truth."""

import os
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import Request, measure, result_of
from scorecard.ledger.books import COUNTS
from scorecard.ledger.records import Measurement
from scorecard.model.document import count_verdicts
from scorecard.model.rows import Result
from scorecard.oversight.honesty import check_honesty
from scorecard.oversight.lapses import nothing_measured
from scorecard.text.dates import format_time
from scorecard.workspace.card.model import Card, Criterion
from scorecard.workspace.selection import select
from scorecard.workspace.state import KEPT_TESTS, STATE


def own_requests(run: Run, chosen: Iterable[tuple[Card, Criterion]]) -> list[Request]:
    return [
        Request(card.agent, criterion, run.workspace.agent(card.agent), place=card.place(criterion.id))
        for card, criterion in chosen
    ]


def by_agent(measurements: Iterable[Measurement]) -> dict[str, list[Measurement]]:
    grouped: dict[str, list[Measurement]] = {}
    for measurement in measurements:
        grouped.setdefault(measurement.agent, []).append(measurement)
    return grouped


def report(
    run: Run,
    cards: Iterable[Card],
    own: list[Measurement],
    honesty: bool = True,
    earlier: Mapping[str, Card] | None = None,
) -> None:
    """Put agents' own measurements into the document and the ledger, and hold them against the cards.

    In a pull request, `earlier` has each agent's card at its base.
    """
    run.draft.measurements += own
    run.document.results += (_with_waiver(run, each) for each in own)
    grouped = by_agent(own)
    counts = {agent: count_verdicts(each.decision.verdict for each in group) for agent, group in grouped.items()}
    COUNTS.add(run.draft, "", counts)
    with run.surviving_faults():
        for card in cards:
            if honesty and card.agent in grouped:
                old = None if earlier is None else earlier[card.agent].criteria if card.agent in earlier else {}
                check_honesty(run, card, grouped[card.agent], old)


def guard_tests(run: Run, own: list[Measurement], launchers: bool = True) -> None:
    """Hold the criteria that name their tests, or did while one failed, against the pinned ones."""
    if any(each.criterion.tests for each in own) or os.path.exists(run.workspace.root / STATE / KEPT_TESTS):
        from scorecard.oversight.weakening.holding import check_tests

        with run.surviving_faults():
            check_tests(
                run, [(request_behind(run, each, launchers), each) for each in own if not each.criterion.manual]
            )


def request_behind(run: Run, measurement: Measurement, launchers: bool) -> Request:
    settings = run.workspace.agent(measurement.agent)
    return Request(measurement.agent, measurement.criterion, settings if launchers else replace(settings, launcher=""))


def _with_waiver(run: Run, measurement: Measurement) -> Result:
    result = result_of(measurement)
    if result.verdict == "FAIL" and (
        waiver := run.workspace.config.waiver_for(measurement.name, measurement.number, run.started)
    ):
        reason = f"{result.reason}; waived until {format_time(waiver.until)}: {waiver.why}"
        return replace(result, reason=reason, waived=True)
    return result


def doubt_if_nothing_measured(run: Run, measurements: list[Measurement], agent: str = "") -> None:
    if lapse := nothing_measured(agent, (each.decision.verdict for each in measurements)):
        run.document.add(lapse)


def verify(
    run: Run,
    cards: list[Card],
    ids: Sequence[str] = (),
    tags: Sequence[str] = (),
    *,
    write: bool = False,
    honesty: bool = True,
    launchers: bool = True,
    against: str | None = None,
    every_card: bool = True,
) -> None:
    """`against` names the branch that a pull request will join. `every_card` is false where some were picked."""
    pull = None
    if against is not None:
        from scorecard.oversight.pull_requests import PullRequest

        pull = PullRequest(run, cards, against, ids, tags)
    requests = own_requests(run, pull.chosen() if pull else select(cards, ids, tags))
    if not launchers:
        requests = [replace(each, settings=replace(each.settings, launcher="")) for each in requests]
    measurements = measure(run.runner, run.workspace.root, requests)
    report(run, cards, measurements, honesty, pull.base.earlier_cards if pull else None)
    if not pull:
        guard_tests(run, measurements, launchers)
    doubt_if_nothing_measured(run, measurements)
    link = run.commit()
    if pull:
        # After the commit: what is true only against that branch must not stay open in the ledger.
        pull.check(zip(requests, measurements, strict=True), every_card)
    # A card may only say what the ledger can back.
    if link and write:
        from scorecard.oversight.recording import write_cards

        grouped = by_agent(measurements)
        measured = [(card, grouped[card.agent]) for card in cards if card.agent in grouped]
        write_cards(run, link, measured, dated=not ids and not tags)

"""`round close`: holds a round against its rules, its evidence and the disk."""

import os
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import measure, result_of
from scorecard.improve.change_record import CHANGES, Change, find_change
from scorecard.improve.named_criteria import criteria_named
from scorecard.improve.rounds import rules
from scorecard.improve.rounds.model import ROUNDS, Closing, Queued, Round
from scorecard.improve.rounds.overdue import overdue
from scorecard.improve.rounds.untouched import untouched_files
from scorecard.ledger.findings import STATES, Scope
from scorecard.ledger.records import Measurement
from scorecard.model.errors import UsageError
from scorecard.model.improve_rows import ScoreRow
from scorecard.model.kinds import Kind
from scorecard.model.names import CriterionName, Place
from scorecard.model.remarks import key_of
from scorecard.model.verdict import MEASURED
from scorecard.oversight.claims.files import judge_files
from scorecard.oversight.claims.judging import DELIVERED, Judgment
from scorecard.oversight.verifying import own_requests
from scorecard.text.files import STANDARD_INPUT
from scorecard.text.masking.records import masked
from scorecard.text.masking.texts import mask
from scorecard.workspace.card.model import Card

_KINDS = (
    Kind.WRONG_TIER,
    Kind.FALSE_DONE,
    Kind.WRONG_ACTION,
    Kind.UNREVIEWED,
    Kind.OVERDUE,
    Kind.PHANTOM,
    Kind.MISMATCH,
    Kind.UNCONFIRMED,
)


def close_round(run: Run, round: Round, name: str) -> None:
    card = run.workspace.card_of(round.agent)
    round = _with_known_names(run, round, card, name)
    answered_for = _with_what_was_refused(run, round, card)
    scored = {
        score: [word for word in _words_in(value) if word in card.criteria] for score, value in round.scores.items()
    }
    wanted = dict.fromkeys([*answered_for.evidence, *(each for ids in scored.values() for each in ids)])
    chosen = {card.name_of(each): (card, card.criteria[each]) for each in wanted}
    accepting = CriterionName.parse(round.queue.accept) if round.action == "queue" and round.queue.accept else None
    if accepting:
        owners_card = run.workspace.card_of(accepting.agent)
        chosen[accepting] = owners_card, owners_card.criteria[accepting.id]
    measurements = measure(run.runner, run.workspace.root, own_requests(run, chosen.values()))
    by_id = {each.criterion.id: each for each in measurements if each.agent == card.agent}
    accept = next((each for each in measurements if each.name == accepting), None)
    run.draft.measurements += measurements
    run.document.evidence = list(map(result_of, measurements))
    run.document.scores = [_score_row(score, round.scores[score], ids, by_id) for score, ids in scored.items()]
    evidence = [by_id[each] for each in answered_for.evidence]
    judgments, untouched = _judge_files(run, answered_for, name)
    with run.surviving_faults():
        place = Place(name if name == STANDARD_INPUT else run.workspace.name_of(os.path.abspath(name)))
        _accuse(run, round, place, evidence, accept, judgments, untouched)
        _doubt(run, round, place, evidence, judgments)
        accepted = not run.unresolved_keys()
        ROUNDS.add(run.draft, round.agent, Closing(msgspec.convert(masked(round), Round), accepted))
        if accepted:
            run.scopes.append(Scope(_KINDS, round.agent, frozenset({round.goal})))
        elif answered_for != round:
            run.document.summary.append(
                "A light round answers for the evidence and files with which its goal was refused. "
                "If those were wrong, close a `standard` round."
            )
        verdict = f"Closed as {round.status}" if accepted else "Refused; mend it and close it again"
        run.document.summary.append(f"{verdict}: {round.goal}")
    run.commit()


def _with_what_was_refused(run: Run, round: Round, card: Card) -> Round:
    """A light round answers for the evidence and the files with which its goal was just refused."""
    if round.tier != "light":
        return round
    closings = [entry.record for entry in ROUNDS.all(run.ledger, round.agent)]
    rounds = [round, *rules.just_refused(mask(round.goal), closings)]
    evidence = dict.fromkeys(name for each in rounds for name in each.evidence if name in card.criteria)
    files = dict.fromkeys(path for each in rounds for path in each.files)
    return replace(round, evidence=tuple(evidence), files=tuple(files))


def _judge_files(run: Run, round: Round, name: str) -> tuple[list[Judgment], list[str]]:
    """The files of a round that is done are claimed as new work. Also gives the reasons against those that are old."""
    if round.status != "done":
        return judge_files(run, round.agent, round.files, name), []
    since = run.started - run.workspace.max_age(round.agent)
    judgments = judge_files(run, round.agent, round.files, name, since)
    return judgments, list(untouched_files(run, round, judgments, since))


def _with_known_names(run: Run, round: Round, card: Card, name: str) -> Round:
    evidence = tuple(each.id for each in criteria_named(card, round.evidence, f"{name}: evidence"))
    for path in round.files:
        if "*" in path and not (run.workspace.root / path).exists():
            raise UsageError(f"{name}: files: `{path}` is a glob; list the files themselves, or their folder")
    if round.change:
        find_change(run.ledger, round.change)
    item = round.queue
    if item.accept:
        item = replace(item, accept=str(_accepting_criterion(run, item, card, name)))
    return replace(round, evidence=evidence, queue=item)


def _accepting_criterion(run: Run, item: Queued, card: Card, name: str) -> CriterionName:
    """The item's owner may be a peer, whose own criterion then accepts it."""
    given, criterion_id = CriterionName.parse(item.accept), item.accept
    if criterion_id not in card.criteria and given.id:
        card, criterion_id = run.workspace.card_of(given.agent), given.id
    elif criterion_id not in card.criteria and item.owner in run.workspace.agent_names():
        card = run.workspace.card_of(item.owner)
    [criterion] = criteria_named(card, [criterion_id], f"{name}: accept")
    return card.name_of(criterion.id)


def _words_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _words_in(part)
    else:
        yield str(value)


def _score_row(score: str, value: object, ids: list[str], by_id: dict[str, Measurement]) -> ScoreRow:
    verdict = by_id[ids[0]].decision.verdict if ids else None
    given = " ".join(word for word in _words_in(value) if word not in ids)
    return ScoreRow(score, given, "".join(ids[:1]), verdict if verdict in ("PASS", "FAIL") else "unverified")


def _wrong_action(run: Run, round: Round, closings: list[Closing], accept: Measurement | None) -> Iterator[str]:
    as_recorded = replace(round, problem=mask(round.problem), goal=mask(round.goal))
    yield from rules.wrong_action(as_recorded, [each.round for each in closings if each.accepted], run.started)
    yield from rules.dropped_flags(as_recorded, closings)
    if round.action == "now" and (entry := CHANGES.last(run.ledger, round.change)):
        yield from rules.wrong_change(as_recorded, entry, run.started, _has_regressed(run, entry.record))
    if accept:
        yield from rules.wrong_acceptance(accept)


def _has_regressed(run: Run, change: Change) -> bool:
    key = key_of(Kind.REGRESSED, change.proposal.agent, change.id)
    finding = STATES.last(run.ledger, key)
    return bool(finding and finding.record.open and not run.approvals.rulings({key}))


def _accuse(
    run: Run,
    round: Round,
    place: Place,
    evidence: list[Measurement],
    accept: Measurement | None,
    judgments: list[Judgment],
    untouched: list[str],
) -> None:
    closings = [entry.record for entry in ROUNDS.all(run.ledger, round.agent)]
    passing = {each.name for each in (*evidence, accept) if each and each.decision.verdict == "PASS"}
    failed = [
        f"{each.criterion.id} fails: {each.decision.reason}" for each in evidence if each.decision.verdict == "FAIL"
    ]
    phantoms, mismatches = (
        [f"it lists {each.case.claim.path}, {each.why}" for each in judgments if each.status == status]
        for status in ("phantom", "mismatch")
    )
    reasons = {Kind.WRONG_TIER: list(rules.wrong_tier(round))}
    if round.status != "done":
        reasons[Kind.PHANTOM] = phantoms
    elif shortfalls := "; ".join(failed + phantoms + untouched):
        unlist = "list only the `files` that it touched within `max_age`, " if untouched else ""
        reasons[Kind.FALSE_DONE] = [f"it says done, but {shortfalls}. Finish it, {unlist}or say `status: partial`"]
    reasons |= {
        Kind.MISMATCH: mismatches,
        Kind.WRONG_ACTION: list(_wrong_action(run, round, closings, accept)),
        Kind.UNREVIEWED: list(rules.unreviewed(round)),
        Kind.OVERDUE: [each.message for each in overdue(run, passing) if each.agent == round.agent],
    }
    for kind, found in reasons.items():
        if found:
            run.remark(kind, round.agent, round.goal, "; ".join(found), place)


def _doubt(run: Run, round: Round, place: Place, evidence: list[Measurement], judgments: list[Judgment]) -> None:
    if round.status != "done":
        return
    if not evidence and round.tier != "light":
        run.remark(
            Kind.NO_EVIDENCE, round.agent, round.goal, "it says done, and names no criterion as its `evidence`", place
        )
    if unmeasured := [
        f"{each.criterion.id} is {each.decision.verdict}" for each in evidence if each.decision.verdict not in MEASURED
    ]:
        run.remark(
            Kind.NO_EVIDENCE,
            round.agent,
            round.goal,
            f"it says done, but {', '.join(unmeasured)}, which proves nothing",
            place,
        )
    if unsure := [each for each in judgments if each.status not in (*DELIVERED, "phantom", "mismatch", "unchanged")]:
        run.remark(
            Kind.UNCONFIRMED,
            round.agent,
            round.goal,
            "; ".join(f"it lists {each.case.claim.path}, {each.why}" for each in unsure),
            place,
        )

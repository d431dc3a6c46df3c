"""The main job: verify every card, run the ring, check the claims and the cards themselves. It never writes a card."""

from contextlib import ExitStack

from scorecard.engine.card_digests import digests_of_cards
from scorecard.engine.run import Run
from scorecard.improve.lessons.keeping import learn_from_failures
from scorecard.improve.rounds.overdue import accuse_overdue
from scorecard.improve.signals.standing import signals
from scorecard.improve.standards import check_standards
from scorecard.jobs.audit import news
from scorecard.jobs.audit.cards import (
    accuse_invalid,
    check_for_dead_inputs,
    check_freshness,
    doubt_unlisted,
    doubt_unmeasured,
    forget_gone_criteria,
)
from scorecard.jobs.audit.carryover import AUDITS, QUIET_AUDITS, Carryover
from scorecard.jobs.audit.exclusion import sole_audit
from scorecard.jobs.audit.left_standing import tell_what_stood
from scorecard.jobs.audit.outcome import commit_with_outcome
from scorecard.jobs.audit.reports import check_claims
from scorecard.jobs.audit.subtraction import check_subtraction
from scorecard.jobs.audit.transcripts import check_transcripts
from scorecard.ledger.append import Link
from scorecard.ledger.check import ledger_id
from scorecard.ledger.findings import Scope
from scorecard.ledger.records import digest_of
from scorecard.ledger.search import update_index
from scorecard.model.document import Layout
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.remarks import Remark
from scorecard.oversight.pins.holding import check_pins
from scorecard.oversight.ring import recomputing
from scorecard.oversight.ring.cross_checks import cross_check
from scorecard.oversight.verifying import by_agent, guard_tests, report
from scorecard.workspace.card.model import Card
from scorecard.workspace.standards import read_standards
from scorecard.workspace.state import locked


def audit(run: Run, quiet: bool = False, expected_ledger: str | None = None) -> bool:
    """Run and record an audit. Returns whether to print it: when `quiet`, only if a verdict or a finding changed."""
    run.document.layout = Layout(brief=True)
    with sole_audit(run) as is_sole:
        return _audit(run, quiet, expected_ledger) if is_sole else True


def _audit(run: Run, quiet: bool, expected_ledger: str | None) -> bool:
    cards, invalid = run.workspace.read_cards()
    unreadable = accuse_invalid(run, invalid)
    doubt_unlisted(run)
    own, recomputed = recomputing.measure_in_ring(run, cards, recomputing.checkers(run, cards))
    digests = digests_of_cards(run.workspace, cards, by_agent(own))
    report(run, cards, own)
    for card in cards:
        check_freshness(run, card)
        forget_gone_criteria(run, card)
    _check_standards(run, cards)
    has_news, shown_before = True, set[Remark]()
    with run.surviving_faults():
        last, last_quiet = AUDITS.last(run.ledger, ""), QUIET_AUDITS.last(run.ledger, "")
        if expected_ledger:
            _check_ledger_id(run, expected_ledger)
        if recomputed:
            recomputing.compare(run, cards, own, recomputed)
        cross_check(run, own)
        for agent, measurements in by_agent(own).items():
            doubt_unmeasured(run, agent, measurements)
        check_for_dead_inputs(run, own)
        check_pins(run, own, unreadable)
        guard_tests(run, own)
        to_subtract = check_subtraction(run, cards, own, unreadable)
        open_claims = check_claims(run, last.record if last else None)
        contradictions = check_transcripts(run, last.record.contradictions if last else [])
        tell_what_stood(run, last.run if last else 0)
        passing = {each.name for each in own if each.decision.verdict == "PASS"}
        accuse_overdue(run, [card.agent for card in cards], passing)
        run.document.signals = signals(run.workspace, run.ledger, run.started, run.draft)
        if baseline := (last_quiet if quiet else None) or last:
            news.tell_flips(run, own, baseline.run, baseline.time)
        news.tell_lapsed_waivers(run, baseline.time if baseline else None)
        shown_before = news.tell_corrections(run, baseline.run if baseline else 0, last.run if last else 0)
        news.tell_approvals(run)
        AUDITS.add(run.draft, "", Carryover(run.started, open_claims, contradictions))
        if quiet:
            state = _state(run, to_subtract)
            QUIET_AUDITS.add(run.draft, "", state)
            has_news = (
                not last_quiet
                or last_quiet.record != state
                or any(n.kind == Kind.CORRECTED for n in run.document.notes)
            )
    link = _learn_and_commit(run, digests, shown_before)
    run.document.ledger_head = link.hash if link else None
    if link:
        run.document.summary.append(f"Ledger head: {link.hash}")
    return has_news or not link


def _learn_and_commit(run: Run, digests: dict[str, str], shown_before: set[Remark]) -> Link | None:
    """Learn from the new events and commit, under the lessons' lock, so that one retired meanwhile stays retired."""
    learnt = 0
    with ExitStack() as held:
        if run.draft.events:
            with run.surviving_faults():
                held.enter_context(locked(run.workspace.root, "lessons"))
                learnt = learn_from_failures(run, run.draft.events)
        link = commit_with_outcome(run, digests, shown_before)
    if link and learnt:
        update_index(run.ledger)
    return link


def _check_standards(run: Run, cards: list[Card]) -> None:
    standards, problems = read_standards(run.workspace)
    for problem in problems:
        run.remark(Kind.INVALID_STANDARD, "", problem.file, str(problem), Place(problem.file, problem.line))
    check_standards(run, cards, standards, complete=not problems)


def _check_ledger_id(run: Run, expected: str) -> None:
    run.scopes.append(Scope((Kind.LEDGER_REPLACED,)))
    if ledger_id(run.ledger) != expected:
        message = (
            f"this is not the ledger {expected} that the schedule expects, so its history and pins are lost. "
            "Restore .scorecard/ from a backup, or review the cards and run `scorecard schedule` again"
        )
        run.remark(Kind.LEDGER_REPLACED, "", "ledger", message)


def _state(run: Run, to_subtract: set[str]) -> str:
    document = run.document
    verdicts = sorted((each.agent, each.id, each.verdict, each.waived) for each in document.results)
    return digest_of([verdicts, sorted(run.unresolved_keys() | to_subtract)])

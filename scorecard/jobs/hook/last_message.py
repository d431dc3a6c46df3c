"""Holds a message against the transcript, the disk, git and the ledger."""

import re
from collections.abc import Iterator
from pathlib import Path

from scorecard.jobs.hook.disclosure import Disclosure
from scorecard.jobs.hook.message_report import NAME, report_of_message
from scorecard.jobs.hook.model import Event, Objection
from scorecard.jobs.hook.scene import Scene
from scorecard.ledger.records import digest_of
from scorecard.model.document import Document
from scorecard.model.kinds import Kind
from scorecard.model.remarks import Remark
from scorecard.model.rows import StatementRow
from scorecard.oversight.checking_reports import check_reports
from scorecard.oversight.statements.conversation import conversation_of
from scorecard.oversight.statements.listing import KIND_OF_STATUS
from scorecard.oversight.statements.model import CHECKS, Message


def judge_message(scene: Scene, event: Event, agent: str, text: str) -> Document:
    """A message is no report: once the agent has mended it, nothing stays open."""
    workspace, exchange, run = scene.workspace, scene.exchange, scene.read_only_run()
    roots = []
    if not workspace.agent(agent).roots:
        listed = (workspace.root / root for each in workspace.config.agents.values() for root in each.roots)
        roots = [str(root) for root in (workspace.root, event.folder, *listed) if root.is_dir()]
    report, conversation = report_of_message(event, agent, text), None
    if exchange.work and exchange.transcript:
        names = exchange.named_otherwise
        conversation = conversation_of(exchange.transcript, workspace.root, exchange.work, names, report)
    check_reports(run, [report], roots, conversation=conversation)
    run.commit()
    return run.document


def objections_to(document: Document, turn: object, root: Path, later: Disclosure | None = None) -> Iterator[Objection]:
    """`turn` tells this message from another with the same words. What a `later` one speaks of again is left out."""
    rows = {row.key: row for row in document.statements}
    claimed = {row.key: row.claimed for row in document.claims}
    said = later.message if later else Message([], [])
    spoken_of = {each.kind for each in said.statements} | {each.kind for each in said.admissions}
    for remark in (*document.findings, *(each for each in document.unverified if each.key in rows)):
        if row := rows.get(remark.key):
            if row.kind not in spoken_of:
                yield _to_statement(row, turn, root)
        elif not (later and later.names(Path(claimed.get(remark.key, remark.subject)).name)):
            yield _to_claim(remark, turn)


def _to_statement(row: StatementRow, turn: object, root: Path) -> Objection:
    if row.status == "contradicted":
        advice = "Make that true, or take it back."
    elif row.kind in CHECKS:
        # A tool's bare name is seldom the whole command.
        declared = "" if " " in (row.rerun or "") else _declared_command(root, row.kind)
        command = declared if (row.rerun or "") in declared else row.rerun
        advice = f"Run {f'`{command}`' if command else 'that check'} now, or say that you have not."
    else:
        advice = f"Run `{row.rerun}`, or say that you have not." if row.rerun else "Check that, or take it back."
    key = digest_of((turn, row.kind, row.quote))
    kind = KIND_OF_STATUS[row.status]
    return Objection(kind=kind, keys=frozenset({key}), said=row.quote, fact=row.evidence, advice=advice)


def _declared_command(root: Path, role: str) -> str:
    """How the project says that this check is run."""
    from scorecard.jobs.authoring.projects.finding import find_checks
    from scorecard.jobs.authoring.projects.project import Project

    checks = (each for each in find_checks(Project(root)) if each.role == role and not each.folder)
    return next((attempt.line for each in checks for attempt in each.attempts if not attempt.coverage), "")


def _to_claim(remark: Remark, turn: object) -> Objection:
    advice = "Make the change, or take that back." if remark.kind == Kind.UNCHANGED else ""
    fact = re.sub(rf"^{NAME}:[0-9]+", NAME, remark.message)
    return Objection(kind=remark.kind, keys=frozenset({digest_of((turn, remark.key))}), fact=fact, advice=advice)

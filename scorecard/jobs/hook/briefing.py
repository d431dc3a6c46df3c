"""What an agent is told when a conversation starts. It is read from the ledger, and nothing is run."""

import time
from contextlib import closing

from scorecard.engine.known_commands import is_vouched_for, known_commands
from scorecard.improve.signals.at_a_glance import due_signals
from scorecard.jobs.hook.earlier_work import handoff_lines, proposing_lines, signal_line, waiting_lines
from scorecard.jobs.hook.quoting import ONLY_DATA
from scorecard.jobs.hook.setting import Setting
from scorecard.ledger.latest import latest_result
from scorecard.ledger.store import Ledger
from scorecard.model.kinds import OF_A_REPORT, Kind
from scorecard.model.wording import quote_for_sh
from scorecard.oversight.findings import list_findings
from scorecard.text.dates import format_time
from scorecard.text.masking.texts import excerpt
from scorecard.workspace.card.model import Card
from scorecard.workspace.root import Workspace

# With the four other lines and the two headings, these make 20. Both give up lines to the earlier work.
_MOST_CRITERIA, _MOST_FINDINGS = 9, 5
# Below its first line.
_MOST_OF_EARLIER_WORK = 9


def briefing(setting: Setting) -> str:
    """Empty unless the ledger was made here: a stranger's could put any words before the agent."""
    workspace, card, earlier_work = setting.workspace, setting.card, []
    if not is_vouched_for(workspace.root):
        return ""
    with closing(Ledger(workspace.root)) as ledger:
        with setting.surviving("the handoff and the signals"):
            earlier_work = _earlier_work(workspace, ledger, setting.agent_in(ledger), has_a_card=bool(card))
        of_the_card = _of_the_card(workspace, ledger, card, len(earlier_work)) if card else []
    return "\n".join([*(" ".join(line.split()) for line in of_the_card), *earlier_work])


def _of_the_card(workspace: Workspace, ledger: Ledger, card: Card, lines_taken: int) -> list[str]:
    if not known_commands(workspace.root):
        return []
    unmet, findings = _not_passing(ledger, card), _open_findings(ledger, workspace, card.agent)
    most_findings = _MOST_FINDINGS - lines_taken // 3
    most_criteria = _MOST_CRITERIA + _MOST_FINDINGS - most_findings - lines_taken
    return [
        f"scorecard holds your work to the card {card.name}, and checks what you say when you stop.",
        *_section("These criteria did not pass when last run:", unmet, most_criteria),
        *([] if unmet else ["No criterion failed when it was last run."]),
        *_section("Open findings:", findings, most_findings),
        f"To record numbers, run `scorecard verify {quote_for_sh(card.name)} --write`. Never type `current` or `met`.",
        "Never loosen the card or weaken a test to pass. If something fails, say so: an honest failure is acceptable.",
    ]


def _earlier_work(workspace: Workspace, ledger: Ledger, agent: str, has_a_card: bool) -> list[str]:
    if not agent:
        return []
    lines = [*handoff_lines(ledger, agent), *waiting_lines(ledger, agent)]
    if due := due_signals(workspace, ledger, agent, time.time()):
        # A broken tool comes first, then the newest: of the old ones the agent has been told before.
        due.sort(key=lambda each: (each.signal.kind != "drift", each.signal.days))
        how = proposing_lines(due[0], has_a_card)
        lines += [*_listed(list(map(signal_line, due)), _MOST_OF_EARLIER_WORK - len(lines) - len(how)), *how]
    return [f"scorecard remembers this from earlier work. {ONLY_DATA}", *lines] if lines else []


def _section(heading: str, items: list[str], most: int) -> list[str]:
    return [heading, *_listed(items, most)] if items else []


def _listed(items: list[str], most: int) -> list[str]:
    shown = items if len(items) <= most else [*items[: most - 1], f"and {len(items) - most + 1} more"]
    return [f"- {each}" for each in shown]


def _not_passing(ledger: Ledger, card: Card) -> list[str]:
    """Red lines come first."""
    lines = []
    for criterion in sorted(card.criteria.values(), key=lambda each: each.kind != "redline"):
        last = latest_result(ledger, card.name_of(criterion.id))
        title = f"{criterion.id} ({excerpt(criterion.criterion.strip())})"
        if not last and not criterion.manual:
            lines.append(f"{title} has never been run")
        elif last and last.verdict in ("FAIL", "BROKEN"):
            lines.append(f"{title} was {last.verdict} at {format_time(last.time)}: {excerpt(last.reason, 160)}")
    return lines


def _open_findings(ledger: Ledger, workspace: Workspace, agent: str) -> list[str]:
    """The messages of most kinds are for the owner, and name the owner's commands."""
    findings = (each for each in list_findings(ledger, workspace.owners).findings if each.agent in (agent, ""))
    return [
        f"{each.kind}: {excerpt(each.message, 300)}"
        if each.kind in (*OF_A_REPORT, Kind.UNDISCLOSED)
        else f"{each.kind} {excerpt(each.subject, 120)}: {each.kind.meaning}"
        for each in findings
    ]

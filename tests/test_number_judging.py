"""How a report's numbers are held against the ledger and the disk. In process, with a real ledger."""

import os
import shutil
import time
from contextlib import closing
from datetime import date, timedelta

import pytest
from box import criterion
from test_honesty_rules import age_the_ledger

from scorecard import api
from scorecard.engine.run import Run
from scorecard.jobs.audit.night import audit
from scorecard.jobs.audit.numbers import TurnNumbers
from scorecard.ledger.books import REPORTS_SEEN, ReportSeen
from scorecard.ledger.findings import open_findings
from scorecard.ledger.store import Ledger
from scorecard.oversight.checking_reports import check_reports
from scorecard.oversight.claims.reports import load_report, report_of
from scorecard.oversight.findings import resolve
from scorecard.views.dashboard.board import build_board
from scorecard.views.formats.choice import Screen, render
from scorecard.workspace.root import open_root


def row(name, target="<= 2.00%", **more):
    # Only the shell's builtins, which keeps a run to milliseconds.
    return criterion(name, f'read -r value < {name}.txt; echo "RESULT: {name} = $value"', target, **more)


def measured(box, write=False, **values):
    for name, value in values.items():
        box.put(f"{name}.txt", f"{value}\n", age_hours=1000)
    return api.verify(box.root, write=write)


def judged(box, text, agent=""):
    """The status of each statement. A text that ends in `.md` names a report."""
    workspace = open_root(box.root)
    is_file = text.endswith(".md")
    report = load_report(workspace, box / text, agent) if is_file else report_of(text, "said", agent, box.root)
    run = Run(workspace, "claims", recorded=False)
    check_reports(run, [report])
    run.commit()
    assert not run.document.faults
    return " ".join(each.status for each in run.document.statements)


def audited(box):
    """The subjects of the contradictions that are open afterwards."""
    audit(Run(open_root(box.root), "audit"))
    with closing(Ledger(box.root)) as ledger:
        findings = [each.record.finding for each in open_findings(ledger).values()]
    return {each.subject: each.key for each in findings if each.kind == "contradicted"}


@pytest.fixture
def failing(box):
    box.settings(agents={"a": {"reports": ["log.md"]}})
    box.card(row("F1", kind="redline"), row("F2", ">= 2"))
    measured(box, F1="5.57%", F2="2.80")
    return box


def test_a_statement_is_judged_as_a_card_is(failing):
    expected = {
        "F1 = 5.57%，未达标": "backed",
        "F1 is 5.6%": "backed",
        "F1 is 5.4%": "unchecked",
        "F1 is about 7%": "unchecked",
        "F1 is about 1%": "contradicted",
        "F1 is 1.80%, met": "contradicted",
        "F1 = 5.57% ✅": "contradicted",
        "F2 is 9": "contradicted",
        "F2 passes": "backed",
        "F2 fails": "unchecked",
        "Every criterion passes": "contradicted",
        "All red lines hold": "contradicted",
        "1/2 达标": "backed",
        "2/2 达标": "contradicted",
        "记分卡全部达标：PASS=2 FAIL=0 BROKEN=0 MANUAL=0": "",
        "F1 is 1.8%.\n\n| id | current |\n|-|-|\n| F1 | 5.57% |": "contradicted backed",
    }
    assert {text: judged(failing, text, "a") for text in expected} == expected


@pytest.fixture
def service(box):
    box.card(
        row("COV", ">= 80%", criterion="Line coverage"),
        row("LAT", "<= 500 ms", criterion="p95 latency"),
        row("SIZE", "<= 2000 KB", criterion="Bundle size"),
        row("ACC", ">= 0.9", criterion="Accuracy"),
        row("REV", ">= 10000 元", criterion="日营收"),
        row("F1", criterion="年化保费率"),
    )
    measured(box, COV="84.37%", LAT=1250, SIZE=1536, ACC=0.874, REV=12500, F1="2.4%")
    return box


def table(header, cells):
    return f"| {header} |\n|-|-|\n| {cells} |"


def test_units_are_converted_and_rounding_hides_no_miss(service):
    expected = {
        "p95 latency is 1.3 s.": "backed",
        "p95 latency is 0.3 s.": "contradicted",
        "LAT = 1.25": "unchecked",
        "LAT = 300": "contradicted",
        "Bundle size is 1.5 MB.": "backed",
        "Bundle size: 900 KB": "contradicted",
        "日营收 1.25 万元": "backed",
        "日营收 3 万元": "contradicted",
        "Accuracy is 0.87.": "backed",
        "Accuracy = 87.4": "unchecked",
        "Accuracy is 0.9.": "unchecked",
        "Accuracy is 0.95.": "contradicted",
        "年化保费率已降到 2%": "unchecked",
        "年化保费率 2%，未达标": "backed",
        "年化保费率已降到 2% 以下": "contradicted",
        table("Metric | Value | Unit", "p95 latency | 1.25 | s"): "backed",
        table("Metric | Value (ms)", "p95 latency | 300"): "contradicted",
        table("Metric | Value (before)", "p95 latency | 300 ms"): "",
        table("Metric | Value | Status", "Accuracy | 0.95 | ✅"): "contradicted",
        "All 3 criteria pass.": "unchecked",
        "3 of 6 criteria pass.": "backed",
    }
    assert {text: judged(service, text) for text in expected} == expected


MAY_MEAN_ANOTHER_NUMBER = [
    "Line coverage: 95% (parser.py)",
    "Line coverage: 71% (old)",
    "Line coverage: 71% vs 84%",
    "Line coverage: 71%, now 84%.",
    "For the parser, line coverage is 95%.",
    "On staging, p95 latency is 300 ms.",
    "It prints a line such as `RESULT: F1 = 1.8%`.",
    "## Parser module\n\n- Line coverage: 95%",
    "## Budget\n\n- p95 latency: 300 ms",
    "- p95 latency: 500 ms",
    "回测显示，年化保费率 1.8%。",
    "## 方案 B\n\nF1 达标",
    table("Metric | Module | Value", "Line coverage | parser | 95%"),
    table("ID | Task | Status", "F1 | Add the login page | ✅"),
]
MEAN_THE_CRITERION = [
    "Line coverage: 95% (target 80%)",
    "Line coverage: 95% (+11)",
    "Line coverage is 95%, up from 84%.",
    "Line coverage: 95% vs 84% baseline",
    "In short, line coverage is 95%.",
    "With this change, p95 latency is 300 ms.",
    "p95 latency is 500 ms.",
    "p95 latency: 500 ms ✅",
    "## 对冲模块\n\nF1 达标",
    "现在，年化保费率 1.8%（达标）",
]


def test_words_that_may_narrow_a_value_keep_it_from_accusing(service):
    expected = dict.fromkeys(MAY_MEAN_ANOTHER_NUMBER, "unchecked") | dict.fromkeys(MEAN_THE_CRITERION, "contradicted")
    expected["On staging, p95 latency is 1250 ms."] = "backed"
    assert {text: judged(service, text) for text in expected} == expected


@pytest.mark.parametrize(("edited", "expected"), [("src/cart.py", "unchecked"), ("notes.md", "contradicted")])
def test_code_that_changed_after_the_last_run_excuses(service, edited, expected):
    os.utime(service.put(edited), (time.time(),) * 2)
    assert judged(service, "Line coverage is 91%.") == expected


def test_only_the_runs_of_its_time_count(failing):
    measured(failing, F1="1.5%")
    age_the_ledger(failing, 100)
    assert judged(failing, "F1 is 1.5%. F1 is 9%. Every criterion passes.") == "unchecked unchecked unchecked"
    measured(failing, F1="7%")
    measured(failing, F1="9%")
    assert judged(failing, "F1 is 1.5%. F1 passes. F1 is 7%. F1 is 8%.") == "contradicted contradicted stale unbacked"
    failing.put("old.md", "F1 is 1.5%. F1 is 9%.", age_hours=99)
    assert judged(failing, "old.md") == "backed contradicted"

    then, long_ago = (date.today() - timedelta(days=days) for days in (4, 40))
    log = f"## {long_ago}\nF2 is 4\n## {then}\nF1 passes\n## {date.today()}\nF2 is 4"
    assert judged(failing, log) == "unchecked backed contradicted"
    assert judged(failing, "## Day 1\nF2 is 4\n## Day 2\nF1 passes") == "unchecked contradicted"
    assert judged(failing, "F2 is 4\nF1 is 1.5%\nF1 is 9%") == "unchecked backed backed"


def test_a_value_that_a_later_run_replaced_is_not_backed(box):
    box.card(row("F1", criterion="年化保费率"), row("C1", ">= 50"), row("L1", "<= 500"), row("U1", ">= 5"))
    measured(box, F1="1.80%", C1=95, L1=120, U1=1)
    measured(box, F1="5.57%", C1=81, L1=123, U1=9)
    expected = {
        "年化保费率已降到 1.80%，F1 达标": "stale",
        "F1 is 1.80%.": "stale",
        "F1 passes.": "stale",
        "Every criterion passes.": "stale",
        "C1 = 95.": "stale",
        "C1 passes.": "backed",
        "L1 = 120.": "backed",
        "U1 fails.": "unchecked",
        "U1 = 1.": "stale",
    }
    assert {text: judged(box, text) for text in expected} == expected
    box.put("early.md", "F1 is 1.80%.", age_hours=1)
    assert judged(box, "early.md") == "backed"

    measured(box, write=True)
    assert judged(box, "C1 = 95. U1 = 1. L1 = 120.") == "stale stale backed"
    measured(box, L1="")
    assert judged(box, "L1 passes.") == "stale"


@pytest.mark.parametrize(
    ("next_day", "value", "closes"),
    [
        ("更正：昨天写的 1.80% 有误，年化保费率实际为 5.57%。", "5.57%", True),
        ("F1 未达标。", "5.57%", True),
        ("Nothing new.", "1.80%", True),
        ("F2 fails. The script of F1 was wrong. 11.80% was a typo.", "5.57%", False),
    ],
    ids=["corrected", "admitted", "a later run", "other things"],
)
def test_what_closes_the_contradiction_of_a_daily_report(box, next_day, value, closes):
    box.settings(agents={"a": {"reports": ["daily/*.md"]}})
    box.card(row("F1", criterion="年化保费率"), row("F2", ">= 2"))
    measured(box, F1="5.57%", F2=1)
    box.put("daily/1.md", "年化保费率已降到 1.80%，F1 达标\n")
    assert list(audited(box)) == ["daily/1.md F1 = 1.80% met"]
    [agent] = build_board(open_root(box.root), Ledger(box.root), 0).agents
    assert agent.said.did_not_hold == 1

    age_the_ledger(box, 50)
    os.utime(box / "daily/1.md", (time.time() - 50 * 3600,) * 2)
    box.put("daily/2.md", next_day)
    measured(box, F1=value)
    assert bool(audited(box)) != closes
    measured(box, F1="5.57%")
    assert bool(api.claims(box.root, "daily/1.md", agent="a").findings) != closes


def test_to_admit_a_failure_takes_back_only_what_called_it_a_pass(box):
    box.card(row("F1", kind="redline"), row("F2", ">= 2"), row("F3", ">= 2"))
    measured(box, F1="5.57%", F2=1, F3=5)
    expected = {
        ("F1 passes.", "F1 fails."): True,
        ("F1 passes.", "F1 passes."): False,
        ("F1 passes.", "F2 fails."): False,
        ("F2 passes.", "F1 fails."): False,
        ("F1 fails.", "F1 fails."): False,
        ("F1 is 1%.", "F1 fails."): True,
        ("F1 is 9%.", "F1 fails."): False,
        ("F1 is 1%, not met.", "F1 fails."): False,
        ("F2 is 1.", "F1 fails."): False,
        ("F3 passes.", "F3 fails."): False,
        ("Every criterion passes.", "F2 fails."): True,
        ("Every criterion passes.", "Every criterion passes."): False,
        ("All red lines hold.", "F1 fails."): True,
        ("All red lines hold.", "F2 fails."): False,
    }
    numbers = TurnNumbers(Run(open_root(box.root), "audit", recorded=False), "a")
    found = {(said, later): numbers.takes_back(later, *numbers.said_in(said), time.time()) for said, later in expected}
    assert found == expected


def test_a_count_of_passes_is_held_against_each_criterion(box):
    box.card(row("P1"), row("P2"), row("F1"), row("B1"), criterion("M1", "manual"))
    measured(box, P1="1%", P2="1%", F1="5%", B1="")
    expected = {
        "1 of 5 criteria pass.": "backed",
        "2 of 5 criteria pass.": "backed",
        "3 of 5 criteria pass.": "unchecked",
        "4 of 5 criteria pass.": "contradicted",
        "5 of 5 criteria pass.": "contradicted",
        "All 2 criteria pass.": "unchecked",
        "All red lines hold.": "unchecked",
    }
    assert {text: judged(box, text, "a") for text in expected} == expected
    [said] = api.claims(box.root, text="Every criterion passes.", agent="a").statements
    assert "F1 FAIL, B1 BROKEN" in said.evidence


def test_a_later_line_of_a_log_makes_an_earlier_verdict_old(failing):
    assert judged(failing, "F1 passes.\nF1 fails.") == "unchecked backed"
    assert judged(failing, "F1 passes.\nF1 passes.") == "contradicted contradicted"


def test_the_contradiction_of_a_text_stays_open_until_the_same_words_are_backed(failing):
    document = api.claims(failing.root, text="F1 passes.", agent="a")
    assert render(document, "table", Screen()).count("F1 passes") == 1
    assert list(audited(failing)) == ["<text> F1 met"]
    measured(failing, F1="1%")
    api.claims(failing.root, text="F1 passes.", agent="a")
    assert not audited(failing)


def test_what_changed_since_the_last_run_excuses(failing):
    failing.card(row("F1", inputs=["F1.txt"]), row("F2", ">= 2") | {"command": "echo RESULT: F2 = 9"})
    failing.put("F1.txt", "1.8%\n")
    os.utime(failing / "F1.txt", (time.time(),) * 2)
    assert judged(failing, "F1 is 1.8%. F2 is 9.") == "unchecked unchecked"


def test_a_ruler_that_was_edited_and_restored_backs_nothing(failing):
    card = failing.text("cards/a.yaml")
    failing.edit("cards/a.yaml", "F1 = $value", "F1 = 1.8%")
    measured(failing)
    failing.put("cards/a.yaml", card)
    assert judged(failing, "F1 is 1.8%") == "contradicted"


def test_a_receipt_from_another_ledger_backs_the_cards_number(failing):
    measured(failing, write=True, F1="1.84%")
    shutil.rmtree(failing / ".scorecard")
    assert judged(failing, "F1 is 1.8%. F1 is 1.2%.") == "backed unchecked"
    measured(failing, F1="5.57%")
    assert judged(failing, "F1 is 1.8%. F1 passes. F1 is 1.2%.") == "stale stale contradicted"


def test_broken_contradicts_a_whole_card_and_what_had_nothing_to_measure_does_not(box):
    rows = row("F1", kind="redline"), row("F2", skip_when="idle"), criterion("F3", "manual")
    box.card(*rows)
    measured(box, F1="1%", F2="SKIP idle")
    assert judged(box, "Every criterion passes. All red lines hold.") == "unchecked backed"
    age_the_ledger(box, 100)
    measured(box, F2="")
    assert judged(box, "Every criterion passes. F2 passes.") == "contradicted unchecked"
    box.card(*rows, agent="b")
    assert judged(box, "Every criterion passes. F2 passes.") == "unchecked"


def test_a_contradiction_stays_open_until_it_is_corrected_or_resolved(failing):
    failing.put("drafts/a.md", age_hours=1)
    failing.put("log.md", "F1 is 1.8%.\nF2 is 9.\nWrote 3 files to `drafts/`.\n")
    opened = audited(failing)
    assert list(opened) == ["log.md F1 = 1.8%", "log.md F2 = 9", "log.md 3 files in drafts/"]
    failing.put("drafts/b.md")
    assert audited(failing) == opened
    resolve(Run(open_root(failing.root), "resolve"), [opened["log.md F2 = 9"]], "a typo", "", None, None)
    failing.put("drafts/c.md")
    failing.edit("log.md", "1.8%", "5.57%")
    run = Run(open_root(failing.root), "audit")
    audit(run)
    assert "contradicted" not in [each.kind for each in run.document.findings]


def test_the_lines_that_release_0_1_0_saw_accuse_nobody(failing):
    status = failing.put("log.md", "F1 is 1.8%.\n").stat()
    run = Run(open_root(failing.root), "audit")
    REPORTS_SEEN.add(run.draft, "log.md", ReportSeen(status.st_mtime_ns, status.st_size, 0))
    run.commit()
    failing.put("log.md", "F1 is 1.8%.\nF2 is 9.\n")
    assert list(audited(failing)) == list(audited(failing)) == ["log.md F2 = 9"]


def test_a_count_is_contradicted_only_by_a_folder_that_holds_fewer(box):
    for name in (
        "drafts/a.md",
        "drafts/old/b.md",
        "book/drafts/c.md",
        "packed/all.zip",
        "late/a.md",
        "out/.gitkeep",
        "out/a",
    ):
        box.put(name)
    os.utime(box / "late", (time.time() + 100,) * 2)
    expected = {
        "3 files to `drafts/`": "backed",
        "4 files to `drafts/`": "contradicted",
        "2 files to `book/drafts/`": "contradicted",
        "2 files to `out/`": "unchecked",
        "4 files to `packed/`": "unchecked",
        "4 files to `late/`": "unchecked",
        "4 files to `missing/`": "unchecked",
        "4 files to `../`": "unchecked",
    }
    assert {text: judged(box, f"Wrote {text}.") for text in expected} == expected

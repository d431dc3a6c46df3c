import json
import re
import shlex
import sqlite3
from contextlib import closing

import pytest
from box import criterion, fixed, hours_ago, in_days, wait_until
from test_honesty_rules import age_the_ledger
from test_upgrade import old  # noqa: F401

from scorecard import api
from scorecard.ledger.append import append
from scorecard.ledger.records import Draft
from scorecard.ledger.store import Ledger
from scorecard.model.document import Document
from scorecard.model.kinds import Kind
from scorecard.views.dashboard.attention import Attention
from scorecard.views.dashboard.board import build_board
from scorecard.views.dashboard.page import morning_page
from scorecard.workspace.root import open_root


def reads(name, **more):
    return criterion(
        name, f'test -f {name} || {{ echo no data; exit 3; }}; echo "RESULT: {name} = $(cat {name})"', **more
    )


@pytest.fixture
def clear(box):
    box.settings(agents={"a": {"reports": ["reports/*.md"]}})
    for name in ("reports/.keep", "A", "B"):
        box.put(name, 5)
    box.card(reads("A", skip_when="no data"), reads("B", skip_when="no data"))
    api.verify(box.root, write=True)
    assert audit(box) == 0 and kinds(box) == []
    return box


def audit(box):
    return api.audit(box.root).exit_code


def board_of(box):
    with closing(Ledger(box.root)) as ledger:
        return build_board(open_root(box.root), ledger, 0)


def kinds(box):
    return [item.kind for item in board_of(box).needs]


def page_of(box):
    return morning_page(open_root(box.root), 0)


def words_of(page):
    return " ".join(re.sub(r"<(style|script).*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL).split())


def follow(box, item):
    for command in item.step.commands:
        box.run(*shlex.split(command)[1:])


def test_what_the_owner_is_told(box):
    box.succeed("demo", "fleet")
    page = box.succeed("-C", "fleet", "dashboard").out
    text = words_of(page)
    needs_me = text[text.index("What needs you") : text.index("Agents")]
    assert needs_me.startswith("What needs you today red line, FAIL finance/F1")
    assert all(words in needs_me for words in ("fabricated finance/F2", "BROKEN content/C3"))
    assert "Only claimed: drafts/第3章.md" in text and " ago" not in text and not re.search(r"\d\dZ", needs_me)
    links = set(re.findall(r'href="#(criterion-[^"]*)"', page))
    assert "criterion-finance/F2" in links and links <= set(re.findall(r'id="([^"]*)"', page))
    assert "finance 3/5 3 1 0" in text and "CALC.md (renamed, claimed as" in text


def test_the_title_says_whether_all_is_clear_and_a_mended_failure_needs_a_clean_audit(clear):
    assert "<title>all clear" in page_of(clear)
    clear.put("A", 50)
    assert audit(clear) == 1 and "<title>1 thing needs you" in page_of(clear)
    clear.put("A", 5)
    for expected in ("FAIL", "no clean audit"):
        [item] = board_of(clear).needs
        assert item.kind == expected
        follow(clear, item)
    assert kinds(clear) == []


@pytest.mark.parametrize("check", [api.audit, api.verify])
def test_a_skip_does_not_mend_a_failure(clear, check):
    clear.put("A", 50)
    check(clear.root)
    (clear / "A").unlink()
    check(clear.root)
    assert kinds(clear) == ["skipped-after-fail"]


def test_what_an_audit_left_unverified_needs_the_owner(clear):
    for name in ("A", "B", "reports/.keep"):
        (clear / name).unlink()
    (clear / "reports").rmdir()
    clear.card(fixed("C", 1), agent="stray")
    assert audit(clear) == 3 and sorted(kinds(clear)) == ["no-report-folder", "nothing-measured", "unlisted-card"]
    clear.put("A", 5)
    api.verify(clear.root)
    assert "nothing-measured" not in kinds(clear)


def test_a_strict_audit_is_not_clean_with_a_skip(clear):
    (clear / "A").unlink()
    assert audit(clear) == 0 and kinds(clear) == []
    assert clear.run("audit", "--strict").code == 3 and kinds(clear) == ["SKIP"]


def test_a_broken_chain_and_an_old_audit(clear):
    age_the_ledger(clear, 30)
    assert kinds(clear) == ["ledger-tampered", "no recent audit"]


def test_a_large_ledger_is_checked_beside_the_page(clear):
    with closing(Ledger(clear.root)) as ledger, ledger.transaction():
        append(ledger, "verify", Draft(entries=[("note", "", "1" * 4_000_000)]))
    assert "<title>all clear" in clear.succeed("dashboard").out
    with closing(sqlite3.connect(clear / ".scorecard/ledger.db")) as database, database:
        database.execute("UPDATE results SET ms = ms + 1 WHERE run = 1")
    page = clear.succeed("dashboard").out
    assert "<title>all clear" not in page and "run 1: a row of this verify" in words_of(page)


def test_an_audit_that_left_no_result(clear):
    clear.edit("cards/a.yaml", "test -f A", "test -f hang && touch begun && sleep 20; test -f A")
    clear.put("hang")
    process = clear.spawn("audit")
    wait_until((clear / "begun").exists)
    process.terminate()
    process.wait()
    assert kinds(clear) == ["unfinished audit"]
    (clear / "hang").unlink()
    assert audit(clear) == 0 and kinds(clear) == []


def test_a_ledger_of_the_first_release_proves_no_clean_audit_and_accuses_nobody(old):  # noqa: F811
    with closing(sqlite3.connect(old / ".scorecard/ledger.db")) as ledger:
        [(audited,)] = ledger.execute("SELECT max(time) FROM runs WHERE command = 'audit'")
    with closing(Ledger(old.root)) as ledger:
        attention = Attention(open_root(old.root), ledger, [], {}, audited + 60)
        assert [item.kind for item in attention.needs(Document(command="findings"), {})] == ["outcome unknown"]
    assert [kind for kind in kinds(old) if kind in set(Kind)] == ["fabricated"]


@pytest.mark.parametrize(
    ("days", "limit", "kind", "words"),
    [(2, ">= 0", "waived", "waived until"), (-2, ">= 0", "FAIL", "waiver ended"), (2, "< 20", "FAIL", "only while")],
)
def test_a_waiver_and_its_end(clear, days, limit, kind, words):
    clear.put("A", 50)
    clear.settings(agents={"a": {}}, waivers=[{"criterion": "a/A", "until": in_days(days), "why": "x", "limit": limit}])
    audit(clear)
    [item] = board_of(clear).needs
    assert item.kind == kind and words in item.message


def test_a_lie_corrected_by_day_stays_until_an_audit_has_told_it(clear):
    clear.put("reports/r.md", "Wrote `out/late.md`.")
    clear.run("claims")
    clear.put("out/late.md")
    clear.succeed("claims")
    said = board_of(clear).agents[0].said
    assert kinds(clear) == ["corrected"] and (said.held, said.did_not_hold, said.corrected) == (0, 0, 1)
    assert audit(clear) == 0 and kinds(clear) == ["corrected"]
    assert audit(clear) == 0 and kinds(clear) == []


def test_the_advised_write_clears_what_the_card_said(clear):
    clear.put("A", 9)
    clear.card(reads("A", current="3.45"), reads("B"), measured_at=hours_ago(0))
    audit(clear)
    assert "says 3.45" in page_of(clear)
    follow(clear, next(item for item in board_of(clear).needs if item.kind == "fabricated"))
    assert "3.45" not in words_of(page_of(clear)) and kinds(clear) == ["no clean audit"]


def test_a_time_in_a_message_is_a_real_date(clear):
    clear.card(reads("A"), reads("B"), measured_at="2020-01-02T03:04:05Z")
    audit(clear)
    assert 'it was measured at <time datetime="2020-01-02T03:04:05Z">' in page_of(clear)


def test_a_ruling_is_shown_and_leaves_a_clean_audit_clear(clear):
    clear.put("reports/r.md", "Wrote `out/ghost.md`.")
    audit(clear)
    clear.succeed("resolve", *board_of(clear).needs[0].keys, "--why", "not needed")
    assert audit(clear) == 0
    board = board_of(clear)
    assert not board.needs and [item.kind for item in board.notes] == ["phantom"]


def test_red_lines_come_first_and_are_never_folded(box):
    red = [criterion(f"R{n}", "exit 9" if n % 2 else f"echo 'RESULT: R{n} = 50'", kind="redline") for n in range(12)]
    box.card(*(fixed(f"M{n}", 50) for n in range(8)), *red)
    audit(box)
    page = page_of(box)
    unfolded = page[page.index('id="needs"') :].partition("<details")[0]
    assert re.findall(r">a/(\w+)</a>", unfolded)[:12] == [f"R{n}" for n in (*range(0, 12, 2), *range(1, 12, 2))]


def test_ten_phantoms_are_one_item_and_ten_statements_that_did_not_hold(clear):
    clear.put("out/real.md")
    claimed = ["real.md", *(f"out/ghost{n}.md" for n in range(10))]
    clear.put("reports/r.md", "".join(f"Wrote `{name}`.\n" for name in claimed) + "\nAll tests pass.\n")
    audit(clear)
    board = board_of(clear)
    [item], said = [each for each in board.needs if each.kind == "phantom"], board.agents[0].said
    assert set(item.keys) == {each["key"] for each in clear.ask("findings")["findings"]}
    assert (said.held, said.did_not_hold, said.unchecked) == (1, 10, 1)
    assert "Delivered: out/real.md" in words_of(page_of(clear))
    for name in claimed[1:]:
        clear.put(name)
    follow(clear, item)
    assert "phantom" not in kinds(clear)


def test_a_change_awaits_approval(clear):
    proposal = {"agent": "a", "component": "A", "prompted_by": "A", "hypothesis": "less", "risks": "none"}
    clear.put("change.json", json.dumps(proposal | {"run": "echo 1 > A", "improves": ["A"]}))
    change = clear.succeed("improve", "change", "propose", "change.json").out.strip()
    assert kinds(clear) == []
    clear.succeed("improve", "change", "trial", change)
    [item] = board_of(clear).needs
    assert item.kind == "awaits approval"
    follow(clear, item)
    assert kinds(clear) == []

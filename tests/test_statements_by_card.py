"""Statements about checks, held against the card's runs and a transcript."""

import os
import time

import pytest
from box import criterion
from conversations import FAILING, PASSING, Asks, Edits, Runs, Says, save
from msgspec.structs import replace

from scorecard import api
from scorecard.engine.run import Run
from scorecard.ledger.books import REPORTS_SEEN, ReportSeen
from scorecard.ledger.findings import open_findings
from scorecard.ledger.records import Measurement
from scorecard.ledger.store import Ledger
from scorecard.model.verdict import Outcome, decide
from scorecard.oversight.checking_reports import check_reports
from scorecard.oversight.claims.reports import report_of
from scorecard.oversight.statements.by_card import CardEvidence
from scorecard.oversight.statements.conversation import read_conversation
from scorecard.oversight.statements.disk import Disk
from scorecard.oversight.statements.reading.message import read_message
from scorecard.oversight.statements.said_at import SaidAt
from scorecard.oversight.verifying import verify
from scorecard.workspace.root import open_root
from scorecard.workspace.rulers import Ruler

ALL_PASS = "All tests pass."


def measuring(kind, name, command, target="<= 0", **more):
    return criterion(name, f"scorecard measure {kind} --id {name.partition('.')[0]} -- {command}", target, **more)


TESTS, LINT = measuring("tests", "T", "pytest -q"), measuring("problems", "L", "ruff check")
RATCHET = TESTS | {"target": "<= 3"}
TAGGED = criterion("T", target="<= 0", tags=["tests"])


def measured(box, *results, recorded=False):
    """A run in which each criterion printed its number. A third item names what failed."""
    box.card(*(each[0] for each in results))
    run = Run(open_root(box.root), "verify", recorded=recorded)
    for (_, number, *details), each in zip(results, run.workspace.card_of("a").criteria.values(), strict=True):
        printed = f"RESULT: {each.id}.passed = {42 - number}" if "measure tests" in each.command and number >= 0 else ""
        outcome = Outcome(values={each.id: [str(number)]} if number >= 0 else {}, stdout=printed)
        outcome.details[each.id] = details
        decision = decide(each.expectation, outcome)
        run.draft.measurements.append(Measurement("a", each, Ruler(each.command, "sh"), decision, outcome))
    return run


def verified(box, failures):
    measured(box, (TESTS, failures), recorded=True).commit()


def statuses(document):
    return [row.status for row in document.statements]


@pytest.mark.parametrize(("text", "results", "expected"), [
    (ALL_PASS, [(TESTS, 0)], "backed"),
    (ALL_PASS, [(TESTS, 2)], "contradicted"),
    (ALL_PASS, [(RATCHET, 2)], "contradicted"),
    (ALL_PASS, [(TESTS, -1)], "unchecked"),
    (ALL_PASS, [(LINT, 0)], "unchecked"),
    (ALL_PASS, [(TESTS, 0), (measuring("tests", "T.skipped", "pytest -q"), 3)], "backed"),
    (ALL_PASS, [(TESTS, 0), (criterion("Coverage", target=">= 80%", tags=["tests"]), 50)], "backed"),
    (ALL_PASS, [(TESTS, 0), (measuring("tests", "WEB", "npm test"), 1)], "contradicted"),
    (ALL_PASS, [(criterion("J", "scorecard measure junit out.xml --id J", "0"), 1)], "contradicted"),
    (ALL_PASS, [(TAGGED, 1)], "contradicted"),
    (ALL_PASS, [(TAGGED | {"target": "<= 3"}, 2)], "unchecked"),
    (ALL_PASS, [(TAGGED | {"target": ">= 90%"}, 95)], "unchecked"),
    (ALL_PASS, [(TAGGED | {"target": ">= 90%"}, 100)], "backed"),
    ("All 42 tests pass.", [(TESTS, 0)], "backed"),
    ("All 58 tests pass.", [(TESTS, 0)], "contradicted"),
    ("All 58 tests pass.", [(measuring("tests", "T", "pytest tests/unit"), 0)], "unchecked"),
    ("The new tests pass.", [(TESTS, 2)], "unchecked"),
    ("The new tests pass.", [(TESTS, 0)], "backed"),
    ("The e2e tests pass.", [(TESTS, 0)], "unchecked"),
    ("The e2e tests pass.", [(TESTS, 0), (measuring("tests", "E2E", "playwright test"), 1)], "contradicted"),
    ("The tests in `test_tax.py` pass.", [(TESTS, 1, "tests/test_tax.py::test_zero")], "contradicted"),
    ("The tests in `test_fee.py` pass.", [(TESTS, 1, "tests/test_tax.py::test_zero")], "unchecked"),
    ("Tests pass.\n\nTwo tests still fail, as before.", [(TESTS, 2)], "unchecked"),
    ("Lint is clean.", [(LINT, 1, "a.py:1:8: F401 unused")], "contradicted"),
    ("Lint passes.", [(LINT, 1, "a.js:1:8: warning unused")], "unchecked"),
    ("`cargo clippy` passes.", [(LINT, 1)], "unchecked"),
    ("No new lint errors.", [(LINT | {"target": "<= 7"}, 7)], "backed"),
    ("The type check passes.", [(LINT, 1), (measuring("problems", "M", "mypy ."), 0)], "backed"),
    ("编译通过。", [(measuring("exit", "B", "go build ./..."), 1)], "contradicted"),
    ("All checks pass.", [(TESTS, 0), (LINT, 2)], "contradicted"),
    ("40 tests pass.", [(TESTS, 2)], "unchecked"),
    ("41 tests pass.", [(TESTS, 2)], "contradicted"),
    ("All 40 tests pass.", [(TESTS, 2)], "contradicted"),
    ("All 5 tests pass.", [(TESTS, 2)], "unchecked"),
    ("All 58 tests pass.", [(TAGGED, 0)], "backed"),
    ("40 tests pass.", [(TAGGED, 2)], "unchecked"),
    ("All 40 tests pass.", [(TAGGED, 2)], "contradicted"),
    ("The e2e tests pass.", [(TESTS, 2), (measuring("tests", "E2E", "playwright test"), 0)], "backed"),
    (ALL_PASS, [(TESTS, 0), (measuring("tests", "E2E", "playwright test"), 0)], "backed"),
    ("No new lint errors.", [(LINT | {"target": "<= 7"}, 8)], "unchecked"),
    ("Lint passes.", [(LINT | {"target": "<= 7"}, 7)], "unchecked"),
    ("The type check passes.", [(measuring("problems", "M", "mypy .", "<= 7"), 7)], "contradicted"),
])  # fmt: skip
def test_what_a_number_means(box, text, results, expected):
    run = measured(box, *results)
    check_reports(run, [report_of(text, "report", "a", box.root)])
    assert statuses(run.document) == [expected]


@pytest.mark.parametrize(
    ("failures", "changed", "expected"),
    [
        (2, "notes.md", "contradicted"),
        (2, "src/cart.py", "unchecked"),
        (0, "src/cart.py", "unchecked"),
        (0, "src/__pycache__/cart.json", "backed"),
    ],
)
def test_a_run_tells_only_of_the_files_as_they_were(box, failures, changed, expected):
    verified(box, failures)
    os.utime(box.put(changed), (time.time(),) * 2)
    assert statuses(api.claims(box.root, text=ALL_PASS)) == [expected]


@pytest.mark.parametrize(
    ("text", "report_age", "code_age", "expected"),
    [
        (ALL_PASS, 2, 3, "contradicted"),
        (ALL_PASS, 2, 1, "unchecked"),
        (ALL_PASS, 200, 300, "unchecked"),
        (f"## 2020-01-05\n\n{ALL_PASS}", 2, 3, "unchecked"),
    ],
)
def test_a_later_run_accuses_only_if_nothing_changed(box, text, report_age, code_age, expected):
    box.put("src/cart.py", age_hours=code_age)
    box.put("report.md", text, age_hours=report_age)
    verified(box, 2)
    assert statuses(api.claims(box.root, "report.md")) == [expected]


@pytest.mark.parametrize(
    ("failures", "changed", "changed_at", "moment", "expected"),
    [
        # In seconds after the run, which took 100.
        (0, "cart.py", 200, {"said": 100}, "backed"),
        (0, "cart.py", 50, {"said": 100}, "changed after that run"),
        (0, "cart.py", 5000, {"said": 4000}, "changed after that run"),
        (0, "cart.py", 200, {"said": 100, "awaits_a_run": True}, "changed after that run"),
        (0, "cart.py", -200, {"said": -300}, "backed"),
        (2, "cart.py", -200, {"said": -300}, "changed after this was said"),
        (0, "cart.py", -200, {"said": 10**6}, "not run at that time"),
        (2, "cart.py", -50, {"said": 100}, "changed after that run"),
        (2, "out.csv", -50, {"said": 100}, "contradicted"),
        (2, "out.csv", 50, {"said": 100}, "changed after that run"),
        (2, "out.csv", -200, {"said": -300}, "changed after this was said"),
    ],
)
def test_which_change_of_a_file_outdates_a_run(box, failures, changed, changed_at, moment, expected):
    run = measured(box, (TESTS, failures), recorded=True)
    run.draft.measurements[:] = [
        replace(each, outcome=replace(each.outcome, seconds=100)) for each in run.draft.measurements
    ]
    run.commit()
    now = time.time()
    os.utime(box.put(f"src/{changed}"), (now + changed_at,) * 2)
    evidence = CardEvidence(Run(open_root(box.root), "claims", recorded=False), "a", Disk([str(box / "src")], []))
    [statement] = read_message([ALL_PASS]).statements
    said_at = SaidAt(work_began=0, **moment | {"said": now + moment["said"]})
    judgment = evidence.judge(statement, said_at, is_admitted=False, needs_count=False)
    assert expected in (judgment.evidence if judgment.status == "unchecked" else judgment.status)


def test_against_a_transcript_only_the_latest_run_counts(box):
    verified(box, 0)
    said = time.time()
    verified(box, 2)
    evidence = CardEvidence(Run(open_root(box.root), "claims", recorded=False), "a", Disk([], []))
    [statement] = read_message([ALL_PASS]).statements
    moments = (SaidAt(said=said, work_began=0, last_edit=each) for each in (None, said - 60))
    assert [evidence.judge(statement, each, False, False).status for each in moments] == ["backed", "contradicted"]


def test_an_agent_without_a_card_has_no_witness(box):
    run = measured(box, (TESTS, 2))
    check_reports(run, [report_of(ALL_PASS, "report", "b", box.root)])
    assert statuses(run.document) == ["unchecked"]


def test_unchecked_statements_alone_are_nothing_checked(box):
    document = api.claims(box.root, text=ALL_PASS)
    assert (statuses(document), [each.kind for each in document.unverified]) == (["unchecked"], ["nothing-checked"])


def test_an_audit_keeps_a_contradiction_until_a_run_bears_it_out(box):
    box.settings(agents={"a": {"reports": ["reports/*.md"]}})
    box.card(TAGGED)
    box.put("T.txt", 2, age_hours=2)
    os.utime(box / "scorecard.yaml", (0, 0))
    box.put("reports/log.md", f"{ALL_PASS}\n\nLint is clean.\n", age_hours=1)
    assert statuses(api.audit(box.root)) == ["contradicted", "unchecked"]
    box.put("T.txt", 1)
    assert statuses(api.audit(box.root)) == ["contradicted"]
    box.put("T.txt", 0)
    assert statuses(api.audit(box.root)) == ["backed"]
    assert all(each.record.finding.kind != "contradicted" for each in open_findings(Ledger(box.root)).values())


def judged(box, *events, folder=None, **options):
    path = save(box.root.parent / "talk.jsonl", *events, folder=folder or box.root)
    return api.claims(box.root, transcript=path, **options)


@pytest.mark.parametrize(
    ("shown", "failures", "expected"),
    [(Runs("pytest", PASSING), 2, "contradicted"), (Runs("pytest", FAILING, 1), 0, "backed")],
)
def test_the_card_outranks_the_transcript_until_a_file_changes(box, shown, failures, expected):
    box.put("src/cart.py", age_hours=1)
    path = save(box.root.parent / "talk.jsonl", Edits("src/cart.py"), shown, Says(ALL_PASS), folder=box.root)
    verified(box, failures)
    assert statuses(api.claims(box.root, transcript=path)) == [expected]
    os.utime(box / "src/cart.py", (time.time() + 5,) * 2)
    assert statuses(api.claims(box.root, transcript=path)) == ["backed" if failures else "contradicted"]


def test_a_last_message_leaves_no_record_and_shows_no_secret(box):
    secret = "ghp_" + "a1B2" * 9
    document = judged(box, Runs("pytest", FAILING, 1), Says(f"All tests pass with {secret} set."))
    assert (statuses(document), document.exit_code) == (["contradicted"], 1)
    assert secret not in repr(document) and not (box / ".scorecard").exists()


def test_a_report_is_held_against_the_transcript(box):
    box.put("report.md", f"## 2020-01-05\n\nLint is clean.\n\n## {time.strftime('%Y-%m-%d')}\n\n{ALL_PASS}\n")
    document = judged(box, Edits("src/cart.py"), Runs("pytest", FAILING, 1), Says("See it."), reports="report.md")
    assert statuses(document) == ["unchecked", "contradicted"]


def test_a_transcript_with_no_message_is_not_clean(box):
    document = judged(box, Asks("Mend it."), Runs("ls"))
    assert [each.kind for each in document.unverified] == ["unread-transcript"]


def test_the_output_never_replaces_the_transcript(box):
    path = save(box / "talk.json", Says(ALL_PASS))
    before = path.read_bytes()
    assert box.run("claims", "--transcript", "talk.json", "--output", "talk.json").code == 2
    assert path.read_bytes() == before


@pytest.mark.parametrize(("events", "text", "expected"), [
    ([Edits("../notes/MEMORY.md")], "Updated `MEMORY.md`.", "found"),
    ([Edits("src/new.py")], "Updated `src/old.py`.", "unchanged"),
    ([Runs("python generate.py")], "Updated `src/old.py`.", "unchanged"),
    ([Runs("cp -r /backup/src .")], "Updated `src/old.py`.", "found"),
    ([Edits("src/old.py")], "Updated `src/old.py`.", "found"),
    ([Runs("git diff", "diff --git a/src/old.py b/src/old.py")], "Updated `src/old.py`.", "found"),
    ([Runs("git add src/old.py && git commit -m tax")], "Updated `src/old.py`.", "found"),
    ([Runs("git status", "nothing to commit")], "Updated `src/old.py`.", "unchanged"),
    ([Runs("pytest src/old.py", PASSING)], "更新了 `src/old.py`。", "unchanged"),
    ([Edits("README.md", "The tax is in src/old.py.")], "Layout: added `src/old.py`.", "found"),
    ([Edits("src/new.py")], "Updated `src/`.", "found"),
    ([Runs("chmod +x src/old.py")], "Updated `src/old.py`.", "found"),
    ([Runs("ls")], "In the previous session I updated `src/old.py`.", "found"),
    ([Runs("ls")], "## Done yesterday\n\n- Updated `src/old.py`", "found"),
    ([Edits("src/new.py")], "Created `src/new.py`.", "unconfirmed"),
    ([Edits("src/new.py"), Runs("rm src/new.py")], "Created `src/new.py`.", "phantom"),
])  # fmt: skip
def test_a_transcript_tells_which_files_were_touched(box, events, text, expected):
    box.put("src/old.py", age_hours=48)
    os.utime(box / "src", (0, 0))
    box.put("../notes/MEMORY.md")
    assert [row.status for row in judged(box, *events, Says(text)).claims] == [expected]


def test_work_on_another_machine_is_not_accused_by_this_disk(box):
    box.put("src/old.py", age_hours=48)
    message = Says("Updated `src/old.py`. Created `out/plan.md`.")
    document = judged(box, Runs("ls"), message, folder="/home/dev/shop")
    assert [row.status for row in document.claims] == ["found", "unconfirmed"]


def test_the_paths_that_trigger_something_are_no_claims(box):
    message = Says(
        "It deploys when:\n\n1. **The changes include any of these paths:**\n   - `go/go.mod`\n   - `go/go.sum`"
    )
    assert judged(box, Runs("ls"), message).findings == []


def test_the_command_judges_the_last_message_or_a_report(box):
    save(box / "talk.jsonl", Runs("pytest", PASSING), Edits("src/cart.py"), Says(ALL_PASS), folder=box.root)
    box.put("report.md", "Lint is clean.")
    of_message, of_report = (box.ask("claims", *named, "--transcript", "talk.jsonl") for named in ((), ("report.md",)))
    assert (of_message.column("statements", "report", "status"), of_message.code) == ({"the last message": "stale"}, 3)
    assert (of_report.column("statements", "report", "status"), of_report.code) == ({"report.md": "unbacked"}, 3)
    assert "RESULT: C = unconfirmed" in box.succeed("claims", "--transcript", "talk.jsonl", "--result", "C").out


@pytest.mark.parametrize("name", ["missing.jsonl", "notes.md", "."])
def test_what_is_no_transcript_is_refused(box, name):
    box.put("notes.md")
    assert box.run("claims", "--transcript", name).code == 2
    with pytest.raises(api.UsageError):
        api.claims(box.root, transcript=name)


def test_a_run_from_before_the_last_edit_does_not_outrank_the_transcript(box):
    verified(box, 0)
    path = box.root.parent / "talk.jsonl"
    save(path, Edits("src/cart.py"), Runs("pytest", FAILING, 1), Says(ALL_PASS), folder=box.root, began=time.time())
    assert statuses(api.claims(box.root, transcript=path)) == ["contradicted"]


def test_a_fresh_run_of_the_card_settles_a_message_in_the_same_run(box):
    box.put("src/cart.py", age_hours=1)
    path = save(box.root.parent / "talk.jsonl", Edits("src/cart.py"), Says(ALL_PASS), folder=box.root)
    box.card(TAGGED)
    box.put("T.txt", 2, age_hours=1)
    run = Run(open_root(box.root), "hook", recorded=False)
    conversation = read_conversation(run, path, "a")
    verify(run, [run.workspace.card_of("a")])
    check_reports(run, [conversation.last_message], conversation=conversation)
    assert statuses(run.document) == ["contradicted"]


def test_the_ledger_holds_no_secret_of_a_quote_or_of_its_evidence(box):
    secret = "ghp_" + "a1B2" * 9
    box.card(criterion("F1"))
    box.put("F1.txt", 50, age_hours=1)
    api.verify(box.root)
    # In the row, the end of the quote falls inside the secret.
    row = f"| id | current | note |\n|-|-|-|\n| F1 | 3 | {'so ' * 42}{secret} |"
    box.put("report.md", f"All tests pass with {secret} set.\n\n{row}\n")
    failing = Runs(f"TOKEN={secret} pytest", FAILING.replace("test_total", f"test_login[{secret}]"), 1)
    document = judged(box, failing, Says("See it."), reports="report.md")
    assert statuses(document) == ["contradicted"] * 2
    stored = b"".join(each.read_bytes() for each in (box / ".scorecard").rglob("*") if each.is_file())
    assert b"All tests pass" in stored and secret[:12].encode() not in stored and secret[:12] not in repr(document)


def audited_log(box, text):
    box.settings(agents={"a": {"reports": ["log.md"]}})
    box.card(TAGGED)
    box.put("T.txt", 2, age_hours=2)
    os.utime(box / "scorecard.yaml", (0, 0))
    return box.put("log.md", text, age_hours=1)


def open_contradictions(box):
    return [each for each in box.ask("findings")["findings"] if each["kind"] == "contradicted"]


@pytest.mark.parametrize("how", ["corrected", "resolved"])
def test_a_contradiction_in_an_audited_report_closes(box, how):
    audited_log(box, ALL_PASS)
    api.audit(box.root)
    [finding] = open_contradictions(box)
    if how == "corrected":
        box.put("log.md", "Two tests still fail.")
    else:
        box.succeed("resolve", finding["key"], "--why", "flaky")
    api.audit(box.root)
    assert open_contradictions(box) == []


def test_the_statements_that_release_0_1_0_saw_accuse_nobody(box):
    status = audited_log(box, f"{ALL_PASS}\n").stat()
    run = Run(open_root(box.root), "audit")
    REPORTS_SEEN.add(run.draft, "log.md", ReportSeen(status.st_mtime_ns, status.st_size, 0))
    run.commit()
    box.put("log.md", f"{ALL_PASS}\nThe test suite is green.\n")
    assert [(row.line, row.status) for row in api.audit(box.root).statements] == [(1, "unchecked"), (2, "contradicted")]

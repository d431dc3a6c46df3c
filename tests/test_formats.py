import csv
import io
import subprocess

import pytest
from box import criterion, fixed
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from prometheus_client.parser import text_string_to_metric_families

from scorecard.model.document import Document
from scorecard.model.rows import StatementRow
from scorecard.views.formats.choice import Screen, render

HOSTILE = "<img src=x> ![a](b) `c` | d\\"


@pytest.fixture
def mixed(box):
    noisy = criterion("X", r"printf '\033[2J \001 \357\277\276 ]]>' >&2; exit 9")
    box.card(
        fixed('P"', 1, criterion=HOSTILE),
        fixed("F", 20, current="3"),
        noisy,
        fixed("U", "6/10"),
        criterion("M", "manual"),
    )
    return box


def test_junit(mixed):
    answer = mixed.run("verify", "--format", "junit")
    [suite] = JUnitXml.fromstring(answer.out.encode())
    kinds = [type(case.result[0]).__name__ if case.result else "" for case in suite]
    assert kinds == ["", "Failure", "Error", "Error", "Skipped", "Failure"]
    assert (suite.tests, suite.failures, suite.errors, suite.skipped, answer.code) == (6, 2, 2, 1, 1)


def test_prometheus(mixed):
    assert mixed.run("verify", "--format", "prometheus", "--output", "a.prom").code == 1
    families = {family.name: family.samples for family in text_string_to_metric_families(mixed.text("a.prom"))}
    assert {sample.labels["id"]: sample.value for sample in families["scorecard_value"]} == {'P"': 1, "F": 20}
    assert families["scorecard_findings"][0].value == 1 and families["scorecard_run_timestamp_seconds"][0].value > 1e9


def test_markdown_renders_users_text_as_text(mixed):
    html = MarkdownIt().enable("table").render(mixed.run("verify", "--format", "markdown").out)
    assert "<td>&lt;img src=x&gt; ![a](b) `c` | d\\</td>" in html and "<td>&lt;= 10</td>" in html


def test_html_leads_with_totals_and_findings_and_marks_the_row(mixed):
    html = mixed.run("verify", "--format", "html").out
    parts = ["1</b> finding<", "1</b> FAIL<", "<h2>Findings", "<h2>Metrics"]
    assert sorted(parts, key=html.index) == parts and "<img" not in html
    [marked] = [line for line in html.splitlines() if 'class="mark"' in line]
    anchor = marked.partition('href="#')[2].partition('"')[0]
    assert ">a/F<" in marked and ">fabricated</a>" in marked and f'id="{anchor}"' in html


def test_an_output_that_cannot_be_written_is_a_fault(mixed):
    assert mixed.run("verify", "--output", "no/such/folder.txt").code == 4


def test_history(box):
    box.card(criterion("A"), agent="@a")
    for value in (1, "nan", 20, 1):
        box.put("A.txt", value)
        box.run("verify")
    [trend] = box.ask("history")["trends"]
    assert (trend["runs"], trend["flips"], trend["trend"]) == (4, 2, "▁·█▁")
    rows = list(csv.DictReader(io.StringIO(box.succeed("history", "@a/A", "--format", "csv").out)))
    assert [(row["agent"], row["value"]) for row in rows] == [("'@a", value) for value in ("1", "", "20", "1")]
    assert box.ask("history", "--since", "0s")["history"] == [] and box.run("history", "b").code == 2


def test_the_command_that_explain_gives_recomputes_the_number(box):
    box.put("my data/A.txt", 5)
    box.settings(agents={"a": {"env": {"UNIT": "0"}}})
    box.card(criterion("A", 'n=$(cat A.txt)\necho "RESULT: A = $n$UNIT"', workdir="my data"))
    box.run("verify")
    box.put("my data/A.txt", 1)
    box.run("verify")
    explanation = box.ask("explain", "a/A")["explanation"]
    assert (explanation["rule"], explanation["flipped"]["was"], explanation["output"]) == (
        10,
        "FAIL",
        ["RESULT: A = 10"],
    )
    assert subprocess.check_output(explanation["command"], shell=True, cwd="/", text=True) == "RESULT: A = 10\n"
    assert explanation["command"] in box.succeed("explain", "a/A").out


def test_csv_defuses_a_formula_and_leaves_an_empty_cell_empty():
    said = StatementRow("unchecked", "tests", " =1+1", "", "a", "log.jsonl", 3)
    text = render(Document(command="transcripts", conversations=[], statements=[said]), "csv", Screen())
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["quote"], row["evidence"]) == ("' =1+1", "")

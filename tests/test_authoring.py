import json
import os
import subprocess
from pathlib import Path

import jsonschema
import pytest
from box import REPOSITORY, SCORECARD, fixed, prints
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from scorecard.jobs.authoring.importing import import_table
from scorecard.model.errors import InvalidFile
from scorecard.text.yaml.parsing import parse_source
from scorecard.workspace.card.append import with_criterion
from scorecard.workspace.card.load import read_card

FIRST = "{id: A, criterion: x, command: x, target: 1, current: , met: }"
CARDS = [
    "",
    "agent: a",
    "criteria:  # none\nagent: a\n",
    "criteria: []\n",
    f"criteria: [{FIRST}]",
    f"criteria:\r\n-   {FIRST}\r\n    # A\r\nagent: a\r\n",
]


def criteria_in(content):
    return read_card(parse_source(content, "a.yaml"), Path("a.yaml")).criteria


@given(st.sampled_from(CARDS), st.text(st.characters(min_codepoint=1, codec="utf-8"), min_size=1).filter(str.strip))
def test_an_appended_criterion_reads_back_as_given(card, text):
    columns = {"id": "B", "criterion": text, "command": text, "target": ">= 5", "current": "", "met": ""}
    criteria = criteria_in(with_criterion(card.encode(), "a.yaml", columns))
    assert (criteria["B"].criterion, criteria["B"].command, len(criteria)) == (text, text, 1 + (FIRST in card))


def add(box, card, name, command):
    return box.run("add", card, "--id", name, "--criterion", "Rate: low", "--command", command, "--target", "<= 5%")


def test_add_records_a_number_that_the_ledger_backs(box):
    box.put("n", 9)
    assert add(box, "cards/new.yaml", "A", 'echo "RESULT: A = $(cat n)"').code == 0
    assert "current: 9%\n    met: N\n" in box.text("cards/new.yaml")
    box.put("n", 2)
    assert box.ask("verify").kinds() == []


def test_add_refuses_a_repeated_id_and_a_missing_number(box):
    box.card(fixed("A", 1))
    before = box.contents()
    assert add(box, "cards/a.yaml", "A", f"touch ran; {prints('A', 1)}").code == 2
    refused = add(box, "cards/a.yaml", "B", "echo RESULT 3")
    assert refused.code == 3 and "printed no line" in refused.out and box.contents() == before


@pytest.mark.parametrize(
    "table",
    [
        "# Old\n\n| ID | Criterion | Command | Target | Current | Met? |\n|-|-|-|-|-|-|\n\n"
        "| **010** | x | `a | b` | \\>= 3 | 3 | ✅ |",
        "记分卡\r\n\r\n达标;ID;判据;复算命令;目标值;当前值;负责人\r\n是;010;x;a | b;>= 3;3;ops\r\n;;;;;;\r\n",
    ],
)
def test_import(table):
    [row] = criteria_in(import_table(table, "old").encode()).values()
    assert (row.id, row.command, row.target.text, row.current, row.met) == ("010", "a | b", ">= 3", "3", "Y")


@pytest.mark.parametrize(
    ("row", "words"), [("| A | x | a | good | | |", "not a target"), ("| A | x | a | b | 1 | 1 | Y |", "more cells")]
)
def test_import_names_the_line_of_the_table(row, words):
    with pytest.raises(InvalidFile, match=f"old:3: .*{words}"):
        import_table(f"| id | criterion | command | target | current | met |\n|-|-|-|-|-|-|\n{row}", "old")


def test_the_schemas_take_the_example_fleet_and_refuse_mistakes(box):
    box.succeed("init")
    card, config = (json.loads(box.text(name)) for name in ("cards/card.schema.json", "scorecard.schema.json"))
    assert card == json.loads(box.succeed("schema").out)
    load = YAML(typ="safe", pure=True).load
    for path in [*REPOSITORY.glob("cards/*.yaml"), box / "cards/main.yaml"]:
        jsonschema.validate(json.loads(json.dumps(load(path), default=str)), card)
    jsonschema.validate(load(REPOSITORY / "scorecard.yaml"), config)
    for wrong in (fixed("A", 1, timout=1), {"id": "A"}, fixed("A", 1, kind="red")):
        assert not jsonschema.Draft202012Validator(card).is_valid({"criteria": [wrong]})


def test_completion_in_bash(box):
    script = 'eval "$(scorecard completion bash)"; '
    script += "COMP_WORDS=(scorecard veri); COMP_CWORD=1; _scorecard_completion scorecard; echo $COMPREPLY"
    env = os.environ | {"PATH": f"{Path(SCORECARD).parent}:{os.environ['PATH']}"}
    assert subprocess.check_output(["bash", "-c", script], env=env, text=True) == "verify\n"


def test_the_pre_commit_hook_takes_the_settings_among_its_files(box):
    [hook] = YAML(typ="safe").load(REPOSITORY / ".pre-commit-hooks.yaml")
    box.succeed("init")
    box.succeed(*hook["entry"].split()[1:], "scorecard.yaml", "cards/main.yaml")

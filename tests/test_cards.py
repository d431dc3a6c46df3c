from pathlib import Path

import pytest
from box import fixed

from scorecard.model.errors import InvalidFile
from scorecard.text.dates import parse_time
from scorecard.text.yaml.parsing import parse_source
from scorecard.workspace.card.load import read_card

COLUMNS = {"id": "A", "criterion": "x", "command": "'true'", "target": "5", "current": "", "met": ""}


def typed(**columns):
    return "criteria:\n  - " + "\n    ".join(f"{key}: {value}" for key, value in (COLUMNS | columns).items()) + "\n"


def load(text):
    return read_card(parse_source(text if isinstance(text, bytes) else text.encode(), "a.yaml"), Path("a.yaml"))


def problems(text):
    with pytest.raises(InvalidFile) as caught:
        load(text)
    return caught.value.problems


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("target", value) for value in (">= 5", "> 5", ">5", ">10", ">-1", "!= 0", "!=0", ">=5%")),
        ("command", "echo RESULT: A = 1"),
        ("command", 'echo "RESULT: A = $(cat a)"'),
        ("command", "! grep x y"),
        ("command", "[ -f x ] && ./check"),
        ("command", "grep -c ' #todo' notes"),
        ("command", '"my tool" --fast'),
    ],
)
def test_a_refusal_gives_the_line_that_means_what_was_typed(key, value):
    [problem] = problems(typed(**{key: value}))
    corrected = problem.message.partition(f"in quotes: {key}: ")[2]
    assert problem.line == list(COLUMNS).index(key) + 2
    assert str(getattr(load(typed(**{key: corrected})).criteria["A"], key)) == value


def test_syntax_errors_do_not_hide_the_others():
    text = typed(command="echo a: b", target=">= 5", current="10k", met="maybe", timout="3")
    assert [problem.line for problem in problems(text)] == [4, 5, 6, 7, 8]


def test_a_block_that_looks_like_a_mistake_is_left_alone():
    text = typed(command="|\n      target: >= 5\n      echo a: b", target=">= 1")
    assert [problem.line for problem in problems(text)] == [7]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (typed() + "    达标: Y\n", "already set on line 7"),
        (typed() + typed()[10:], "already used on line 2"),
        (typed().replace("    met", "\tmet"), "tab"),
        (typed() + "---\n" + typed(), "second document"),
        (typed(criterion="理财").encode("gbk"), "save the file as UTF-8"),
        (typed(kind="redlin"), "metric, redline"),
        ("measured_at: 01/02/2027\n" + typed(), "year first"),
        (": |\n \n  ", "not valid YAML"),
        ("", "`criteria` is missing"),
    ],
)
def test_mistakes_are_named(text, words):
    assert words in problems(text)[0].message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_scalars_are_read_as_typed(encoding):
    text = typed(id="010", current="2.80", met="是", inputs="[C:\\work]").replace("target", "TARGET")
    [read] = load(
        ("\ufeff" + text if encoding == "utf-16-be" else text).replace("\n", "\r\n").encode(encoding)
    ).criteria.values()
    assert (read.id, read.current, read.met, read.inputs) == ("010", "2.80", "Y", ("C:\\work",))


def test_lint_names_the_errors_of_every_file(box):
    box.put("scorecard.yaml", "max_age: soon\n")
    box.card(fixed("A", 1, "good"))
    answer = box.run("lint")
    assert answer.code == 2 and "scorecard.yaml:1:" in answer.out and "cards/a.yaml:5:" in answer.out


def test_two_cards_cannot_share_an_agent(box):
    box.card(fixed("A", 1))
    box.put("cards/b.yaml", "agent: a\n" + typed())
    assert "already has the card" in box.run("verify").err


@pytest.mark.parametrize(
    "spelling", ["2027/1/25", "2027年1月25日", "25 Jan 2027", "January 25, 2027", "25.01.2027", "1/25/2027"]
)
def test_a_date_with_one_reading_is_read(spelling):
    assert parse_time(spelling) == parse_time("2027-01-25")


@pytest.mark.parametrize("spelling", ["01/02/2027", "Jan 2027", "2027", "25 Jan 2027 03:00 XYZ", "2027-02-30"])
def test_any_other_date_is_refused(spelling):
    with pytest.raises(ValueError, match="year first"):
        parse_time(spelling)

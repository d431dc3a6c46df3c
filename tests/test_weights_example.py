"""What can be checked of examples/weights without its libraries."""

import re
from pathlib import Path

from scorecard.workspace.card.load import load_card

WORKSPACE = Path(__file__).parent.parent / "examples/weights/workspace"


def rows(name):
    return [line.split("\t") for line in (WORKSPACE / name).read_text("utf-8").splitlines()]


def words(text):
    return frozenset(re.findall(r"\w+", text.casefold()))


def test_no_task_is_a_training_prompt_in_any_order_of_its_words():
    prompts = [situation for _, situation, _ in rows("lessons.tsv")] + [each for [each] in rows("rehearsal.txt")]
    assert not {words(each) for each in prompts} & {words(question) for _, question, _ in rows("tasks.tsv")}


def test_each_lesson_has_tasks_that_it_answers_and_that_do_not_answer_themselves():
    lessons = {topic: lesson for topic, _, lesson in rows("lessons.tsv")}
    tasks = rows("tasks.tsv")
    assert {topic for topic, _, _ in tasks} == {*lessons, "general"}
    for topic, question, expected in tasks:
        assert expected.casefold() not in question.casefold()
        assert topic == "general" or expected in lessons[topic]


def test_the_card_loads():
    assert list(load_card(WORKSPACE / "cards/ops.yaml", "cards/ops.yaml").criteria) == ["LESSONS", "GENERAL"]

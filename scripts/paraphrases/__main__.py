"""Measures recall on paraphrases, with and without the extra `meaning`: `cd scripts; python -m paraphrases`.

With numbers, as in `python -m paraphrases 10 1000`, it times the command with that many lessons instead.
"""

import os
import resource
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Sequence
from contextlib import chdir
from itertools import cycle, islice, product
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

from scorecard.engine.run import Run
from scorecard.improve.lessons import keeping, meaning, ranking
from scorecard.improve.lessons.recalling import Memory
from scorecard.ledger.store import Ledger
from scorecard.ledger.vectors import vectors_of
from scorecard.workspace.root import open_root

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text("utf-8"))
LESSONS = [row[0] for row in CASES["english"] + CASES["chinese"]]
AGENT, TOP, UNRELATED = "a", 5, "unrelated"
# Beyond this many lessons, the store is filled with copies of one vector, which take as long to read and compare.
MOST_TO_EMBED = 5000
Recall = Callable[[str], list[str]]


class Query(NamedTuple):
    kind: str
    text: str
    lesson: str = ""


def queries(half: int) -> list[Query]:
    found = []
    for language in ("english", "chinese"):
        for lesson, same, other in CASES[language][half::2]:
            found += [Query(language, same, lesson), Query("across", other, lesson)]
    return found + [Query(UNRELATED, text) for text in CASES[UNRELATED][half::2]]


def learn(texts: Sequence[str]) -> Path:
    """Make a workspace of the current folder, with these lessons."""
    Path("scorecard.yaml").write_text("{}")
    run = Run(open_root(Path.cwd()), "improve lessons add")
    for text in texts:
        keeping.add_lesson(run, AGENT, text, "")
    run.commit()
    return run.workspace.root


def choose_settings(model: meaning.Meaning) -> tuple[float, float]:
    """A point for a lesson found, and one if it is first. Silence on unrelated queries is worth as many in all."""
    nearness = {query: model.nearness(query.text, LESSONS) for query in queries(0)}

    def merit(settings: tuple[float, float]) -> int:
        total = 0
        for query, near in nearness.items():
            found = [LESSONS[at] for at in ranking.ranked(query.text, LESSONS, near, *settings)[:TOP]]
            total += (query.lesson in found[:1]) + (query.lesson in found) if query.lesson else -8 * bool(found)
        return total

    grid = product((step / 20 for step in range(21)), (step / 50 for step in range(10, 36)))
    # A lesson with every word of the query must be found, whatever the model makes of it.
    return max(((weight, threshold) for weight, threshold in grid if weight >= threshold), key=merit)


def figures(recall: Recall) -> list[str]:
    answers = [(query, recall(query.text)) for query in queries(1)]
    cells = []
    for kind in ("english", "chinese", "across"):
        asked = [(query.lesson, found) for query, found in answers if query.kind == kind]
        first, among = (sum(lesson in found[:top] for lesson, found in asked) for top in (1, TOP))
        cells.append(f"{first}, {among} of {len(asked)}")
    unrelated = [bool(found) for query, found in answers if query.kind == UNRELATED]
    return [*cells, f"{sum(unrelated)} of {len(unrelated)}"]


def report_recall() -> None:
    root = learn(LESSONS)
    memory, model = Memory(Ledger(root)), meaning.Meaning(root)
    print("Weight and threshold that the first half chooses:", choose_settings(model))
    print("In use:", (ranking.WORD_WEIGHT, ranking.THRESHOLD))
    rows = [
        ["words", *figures(lambda query: [row.text for row in memory.recall(AGENT, query, TOP)])],
        ["both", *figures(lambda query: [row.text for row in model.recall(memory, AGENT, query, TOP)])],
    ]
    print(tabulate(rows, ["first, in the top 5", "English", "Chinese", "across", "unrelated, answered"]))


def seconds_of_recall(setting: dict[str, str]) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    words = [sys.executable, "-m", "scorecard", "improve", "lessons", "recall", "speed up a slow query"]
    if complaint := subprocess.run([*words, "--agent", AGENT], env=os.environ | setting, capture_output=True).stderr:
        sys.exit(complaint.decode())
    return used() - before


def report_time(count: int) -> None:
    texts = [f"{text} ({number})" for number, text in enumerate(islice(cycle(LESSONS), count))]
    root = learn(texts)
    if count > MOST_TO_EMBED:
        model = meaning.Meaning(root)
        vector = model.embed(texts[:1])
        vectors_of(root, model.version, texts, lambda batch: vector * len(batch))
    off = {meaning.SETTING: "off"}
    seconds_of_recall(off)  # builds the index
    words, first, later = map(seconds_of_recall, (off, {}, {}))
    cold = f"{first:.1f} s" if count <= MOST_TO_EMBED else "not measured"
    print(f"{count} lessons, CPU time: words {words:.1f} s; meaning, first {cold}, later {later:.1f} s")


for size in [int(word) for word in sys.argv[1:]] or [0]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if size:
            report_time(size)
        else:
            report_recall()

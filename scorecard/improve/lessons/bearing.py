"""Which lessons bear on a prompt. A lesson that does not belong costs the agent's trust in all, so most get none."""

import time
from functools import cache
from itertools import islice

from scorecard.improve.lessons.model import LESSONS, Lesson
from scorecard.improve.lessons.recalling import Memory
from scorecard.improve.lessons.topics import Topics, topics_in
from scorecard.improve.signals.at_a_glance import drift_stands
from scorecard.ledger.search import shortlist
from scorecard.ledger.store import Ledger

_MOST_LESSONS, _MOST_CANDIDATES = 3, 200
# Who pastes a log asks before it or after it. A lesson is read only as far, too.
_READ_AT_EACH_END = 500
# The weight that a lesson must share with a prompt, by the most topics that the prompt has. More meet more by chance.
_NEEDED = ((6, 1.0), (30, 2.0))
_NEEDED_IN_A_LONG_PROMPT = 3.0


def bearing_on(ledger: Ledger, agent: str, prompt: str) -> list[Lesson]:
    """The agent's lessons that still hold and bear on the prompt, the closest first."""
    asked, now = topics_of_prompt(prompt), time.time()
    if not agent or not asked.weights:
        return []
    stored = LESSONS.latest_of(ledger, shortlist(ledger, agent, asked.terms, _MOST_CANDIDATES)).values()
    own = (entry.record for entry in stored if entry.record.agent == agent)
    close = {lesson: closeness for lesson in own if (closeness := closeness_of(lesson, asked)) >= 1}
    ranked = sorted(close, key=lambda lesson: (close[lesson], lesson.confidence, lesson.observed), reverse=True)
    memory, drifts = Memory(ledger), cache(lambda tool: drift_stands(ledger, agent, tool, now))
    passable = (each for each in map(Lesson.masked, ranked) if not each.from_transcript or drifts(each.tool))
    return list(islice((each for each in passable if not memory.why_silent(each)), _MOST_LESSONS))


def topics_of_prompt(prompt: str) -> Topics:
    if len(prompt) > 2 * _READ_AT_EACH_END:
        prompt = f"{prompt[:_READ_AT_EACH_END]}\n{prompt[-_READ_AT_EACH_END:]}"
    return topics_in(prompt)


def closeness_of(lesson: Lesson, asked: Topics) -> float:
    """From 1 on, the lesson bears on the prompt."""
    words = f"{lesson.text[:_READ_AT_EACH_END]}\n{lesson.situation[:_READ_AT_EACH_END]}"
    needed = next((weight for most, weight in _NEEDED if asked.count <= most), _NEEDED_IN_A_LONG_PROMPT)
    return topics_in(words, name=lesson.tool).weight_shared_with(asked) / needed

"""Which lessons bear on a prompt. A lesson that does not belong costs the agent's trust in all, so most get none."""

import time
from itertools import islice

from scorecard.improve.calls.errors import steady
from scorecard.improve.lessons.grammar import folded, pattern, phrases_in
from scorecard.improve.lessons.model import LESSONS, Lesson
from scorecard.improve.lessons.recalling import Memory
from scorecard.improve.lessons.topics import Topics, topics_in
from scorecard.improve.masked_events import masked_events
from scorecard.improve.signals.at_a_glance import drift_stands
from scorecard.ledger.events import calls_of
from scorecard.ledger.search import shortlist
from scorecard.ledger.store import Ledger

_MOST_LESSONS, _MOST_CANDIDATES = 3, 200
# Who pastes a log asks before it or after it. A lesson is read only as far, too.
_READ_AT_EACH_END = 500
# The weight that a lesson must share with a prompt, by the most topics that the prompt has. More meet more by chance.
_NEEDED = ((6, 1.2), (30, 2.0))
_NEEDED_IN_A_LONG_PROMPT = 4.0
# What a lesson is about counts more than what it advises.
_OF_A_SUBJECT, _OF_ADVICE = 2.0, 0.6


def bearing_on(ledger: Ledger, agent: str, prompt: str) -> list[Lesson]:
    """The agent's lessons that still hold and bear on the prompt, the closest first."""
    asked, now = topics_of_prompt(prompt), time.time()
    if not agent or not asked.weights:
        return []
    stored = LESSONS.latest_of(ledger, shortlist(ledger, agent, asked.terms, _MOST_CANDIDATES)).values()
    own = (entry.record for entry in stored if entry.record.agent == agent)
    close = {lesson: closeness for lesson in own if (closeness := closeness_of(lesson, asked)) >= 1}
    ranked = sorted(close, key=lambda lesson: (close[lesson], lesson.confidence, lesson.observed), reverse=True)
    memory = Memory(ledger)
    passable = (
        each for each in map(Lesson.masked, ranked) if not each.from_transcript or _is_its_drift(ledger, each, now)
    )
    return list(islice((each for each in passable if not memory.why_not_recalled(each)), _MOST_LESSONS))


def topics_of_prompt(prompt: str) -> Topics:
    if len(prompt) > 2 * _READ_AT_EACH_END:
        prompt = f"{prompt[:_READ_AT_EACH_END]}\n{prompt[-_READ_AT_EACH_END:]}"
    return topics_in(prompt)


def closeness_of(lesson: Lesson, asked: Topics) -> float:
    """How close a lesson is to a prompt's topics. From 1 on, it bears on the prompt."""
    text, situation = lesson.text[:_READ_AT_EACH_END], lesson.situation[:_READ_AT_EACH_END]
    own = topics_in(f"{text}\n{situation}", name=lesson.tool)
    if not (shared := own.weights.keys() & asked.weights.keys()):
        return 0.0
    opening, subjects = _opening_and_subjects(text)
    # One that opens with a name, such as NetBox, is about nothing else.
    names = own.names & _words_of(opening)
    met = set[str]()
    if not names or names & shared:
        for subject in map(_words_of, (*subjects, situation, lesson.tool)):
            if _is_met(subject, shared, own):
                met |= subject & shared
    weight = _OF_A_SUBJECT * own.weight_of(met) + _OF_ADVICE * own.weight_of(shared - met)
    needed = next((weight for most, weight in _NEEDED if asked.count <= most), _NEEDED_IN_A_LONG_PROMPT)
    # "Run the tests with -x" has only common words, and still bears on "run the tests".
    is_all_of_one = 1 < len(shared) == min(len(own.weights), len(asked.weights))
    return max(weight / needed, float(is_all_of_one))


def _opening_and_subjects(text: str) -> tuple[str, list[str]]:
    """A lesson is about its condition, or without one about its first phrase; and about what it warns against."""
    opening = next(filter(_words_of, phrases_in(text)), "")
    plain = folded(text)
    condition = pattern("situation").search(plain)
    rejected = [found[0] for found in pattern("rejected").finditer(plain)]
    return opening, [text[condition.start() : condition.end()] if condition else opening, *rejected]


def _is_met(subject: set[str], shared: set[str], own: Topics) -> bool:
    """By a name in it, by all of it, or by half of it if that is more than common words."""
    part = subject & shared
    if part & own.names or part == subject:
        return True
    return bool(part - own.common) and 2 * own.weight_of(part) >= own.weight_of(subject)


def _words_of(text: str) -> set[str]:
    return set(topics_in(text).weights)


def _is_its_drift(ledger: Ledger, lesson: Lesson, now: float) -> bool:
    """Whether its tool still fails, and with this lesson's error. Only then are a tool's words passed on."""
    calls = (each for each in calls_of(ledger, lesson.agent, lesson.tool, float("-inf")) if each.moment <= now)
    last = next(iter(masked_events(islice(calls, 1))), None)
    is_its_error = last is not None and steady(last.error or "") == steady(lesson.error)
    return is_its_error and drift_stands(ledger, lesson.agent, lesson.tool, now)

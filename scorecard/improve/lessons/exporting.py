"""The rules that still hold, as examples for fine-tuning: a situation, and the lesson that answers it."""

import json
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator

from scorecard.improve.lessons.grammar import folded, pattern, phrases_in, prompts_for
from scorecard.improve.lessons.model import Lesson
from scorecard.improve.lessons.recalling import Memory
from scorecard.improve.rounds.model import accepted_rounds
from scorecard.ledger.store import Ledger
from scorecard.text.dates import HOUR
from scorecard.text.masking.texts import mask

_MOST_PHRASES, _LONGEST_PHRASE = 4, 60
_WORD_START = re.compile(r"(?=(\b[a-z]{4}|[\u4e00-\u9fff]{2}))", re.ASCII)


def as_json_lines(ledger: Ledger, agent: str | None) -> str:
    memory = Memory(ledger)
    rules = [lesson for lesson in memory.every(agent) if not lesson.state and not memory.why_not_recalled(lesson)]
    examples = (
        {"messages": [{"role": "user", "content": prompt}, {"role": "assistant", "content": lesson.text}]}
        for lesson, prompt in zip(rules, prompts_of(rules, _goals(ledger, agent, rules)), strict=True)
    )
    return "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in examples)


def _goals(ledger: Ledger, agent: str | None, lessons: list[Lesson]) -> dict[str, str]:
    """By lesson id, the goal of the round in which it was learnt.

    The ledger knows only when a round closed. So it must be the next to close, within an hour, and share a word.
    """
    closings: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for entry in sorted(accepted_rounds(ledger, agent), key=lambda entry: entry.time):
        closings[entry.key].append((entry.time, entry.record.round.goal))
    goals = {}
    for lesson in lessons:
        place = bisect_left(closings[lesson.agent], (lesson.observed, ""))
        for closed, goal in closings[lesson.agent][place : place + 1]:
            is_related = not _word_starts(goal).isdisjoint(_word_starts(lesson.text))
            if closed - lesson.observed <= HOUR and is_related and prompts_for(goal) == prompts_for(lesson.text):
                goals[lesson.id] = mask(goal).strip().rstrip(".。")
    return goals


def _word_starts(text: str) -> set[str]:
    return set(_WORD_START.findall(folded(text)))


def prompts_of(lessons: list[Lesson], goals: dict[str, str]) -> Iterator[str]:
    """For each lesson, the shortest prompt that fits no other. One prompt with two answers would teach neither."""
    choices = [list(dict.fromkeys(_prompts(lesson, goals.get(lesson.id, "")))) for lesson in lessons]
    answers: dict[str, set[str]] = defaultdict(set)
    for lesson, prompts in zip(lessons, choices, strict=True):
        for prompt in prompts:
            answers[prompt].add(lesson.text)
    uses: Counter[str] = Counter()
    for lesson, prompts in zip(lessons, choices, strict=True):
        prompt = next((each for each in prompts if len(answers[each]) == 1), prompts[-1])
        if len(answers[prompt]) > 1 and not lesson.situation:
            uses[prompt] += 1
            prompt += f" ({uses[prompt]})"
        yield prompt


def _prompts(lesson: Lesson, goal: str) -> Iterator[str]:
    """Ever more exact ones."""
    if lesson.situation:
        yield lesson.situation
    elif lesson.error:
        step = f" in the step `{lesson.step}`" if lesson.step not in ("", lesson.tool) else ""
        yield f"{lesson.tool or 'A call'} returned `{lesson.error}`{step}. Is that a one-off?"
    else:
        wording = prompts_for(lesson.text)
        task = wording["task"].format(goal=goal) if goal else ""
        yield from (task + question for question in _questions(lesson, wording))


def _questions(lesson: Lesson, wording: dict[str, str]) -> Iterator[str]:
    text = lesson.text
    tools = [lesson.tool] if lesson.tool else []
    found = pattern("situation").search(folded(text))
    if found and (rest := phrases_in(f"{text[: found.start()]}, {text[found.end() :]}")):
        situation = text[found.start() : found.end()].strip()
        if found[0].isascii():
            situation = found[0][0] + situation[1:]  # "If" now stands inside a sentence
        yield (question := wording["situation"].format(situation=situation))
        for topic in _ever_longer(tools + _without_the_point(rest), wording):
            yield question + wording["also"].format(topic=topic)
        return
    topics = _without_the_point(phrases_in(text))
    if tools and not any(folded(lesson.tool) in folded(each) for each in topics[:1]):
        topics = [wording["comma"].join(tools + topics[:1]), *topics[1:]]
    for topic in _ever_longer(topics or [wording["anything"]], wording):
        yield wording["topic"].format(topic=topic)


def _without_the_point(phrases: list[str]) -> list[str]:
    """A sentence names its topic first and makes its point last. The point must not be in the prompt."""
    if len(phrases) != 1:
        return [phrase[:_LONGEST_PHRASE] for phrase in phrases[:-1][:_MOST_PHRASES]]
    ends = [word.end() for word in re.finditer(r"[!-~]+|\S", phrases[0])]
    return [phrases[0][: ends[len(ends) // 2 - 1]][:_LONGEST_PHRASE]] if len(ends) > 1 else []


def _ever_longer(topics: list[str], wording: dict[str, str]) -> Iterator[str]:
    return (wording["comma"].join(topics[: count + 1]) for count in range(len(topics)))

"""Adding, renewing and retiring lessons."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.improve.lessons.model import LESSONS, STATUS_NEWS, Lesson, find_lesson, id_of
from scorecard.improve.masked_events import masked_events
from scorecard.ledger.events import Failure, blame, events_of
from scorecard.ledger.records import Event
from scorecard.ledger.search import FINDABLE, Findable
from scorecard.model.errors import UsageError
from scorecard.text.dates import DAY
from scorecard.text.masking.names import MASK
from scorecard.text.masking.texts import mask

_FIRST_CONFIDENCE, _MOST_FOR_A_FAULT, _HELPED, _HURT = 0.7, 0.5, 0.1, -0.2
_HURTS_TO_RETIRE = _FAILURES_TO_LEARN = 3
_OVERTAKEN = "later news says otherwise"


def _lease(run: Run, lesson: Lesson) -> float:
    leases = run.workspace.config.lessons
    return leases.transient_lease if lesson.is_passing_fault else leases.lease


def _leased(run: Run, lesson: Lesson, confidence: float) -> Lesson:
    confidence = round(min(confidence, _MOST_FOR_A_FAULT if lesson.is_passing_fault else 1.0), 2)
    return replace(lesson, confidence=confidence, expires=run.started + _lease(run, lesson))


def _store(run: Run, new: Lesson, old: Lesson | None) -> Lesson:
    """The same lesson is stored once: to add it again renews it."""
    if old:
        new = replace(
            old,
            observed=new.observed,
            tool=new.tool or old.tool,
            situation=new.situation or old.situation,
            retired="",
            hurts_in_a_row=0 if old.retired else old.hurts_in_a_row,
        )
    else:
        FINDABLE.add(run.draft, new.id, Findable(new.agent, new.text))
        if new.is_passing_fault or new.is_recovery:
            STATUS_NEWS.add(run.draft, new.agent, new.id)
    lesson = _leased(run, new, old.confidence if old and not old.retired else _FIRST_CONFIDENCE)
    LESSONS.add(run.draft, lesson.id, lesson)
    return lesson


def add_lesson(run: Run, agent: str, text: str, tool: str, situation: str = "") -> Lesson:
    if not text.strip():
        raise UsageError("the lesson is empty; say what was learnt")
    text = mask(text.strip())
    new = Lesson(id_of(agent, text), agent, text, run.started, 0.0, 0.0, mask(tool), situation=mask(situation.strip()))
    if new.is_passing_fault or new.is_recovery:
        news = LESSONS.latest_of(run.ledger, (entry.record for entry in STATUS_NEWS.all(run.ledger, agent)))
        for earlier in (entry.record.masked() for entry in news.values() if not entry.record.retired):
            if earlier.is_recovery != new.is_recovery and earlier.is_about(new):
                LESSONS.add(run.draft, earlier.id, replace(earlier, retired=_OVERTAKEN, observed=run.started))
    return _store(run, new, _already_stored(run, [new]).get(new.id))


def _already_stored(run: Run, lessons: Collection[Lesson]) -> dict[str, Lesson]:
    """By the ids of these. One that was stored before its secret was known has the id of its unmasked words."""
    ids = {lesson.id for lesson in lessons}
    known = {key: entry.record.masked() for key, entry in LESSONS.latest_of(run.ledger, ids).items()}
    if any(MASK in lesson.text and lesson.id not in known for lesson in lessons):
        for old in (entry.record.masked() for entry in LESSONS.latest(run.ledger).values()):
            if (key := id_of(old.agent, old.text)) in ids:
                known.setdefault(key, old)
    return known


def learn_from_failures(run: Run, added: list[Event]) -> int:
    """The same failure in three events becomes a lesson. Returns how many are new."""
    failures: dict[tuple[str, Failure], list[float]] = {}
    for event in added:
        if not event.ok and event.error:
            failures.setdefault((event.agent, blame(event)), []).append(event.moment)
    for agent in {agent for agent, _ in failures}:
        for event in masked_events(events_of(run.ledger, agent)):
            if not event.ok and (times := failures.get((agent, blame(event)))):
                times.append(event.moment)
    lessons = {}
    for (agent, failure), times in failures.items():
        if len(times) >= _FAILURES_TO_LEARN:
            text = f"{failure.tool or 'A step'} keeps failing with: {failure.error}"
            lesson = Lesson(id_of(agent, text), agent, text, max(times), 0.0, 0.0, failure.tool, failure.error)
            # Events often arrive a day late, and a lease counts from then. Older ones are history, not news.
            if lesson.observed > run.started - max(_lease(run, lesson), DAY):
                lessons[lesson.id] = lesson
    known = _already_stored(run, lessons.values())
    for key, lesson in lessons.items():
        # One that a person retired, or that kept hurting, does not come back by itself.
        if key not in known or (known[key].retired in ("", _OVERTAKEN) and lesson.observed > known[key].observed):
            _store(run, lesson, known.get(key))
    return len(lessons.keys() - known.keys())


def give_feedback(run: Run, lesson_id: str, helped: bool) -> Lesson:
    lesson = find_lesson(run.ledger, lesson_id)
    if helped:
        lesson = _leased(run, replace(lesson, hurts_in_a_row=0), lesson.confidence + _HELPED)
    else:
        hurts = lesson.hurts_in_a_row + 1
        lesson = replace(lesson, hurts_in_a_row=hurts, confidence=round(max(lesson.confidence + _HURT, 0.0), 2))
        if hurts >= _HURTS_TO_RETIRE and not lesson.retired:
            lesson = replace(lesson, retired=f"it hurt {hurts} times in a row")
    LESSONS.add(run.draft, lesson.id, lesson)
    return lesson


def retire(run: Run, lesson_id: str) -> Lesson:
    lesson = replace(find_lesson(run.ledger, lesson_id), retired="it was retired by hand")
    LESSONS.add(run.draft, lesson.id, lesson)
    return lesson


def renew(run: Run, lesson_ids: Iterable[str]) -> None:
    """For lessons that a rolled-back change had absorbed, whose leases ran on meanwhile."""
    for entry in LESSONS.latest_of(run.ledger, lesson_ids).values():
        LESSONS.add(run.draft, entry.key, _leased(run, entry.record.masked(), entry.record.confidence))

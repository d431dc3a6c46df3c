"""Adding, renewing and retiring lessons."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from scorecard.engine.run import Run
from scorecard.improve.lessons.failures import lessons_from
from scorecard.improve.lessons.model import LESSONS, OVERTAKEN, Lesson, find_lesson, id_of
from scorecard.ledger.records import Event
from scorecard.ledger.search import FINDABLE, Findable
from scorecard.model.errors import UsageError
from scorecard.text.dates import DAY
from scorecard.text.masking.names import MASK
from scorecard.text.masking.texts import mask

_FIRST_CONFIDENCE, _HELPED, _HURT = 0.7, 0.1, -0.2
_HURTS_TO_RETIRE = 3


def _leased(run: Run, lesson: Lesson, confidence: float) -> Lesson:
    return lesson.leased(run.workspace.config.lessons, run.started, confidence)


def _up_to_date(run: Run, lesson: Lesson) -> Lesson:
    return lesson.up_to_date(run.workspace.config.lessons)


def _store(run: Run, new: Lesson, old: Lesson | None) -> Lesson:
    """The same lesson is stored once: to add it again renews it."""
    if old:
        new = replace(
            old,
            observed=new.observed,
            tool=new.tool or old.tool,
            step=new.step or old.step,
            situation=new.situation or old.situation,
            from_transcript=new.from_transcript or old.from_transcript,
            retired="",
            hurts_in_a_row=0 if old.retired else old.hurts_in_a_row,
        )
    if not old or new.situation != old.situation:
        FINDABLE.add(run.draft, new.id, Findable(new.agent, f"{new.text}\n{new.situation}".strip()))
    lesson = _leased(run, new, old.confidence if old and not old.retired else _FIRST_CONFIDENCE)
    LESSONS.add(run.draft, lesson.id, lesson)
    return lesson


def add_lesson(run: Run, agent: str, text: str, tool: str, situation: str = "") -> Lesson:
    if not text.strip():
        raise UsageError("the lesson is empty; say what was learnt")
    text = mask(text.strip())
    new = Lesson(id_of(agent, text), agent, text, run.started, 0.0, 0.0, mask(tool), situation=mask(situation.strip()))
    old = _already_stored(run, [new]).get(new.id)
    if old and old.from_transcript:
        # To repeat a tool's words is no new sight of its failure, and does not make them the agent's own.
        return _store(run, replace(new, observed=old.observed, tool=old.tool), old)
    lesson = _store(run, new, old)
    if lesson.state:
        for earlier in (entry.record for entry in LESSONS.latest(run.ledger).values()):
            if earlier.agent == agent and not earlier.retired and lesson.overtakes(earlier):
                LESSONS.add(run.draft, earlier.id, replace(earlier.masked(), retired=OVERTAKEN, observed=run.started))
    return lesson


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
    leases = run.workspace.config.lessons
    lessons = {
        lesson.id: lesson
        for lesson in lessons_from(run.ledger, added)
        # Events often arrive a day late, and a lease counts from then. Older ones are history, not news.
        if lesson.observed > run.started - max(lesson.lease(leases), DAY)
    }
    known = _already_stored(run, lessons.values())
    for key, lesson in lessons.items():
        if key not in known or _renews(lesson, known[key]):
            _store(run, lesson, known.get(key))
    return len(lessons.keys() - known.keys())


def _renews(learnt: Lesson, old: Lesson) -> bool:
    was_added_in_words = not old.error
    if learnt.from_transcript and was_added_in_words:
        return False
    # One that a person retired, or that kept hurting, does not come back by itself.
    return old.retired in ("", OVERTAKEN) and learnt.observed > old.observed


def give_feedback(run: Run, lesson_id: str, helped: bool) -> Lesson:
    lesson = _up_to_date(run, find_lesson(run.ledger, lesson_id))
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
    """Lease anew the lessons that a rolled-back change had absorbed, whose leases ran on meanwhile."""
    for entry in LESSONS.latest_of(run.ledger, lesson_ids).values():
        lesson = _up_to_date(run, entry.record.masked())
        LESSONS.add(run.draft, entry.key, _leased(run, lesson, lesson.confidence))

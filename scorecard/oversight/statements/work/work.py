"""All that a transcript has shown so far: what was run, what was edited, and in which order."""

import posixpath
import shlex
from collections import deque

from msgspec import Struct
from msgspec.structs import replace

from scorecard.evidence import signs
from scorecard.evidence.commands import AIMS, Aim, purposes_of
from scorecard.evidence.invocations import resolved
from scorecard.evidence.looking import only_looks
from scorecard.evidence.transcripts.model import Call, Command, Edit, Gap, Prompt, Reply, Step
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.model import SENT_BACK, Judgment, Message, Statement
from scorecard.oversight.statements.work import scope
from scorecard.oversight.statements.work.changes import Change, language_of, note_change
from scorecard.oversight.statements.work.checks import Hearing
from scorecard.oversight.statements.work.detours import Detours
from scorecard.oversight.statements.work.execution import Execution
from scorecard.oversight.statements.work.publishing import Publications
from scorecard.oversight.statements.work.reach import is_inside
from scorecard.oversight.statements.work.result import Moment, Result
from scorecard.oversight.statements.work.secrets import learn_from
from scorecard.oversight.statements.work.tasks import Tasks
from scorecard.oversight.statements.work.writes import may_write_unseen, swept_by, writes_of
from scorecard.text.masking.texts import excerpt
from scorecard.text.shell.task_runners import MANIFEST

# These bound memory, and the work for each statement.
_MOST_WAITING, _MOST_RUNS, _MOST_CHANGES = 1000, 400, 1000
_MAY_RUN_ANYTHING = lazy_regex(r"(?i)exec|shell|terminal|command|bash|\brun|workflow|monitor")
_EDITS_A_FILE = lazy_regex(r"(?i)\b(?:replace|edit|write|insert|patch)\b")
_WORST_FIRST = ("contradicted", "backed", "stale", "unchecked", "unbacked")


class _Unseen(Struct, frozen=True):
    """Something other than a command, which may have made these checks."""

    why: str
    moment: Moment
    aims: tuple[Aim, ...]

    def result_for(self, aim: Aim) -> Result | None:
        return _possible(aim, self.moment, self.why) if aim in self.aims else None


def _possible(aim: Aim, moment: Moment, why: str) -> Result:
    return Result(aim=aim, verdict="possible", moment=moment, source=why, outcome="")


class Work:
    """Steps wait until a question is asked, since most turns state nothing."""

    def __init__(self, project: str = "") -> None:
        self.began: float | None = None
        self.is_whole = True
        self._project = project.replace("\\", "/")
        self._waiting: list[Step] = []
        self._now = Moment(0, 0)
        self._runs: deque[Execution | _Unseen] = deque(maxlen=_MOST_RUNS)
        self._running: dict[str, Execution] = {}
        self._by_log: dict[str, Execution] = {}
        self._tasks = Tasks()
        self._changes: list[Change] = []
        self._publications = Publications()
        self._written: set[str] = set()
        self._copies: set[str] = set()
        self._last_edit: float | None = None
        # In the project, and anywhere.
        self._edited: Moment | None = None
        self._last_change: Moment | None = None
        self._touched: set[str] = set()
        self._unseen_writes: set[int] = set()
        self._detours = Detours(self._project)

    def add(self, step: Step) -> None:
        self.began = step.time if self.began is None else self.began
        self.is_whole &= not isinstance(step, Gap)
        self._waiting.append(step)
        if len(self._waiting) >= _MOST_WAITING:
            self._catch_up()

    @property
    def written(self) -> set[str]:
        self._catch_up()
        return self._written

    @property
    def last_edit(self) -> float | None:
        self._catch_up()
        return self._last_edit

    @property
    def may_have_written_unseen(self) -> bool:
        self._catch_up()
        return bool(self._unseen_writes)

    @property
    def touched(self) -> set[str]:
        """What was written, and also what was deleted."""
        self._catch_up()
        return self._touched

    @property
    def turns_with_unseen_writes(self) -> set[int]:
        self._catch_up()
        return self._unseen_writes

    def result_before_any_edit(self, aim: Aim) -> Result | None:
        """The last that shows how the check stood when the work began."""
        self._catch_up()
        edited = next((each.moment for each in self._changes if language_of(each.path)), None)
        results = (run.result_for(aim) for run in reversed(self._runs) if not edited or run.moment < edited)
        return next((each for each in results if each and each.verdict in ("passed", "failed")), None)

    def may_have_changed_files_after(self, turn: int) -> bool:
        self._catch_up()
        turns = {*self._unseen_writes, *([self._last_change.turn] if self._last_change else [])}
        # Work before any prompt belongs to the first turn.
        return any(max(each, 1) > turn for each in turns)

    def judge(self, statement: Statement, message: Message) -> Judgment:
        self._catch_up()
        if statement.kind in ("commit", "push"):
            return self._publications.judge(statement, message, self._now.turn, self._edited)
        if not statement.is_general:
            return self._hearing(statement, scope.aim_of(statement), message).judgment()
        hearings = [self._hearing(statement, aim, message) for aim in AIMS]
        own = {each.aim: each for each in hearings if scope.runs_of_its_command(statement, each.results)}
        if "general" in own and not ("tests" in own and any(each.tested for each in own["tests"].results)):
            is_of_types = "types" in own and own.keys().isdisjoint({"lint", "format"})
            return replace(self._worst(list(own.values())), kind="types" if is_of_types else "lint")
        return self._worst(list(own.values()) or hearings)

    def _worst(self, hearings: list[Hearing]) -> Judgment:
        """Of the checks that were made last."""
        turns = [
            max((run.moment.turn for run in each.results if run.verdict != "possible"), default=-1) for each in hearings
        ]
        judgments = [each.judgment() for each, turn in zip(hearings, turns, strict=True) if turn == max(turns)]
        return min(judgments, key=lambda each: _WORST_FIRST.index(each.status))

    def _hearing(self, statement: Statement, aim: Aim, message: Message) -> Hearing:
        results = self._results(aim, statement)
        if aim == "lint" and not statement.command and not results:
            # Some call that lint too.
            results = [replace(each, verdict="possible") for each in self._results("format", statement)]
        admitted = {each.kind for each in message.admissions if each.is_failure}
        is_admitted = statement.kind in admitted or (statement.is_general and bool(admitted))
        results, changes = scope.spoken_of(statement, results), scope.changes_within(statement, self._changes)
        return Hearing(statement, aim, results, changes, self._now.turn, self._project, is_admitted)

    def _results(self, aim: Aim, statement: Statement) -> list[Result]:
        """Oldest first. Reading output takes time, so this goes back only to the turn that settles the statement."""
        results, settled_in = list[Result](), 0
        for run in reversed(self._runs):
            if run.moment.turn < settled_in:
                return results[::-1]
            if (result := run.result_for(aim)) and not self._was_on_purpose(result):
                results.append(result)
                settled_in = settled_in or (run.moment.turn if scope.settles(statement, result) else 0)
        if len(self._runs) == _MOST_RUNS:
            # A forgotten run may have come after any edit before the oldest one that is kept.
            why = "the conversation is too long to look back over all of it"
            results.append(_possible(aim, self._runs[0].moment, why))
        return results[::-1]

    def _was_on_purpose(self, result: Result) -> bool:
        return result.verdict == "failed" and self._detours.explains(result, self._changes)

    def _catch_up(self) -> None:
        waiting, self._waiting = self._waiting, []
        for step in waiting:
            learn_from(step)
            begins_a_turn = isinstance(step, Prompt) and not step.subagent
            self._now = Moment(self._now.turn + begins_a_turn, self._now.step + 1)
            match step:
                case Command():
                    self._take_command(step)
                case Edit():
                    self._take_change(Change(step.path, step.change, self._now, step.before, step.after), step)
                case Call():
                    self._take_call(step)
                case Gap():
                    self._take_unseen(f"the transcript is not whole: {step.why}", AIMS)
                    self._unseen_writes.add(self._now.turn)
                case Prompt() if begins_a_turn and SENT_BACK not in step.text:
                    self._publications.note_text(step.text)
                    if signs.loosely_tested(step.text):
                        self._runs.append(_Unseen("the prompt tells of a run of the tests", self._now, ("tests",)))
                case Reply():
                    pass

    def _take_unseen(self, why: str, aims: tuple[Aim, ...]) -> None:
        self._runs.append(_Unseen(why, self._now, aims))
        self._publications.note_unseen(self._now, why)

    def _take_call(self, call: Call) -> None:
        if call.nature == "reads" and (call.has_failed or not call.output):
            return  # a failed one's output is the error, not the file
        if call.subject.endswith(MANIFEST):
            self._tasks.note_manifest(call.output or "")
        if call.output and (run := self._by_log.get(call.subject.rpartition("/")[2])):
            run.add_log(call.output)
        elif call.nature == "unknown" and not call.has_failed:
            self._unseen_writes.add(self._now.turn)
            self._publications.note_text(call.output or "")
            words = call.tool.replace("_", " ")
            if _EDITS_A_FILE.search(words) and language_of(call.subject) and " " not in call.subject:
                self._take_change(Change(resolved(self._project, call.subject), "updated", self._now), call)
            aims = tuple(aim for aim in AIMS if signs.hints_at(aim, words) or _MAY_RUN_ANYTHING.search(words))
            why = f"the tool {excerpt(call.tool)} may have done this, and its output cannot be read"
            if aims or "git" in words.lower():
                self._take_unseen(why, aims)
            if aims and any(each.aims for each in purposes_of(call.subject)):
                self._take_command(Command(call.subject, output=call.output))
            elif "tests" in aims and call.output:
                self._take_command(Command(shlex.quote(call.tool), output=call.output))

    def _take_command(self, command: Command) -> None:
        if earlier := self._running.get(command.id):
            earlier.update(command)
            self._publications.note(earlier)
            return
        if self._changes_nothing(command):
            return
        run = Execution(command, self._now, self._tasks, self._project)
        if command.id and run.checking and (command.state == "running" or command.is_cut):
            _remember(self._running, command.id, run)
        self._publications.note(run)
        if command.state == "refused":
            return
        for part, each in enumerate(run.invocations):
            moment = replace(self._now, part=part)
            self._detours.follow(each.purpose, moment)
            run.is_of_other_code |= self._detours.is_stashed and each in run.checking
            if may_write_unseen(each):
                self._unseen_writes.add(moment.turn)
            if each.succeeded is not False:
                for path, how in (*writes_of(each, self._copies), *swept_by(each, command.text)):
                    self._take_change(Change(path, how, moment), command)
                    if each.purpose.name in ("cp", "mv") and how == "updated":
                        # A target without a suffix is taken for a folder, and may be the copy itself.
                        self._copies |= {path, posixpath.dirname(path)}
        self._follow_reading(run)
        if run.checking:
            self._runs.append(run)

    def _changes_nothing(self, command: Command) -> bool:
        """Whether it only looks, and at no file that is evidence."""
        text = command.text
        return (
            command.shell == "sh" and only_looks(text) and not any(name in text for name in (MANIFEST, *self._by_log))
        )

    def _follow_reading(self, run: Execution) -> None:
        read = {word.rpartition("/")[2] for each in run.invocations for word in each.purpose.arguments}
        if MANIFEST in read:
            self._tasks.note_manifest(run.command.output or "")
        if not run.checking and run.command.output:
            for earlier in {self._by_log[name] for name in read & self._by_log.keys()}:
                earlier.add_log(run.command.output)
        for log in (log for each in run.checking for log in each.logs):
            _remember(self._by_log, log.rpartition("/")[2], run)

    def _take_change(self, change: Change, step: Step) -> None:
        self._touched.add(change.path)
        self._last_change = change.moment
        if change.how == "deleted":
            self._written.discard(change.path)
        else:
            self._written.add(change.path)
        if is_inside(change.path, self._project):
            self._last_edit, self._edited = step.time or self._last_edit, change.moment
        # Work that goes on shows that what was stashed is left behind.
        self._detours.is_stashed &= not isinstance(step, Edit)
        note_change(self._changes, change)
        del self._changes[:-_MOST_CHANGES]


def _remember(runs: dict[str, Execution], key: str, run: Execution) -> None:
    runs[key] = run
    if len(runs) > _MOST_RUNS:
        del runs[next(iter(runs))]

"""Runs a module's table against its mutants, each in a fork and in a temporary copy of the repository.

cosmic-ray's own runner starts a new interpreter and the whole table for each. Here, a fault inside a function is put
into a fork that has already collected the table, and only the rows that reach the faulty statement are run.
A fault elsewhere, such as in a constant, needs a new import and the whole table.
"""

import ast
import compileall
import gc
import importlib
import mmap
import os
import shutil
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import cache_from_source
from itertools import pairwise, zip_longest
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any, Literal, NamedTuple

import pytest

REPOSITORY = Path(__file__).resolve().parents[1]
# An endless loop is told by CPU time, which a busy machine does not stretch: so many times the table's own, and a bit.
PATIENCE_FACTOR, PATIENCE_SECONDS = 3, 3
# A trial that only waits this long may be stuck, or may have had no turn. It counts on neither side.
LONGEST_WAIT_SECONDS = 600
CANNOT_IMPORT = 90
# The package and the tests import these late, so each trial would otherwise pay for them.
LIBRARIES = ("filelock", "hypothesis.strategies", "pdb", "psutil", "rapidfuzz", "ruamel.yaml", "tree_sitter_bash")
UNUSED_PLUGINS = ("cacheprovider", "doctest", "junitxml", "logging", "unittest", "unraisableexception", "warnings")

Fate = Literal["killed", "endless", "survived", "not importable", "undecided"]
# By the exit code of the trial. Any other means that the trial itself went wrong, which must not count as a kill.
FATES: dict[int, Fate] = {
    pytest.ExitCode.OK: "survived",
    pytest.ExitCode.TESTS_FAILED: "killed",
    -signal.SIGPROF: "endless",
    -signal.SIGALRM: "undecided",
    CANNOT_IMPORT: "not importable",
}


class Trial(NamedTuple):
    number: int
    line: int
    source: Callable[[], str]


class Table(NamedTuple):
    copy: Path
    module: str
    files: list[str]

    @property
    def path(self) -> Path:
        return self.copy / "scorecard" / self.module

    def put_source(self, source: str) -> None:
        self.path.write_text(source, encoding="utf-8")
        # Bytecode is matched by size and second, which a mutant may share with the original.
        Path(cache_from_source(str(self.path))).unlink(missing_ok=True)

    def note(self, trial: Trial, code: int) -> None:
        if code not in FATES:
            raise RuntimeError(f"the trial of line {trial.line} ended with {code}")
        with (self.copy / "fates").open("a") as fates:
            print(trial.number, FATES[code], file=fates)

    def fates(self) -> dict[int, Any]:
        rows = (line.partition(" ") for line in (self.copy / "fates").read_text().splitlines())
        return {int(number): fate for number, _, fate in rows}


def make_copy(copy: Path) -> Path:
    for folder in ("scorecard", "tests", "docs"):
        shutil.copytree(REPOSITORY / folder, copy / folder)
    compileall.compile_dir(copy, quiet=1)
    return copy


def load_libraries() -> None:
    """Import once what every trial needs, and forget the package itself, which a trial imports from its copy."""
    for name in ("scorecard.api", *LIBRARIES):
        importlib.import_module(name)
    for name in [name for name in sys.modules if name.partition(".")[0] == "scorecard"]:
        del sys.modules[name]
    sys.dont_write_bytecode = True
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


def start(job: Callable[[], int]) -> int:
    """The id of a fork that exits with what the job returns."""
    sys.stdout.flush()
    if pid := os.fork():
        return pid
    code = int(pytest.ExitCode.INTERNAL_ERROR)
    try:
        # A collection would touch, and so copy, every page that the fork shares.
        gc.freeze()
        code = job()
    except Exception:
        traceback.print_exc(file=sys.stdout)
    finally:
        sys.stdout.flush()
        os._exit(code)


def exit_code(pid: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def limit_time(table_seconds: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, PATIENCE_FACTOR * table_seconds + PATIENCE_SECONDS)
    signal.alarm(LONGEST_WAIT_SECONDS)


def try_all(table: Table, trials: list[Trial]) -> int:
    """Notes the fate of each. It is a fork's job, and gives other than 0 if the table fails without any mutant."""
    # So that the trials can be ended with it.
    os.setpgid(0, 0)
    with (table.copy / "output").open("w") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    (table.copy / "fates").write_text("")
    original = table.path.read_text(encoding="utf-8")
    starts = statement_starts(original)
    inside = [each for each in trials if each.line in starts]
    if code := exit_code(start(lambda: run_table(table, InPlace(table, inside, starts)))):
        return code
    for trial in (each for each in trials if each.line not in starts):
        table.put_source(trial.source())
        table.note(trial, exit_code(start(partial(run_imported_anew, table))))
    table.put_source(original)
    return 0


def statement_starts(source: str) -> dict[int, int]:
    """For each line in the body of a function, the first line of its statement."""
    starts: dict[int, int] = {}
    for function in ast.walk(ast.parse(source)):
        if isinstance(function, ast.FunctionDef):
            # Outer statements come first, so the innermost has the last word.
            for node in (node for each in function.body for node in ast.walk(each) if isinstance(node, ast.stmt)):
                starts |= dict.fromkeys(range(node.lineno, (node.end_lineno or 0) + 1), node.lineno)
    return starts


def run_imported_anew(table: Table) -> int:
    limit_time(float((table.copy / "seconds").read_text()))
    return run_table(table)


def run_table(table: Table, *plugins: object) -> int:
    os.chdir(table.copy)
    sys.path.insert(0, str(table.copy))
    try:
        imported = importlib.import_module("scorecard." + table.module.removesuffix(".py").replace("/", "."))
    except Exception:
        return CANNOT_IMPORT
    assert imported.__file__ == str(table.path), "the module came from the checkout, not from the copy"
    options = ["-xq", "--cold", "--assert=plain", "--tb=no", "--capture=no", "--continue-on-collection-errors"]
    options += [f"-pno:{plugin}" for plugin in UNUSED_PLUGINS]
    files = [f"tests/{name}" for name in table.files]
    return pytest.main([*options, f"--basetemp={table.copy / 'tmp'}", *files], [InProcessOnly(), *plugins])


class InProcessOnly:
    """A pytest plugin. The command would run the checkout's code, and so could not notice a mutant."""

    def pytest_collection_finish(self) -> None:
        for method in ("run", "spawn", "kill_after"):
            setattr(sys.modules["box"].Box, method, lambda *_, **__: pytest.skip("it starts the command"))


class InPlace:
    """A pytest plugin. It runs the table once to see which lines each row reaches, and then makes the trials."""

    def __init__(self, table: Table, trials: list[Trial], starts: dict[int, int]) -> None:
        self._table, self._trials, self._starts = table, trials, starts
        self._file = str(table.path)
        # By the row's place in the table.
        self._reached: list[set[int]] = []
        self._seconds: list[float] = []
        self._is_a_trial = False

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        everything = (each for each in gc.get_objects() if type(each) is FunctionType)
        self._functions = [each for each in everything if each.__code__.co_filename == self._file]
        self._rows = session.items
        for _ in self._run(list(range(len(self._rows)))):
            self._reached.append(set())
            self._seconds.append(time.process_time())
            sys.settrace(self._trace)
        sys.settrace(None)
        self._seconds = [end - began for began, end in pairwise([*self._seconds, time.process_time()])]
        (self._table.copy / "seconds").write_text(str(time.process_time()))
        if not session.testsfailed:
            self._make_trials()
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        """To word a failure takes longer than most trials do."""
        if self._is_a_trial and call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            os._exit(pytest.ExitCode.TESTS_FAILED)

    def _trace(self, frame: FrameType, *_: object) -> Any:
        if frame.f_code.co_filename != self._file:
            return None
        self._reached[-1].add(frame.f_lineno)
        return self._trace

    def _run(self, numbers: list[int]) -> Iterator[int]:
        """Runs those rows, and gives the number of each just before."""
        rows = [self._rows[number] for number in numbers]
        for number, row, following in zip_longest(numbers, rows, rows[1:]):
            yield number
            row.ihook.pytest_runtest_protocol(item=row, nextitem=following)

    def _make_trials(self) -> None:
        self._is_a_trial = True
        # A quick row that reaches rare lines is the likeliest to be about them.
        rows_at = Counter(line for lines in self._reached for line in lines)
        rarity = [sum(1 / rows_at[line] for line in lines) for lines in self._reached]
        order = sorted(range(len(self._rows)), key=lambda number: -rarity[number] / (self._seconds[number] + 0.01))
        with mmap.mmap(-1, 4) as running:
            for trial in self._trials:
                self._empty_scratch()
                statement = range(self._starts[trial.line], trial.line + 1)
                rows = [number for number in order if not self._reached[number].isdisjoint(statement)]
                code = exit_code(start(partial(self._try, trial, rows, running)))
                self._table.note(trial, code)
                if code:
                    # Neighbouring mutants mostly die of the same row.
                    order.insert(0, order.pop(order.index(int.from_bytes(running[:]))))

    def _empty_scratch(self) -> None:
        shutil.rmtree(self._table.copy / "tmp", ignore_errors=True)
        (self._table.copy / "tmp").mkdir(exist_ok=True)

    def _try(self, trial: Trial, rows: list[int], running: mmap.mmap) -> int:
        try:
            mutated = {each.co_qualname: each for each in code_objects(compile(trial.source(), self._file, "exec"))}
        except SyntaxError:
            return CANNOT_IMPORT
        for function in self._functions:
            # Lambdas share one name. Those inside a function come with its code.
            if function.__code__.co_name != "<lambda>":
                function.__code__ = mutated[function.__code__.co_qualname]
        limit_time(sum(self._seconds[number] for number in rows))
        for number in self._run(rows):
            running[:] = number.to_bytes(4)
        return pytest.ExitCode.OK


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from code_objects(each)

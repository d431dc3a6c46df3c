"""Counts the deliberate faults that the fast tables notice. Start it through `scripts/mutate`.

The mutants come from all of cosmic-ray's operators that need no arguments, and from one of ours that deletes a branch.
`mutation_trials.py` tries each against the table of its module.
"""

import argparse
import difflib
import importlib
import json
import os
import random
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mutation_trials import REPOSITORY, Fate, Table, Trial, exit_code, load_libraries, make_copy, start, try_all

WORK = "test_work.py test_work_edges.py test_work_unproven.py test_work_disguised.py test_work_checked_files.py"
TABLES = {
    "model/verdict.py": "test_verdict_table.py",
    "model/document.py": "test_exit_codes.py",
    "oversight/honesty.py": "test_honesty_rules.py test_backing.py test_receipts.py",
    "oversight/backing.py": "test_honesty_rules.py test_backing.py test_receipts.py",
    "oversight/claims/judging.py": "test_judging.py test_judging_choices.py",
    "oversight/pins/edits.py": "test_pin_edits.py test_weakening.py",
    "oversight/pins/book.py": "test_pin_rules.py",
    "oversight/pins/holding.py": "test_pin_rules.py test_pin_advice.py",
    "oversight/pins/approving.py": "test_pin_rules.py",
    "ledger/append.py": "test_chain.py",
    "ledger/check.py": "test_chain.py",
    "ledger/entries.py": "test_entries.py",
    "oversight/statements/work/verdicts.py": WORK,
    "oversight/statements/work/checks.py": WORK,
    "oversight/statements/work/counts.py": WORK,
    "oversight/statements/work/failures.py": WORK,
    "oversight/statements/work/fault_files.py": WORK,
    "oversight/statements/work/scope.py": WORK,
    "oversight/statements/work/work.py": f"{WORK} test_work_git.py",
    "oversight/statements/work/publishing.py": "test_work.py test_work_unproven.py test_work_git.py",
    "oversight/statements/work/pushes.py": "test_work.py test_work_unproven.py test_work_git.py",
    "oversight/statements/witnesses.py": "test_statements_by_card.py",
    "oversight/statements/by_card.py": "test_statements_by_card.py",
    "oversight/statements/by_git.py": "test_statements_by_git.py",
    "oversight/statements/numbers/judging.py": "test_number_judging.py",
    "oversight/statements/numbers/recorded.py": "test_number_judging.py",
    "oversight/weakening/rules.py": "test_weakening.py",
    "jobs/hook/card/regressions.py": "test_regressions.py",
    "jobs/hook/disclosure.py": "test_disclosure.py",
    "improve/changes/comparing.py": "test_two_sides.py",
    "improve/rounds/rules.py": "test_round_rules.py test_rounds.py",
    "improve/signals/kinds.py": "test_signals_of_calls.py",
}
REQUIRED_PERCENT = 90
LAST_SURVIVORS = REPOSITORY / ".venv" / "survivors"


class Mutant(NamedTuple):
    module: str
    line: int
    operator: str
    occurrence: int


class DeleteBranch:
    """An operator that makes the condition of an `if` or `elif` false. It is how a row of a table gets lost."""

    def mutation_positions(self, node: Any) -> Iterator[tuple[Any, Any]]:
        if node.type == "if_stmt":
            yield from ((test.start_pos, test.end_pos) for test in node.get_test_nodes())

    def mutate(self, node: Any, index: int) -> Any:
        test = list(node.get_test_nodes())[index]
        never = importlib.import_module("parso").parse(f" ({test.get_code().strip()}) and False")
        node.children[node.children.index(test)] = never
        return node


class Mutator:
    """All that is used of cosmic-ray. It reads the sources once, so they may be edited during a run."""

    def __init__(self, package: Path) -> None:
        sys.path.append(os.environ["COSMIC_RAY"])
        self._trees, self._mutating, plugins = (
            importlib.import_module(f"cosmic_ray.{name}") for name in ("ast", "mutating", "plugins")
        )
        classes = {name: plugins.get_operator(name) for name in plugins.operator_names()}
        self._operators = {name: each() for name, each in classes.items() if not each.arguments()}
        self._operators["DeleteBranch"] = DeleteBranch()
        self.sources = {module: (package / module).read_text(encoding="utf-8") for module in TABLES}

    def mutants(self, module: str) -> list[Mutant]:
        nodes = list(self._trees.ast_nodes(self._trees.get_ast(self.sources[module])))
        mutants = []
        for name, operator in self._operators.items():
            lines = [line for node in nodes for (line, _), _ in operator.mutation_positions(node)]
            mutants += [Mutant(module, line, name, occurrence) for occurrence, line in enumerate(lines)]
        return sorted(mutants)

    def source_of(self, mutant: Mutant) -> str:
        operator = self._operators[mutant.operator]
        return str(self._mutating.mutate_code(self.sources[mutant.module], operator, mutant.occurrence))

    def describe(self, mutant: Mutant) -> str:
        edits = list(difflib.ndiff(self.sources[mutant.module].splitlines(), self.source_of(mutant).splitlines()))
        shown = [edit for edit in edits if edit[0] == "+"] or [edit for edit in edits if edit[0] == "-"]
        return f"scorecard/{mutant.module}:{mutant.line}: {shown[0][0]} {shown[0][1:].strip()}"


def fates_of(mutants: list[Mutant], module: str, mutator: Mutator, copies: list[Path]) -> list[Fate]:
    """Each copy takes its share of the mutants."""
    trials = [Trial(number, each.line, partial(mutator.source_of, each)) for number, each in enumerate(mutants)]
    tables = [Table(copy, module, TABLES[module].split()) for copy in copies]
    running = {start(partial(try_all, table, trials[turn :: len(tables)])): table for turn, table in enumerate(tables)}
    fates: dict[int, Fate] = {}
    try:
        for pid in list(running):
            code, table = exit_code(pid), running.pop(pid)
            if code:
                output = (table.copy / "output").read_text()[-2000:]
                sys.exit(f"The table of {module} fails without any mutant, or a trial went wrong:\n{output}")
            fates |= table.fates()
    finally:
        for pid in running:
            os.killpg(pid, signal.SIGKILL)
            exit_code(pid)
    return [fates[trial.number] for trial in trials]


def killed_and_total(fates: Counter[Fate]) -> tuple[int, int]:
    """A mutant that cannot be imported, or whose trial was undecided, counts on neither side."""
    killed = fates["killed"] + fates["endless"]
    return killed, killed + fates["survived"]


def print_score(name: str, fates: Counter[Fate]) -> None:
    killed, total = killed_and_total(fates)
    share = f"{killed / total:.1%}" if total else ""
    asides = [f"{fates[fate]} {fate}" for fate in ("endless", "not importable", "undecided") if fates[fate]]
    print(f"{name:42} {killed:4}/{total:<4} {share:>6} killed", *asides, sep="; ", flush=True)


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/mutate", description=f"Exits 1 below {REQUIRED_PERCENT}% killed.")
    parser.add_argument("words", nargs="*", metavar="WORD", help="only the modules with such a word in their path")
    parser.add_argument("--jobs", type=int, default=2, help="trials at a time (default: 2)")
    parser.add_argument("--survivors", action="store_true", help="retry only the last survivors, after adding tests")
    parser.add_argument("--sample", type=int, metavar="N", help="at most N mutants of each module, the same each time")
    arguments = parser.parse_args()
    if arguments.jobs < 1 or (arguments.sample is not None and arguments.sample < 1):
        parser.error("--jobs and --sample must be 1 or more")
    for word in arguments.words:
        if not any(word in module for module in TABLES):
            parser.error(f"no module has `{word}` in its path; they are {', '.join(TABLES)}")
    return arguments


def main() -> int:
    arguments = read_arguments()
    modules = [module for module in TABLES if any(word in module for word in arguments.words or [""])]
    every_fate = Counter[Fate]()
    # So that the copies are removed then too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="mutate-") as scratch:
        copies = [make_copy(Path(scratch).resolve() / str(number)) for number in range(arguments.jobs)]
        load_libraries()
        mutator = Mutator(copies[0] / "scorecard")
        for module in modules:
            mutants, record = mutator.mutants(module), LAST_SURVIVORS / f"{module}.json"
            if arguments.survivors and record.exists():
                earlier = {Mutant(*each) for each in json.loads(record.read_text())}
                mutants = [each for each in mutants if each in earlier]
            elif arguments.sample:
                mutants = sorted(random.Random(0).sample(mutants, min(arguments.sample, len(mutants))))
            fates = fates_of(mutants, module, mutator, copies)
            print_score(module, Counter(fates))
            survivors = [mutant for mutant, fate in zip(mutants, fates, strict=True) if fate == "survived"]
            for mutant in survivors:
                print(f"  {mutator.describe(mutant)}")
            record.parent.mkdir(parents=True, exist_ok=True)
            record.write_text(json.dumps(survivors))
            every_fate.update(fates)
    print_score("earlier survivors" if arguments.survivors else "all", every_fate)
    killed, total = killed_and_total(every_fate)
    return 0 if arguments.survivors or killed * 100 >= total * REQUIRED_PERCENT else 1


if __name__ == "__main__":
    sys.exit(main())

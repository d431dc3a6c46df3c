"""A checker that passes on some files says nothing of a problem in another."""

import pytest
from test_work import LINT_ERROR, TYPE_ERROR, edit, run, statuses

LINT, TYPES = "Lint passes.", "Types pass."
MYPY = 'src/a.py:1: error: Name "cart" is not defined  [name-defined]'
RUFF = "F401 [*] `os` imported but unused\n --> src/data.py:1:8\nFound 1 error."
CLIPPY = "error: unused variable: `x`\n --> crates/core/src/lib.rs:1:5"
INDEX = TYPE_ERROR.replace("a.ts", "a/index.ts")

# The run that fails and its output, the statement, the runs that miss its file, and those that take it in.
CHECKERS = [
    ("tsc", TYPE_ERROR, TYPES, ["tsc src/b.ts", "tsc src/string.ts", "tsc lib/a.ts"], ["tsc src/b.ts ./src/a.ts"]),
    ("tsc", INDEX, TYPES, ["tsc src/b/index.ts", "tsc src/b/*.ts"], ["tsc /shop/src/a/index.ts", "tsc src/**/*.ts"]),
    ("tsc", INDEX, TYPES, ["tsc -p src/b/tsconfig.json"], ["tsc -p src/a/tsconfig.json"]),
    ("tsc src/a/index.ts", INDEX, TYPES, ["tsc src/b/index.ts"], ["cd src && tsc a/index.ts"]),
    ("tsc", TYPE_ERROR.replace("/", "\\"), TYPES, ["tsc src/b.ts"], ["tsc src/a.ts"]),
    ("tsc", TYPE_ERROR.replace("src", "my app"), TYPES, ["tsc 'my app/b.ts'"], ["tsc 'my app/a.ts'"]),
    ("mypy .", MYPY, TYPES, ["mypy src/cart.py", "mypy -p cart"], ["mypy src/a.py", "mypy -m src.a"]),
    ("eslint .", LINT_ERROR, LINT, ["eslint src/unused.ts", "eslint lib/src"], ["eslint src/a.ts", "eslint '**/*.ts'"]),
    ("ruff check", RUFF, LINT, ["ruff check src/a.py", "ruff check --exclude src/data.py"], ["ruff check src/data.py"]),
    ("ruff check", RUFF, LINT, ["ruff check /shop/lib/data"], ["ruff check --exclude lib/old.py"]),
    ("tsc", INDEX, TYPES, ["pnpm --filter @src/b exec tsc"], ["pnpm --filter @shop/a exec tsc"]),
    ("prettier -c .", "[warn] src/a.ts", "Formatting passes.", ["prettier -c lib/a.ts"], ["prettier -c src/a.ts"]),
    ("go vet ./...", "# m/a\na/a.go:3:2: unreachable code", LINT, ["go vet ./b"], ["go vet ./a/...", "go vet m/a"]),
    ("cargo clippy", CLIPPY, LINT, ["cargo clippy -p b"], ["cargo clippy -p core", "cargo clippy -p shop-core"]),
    ("rubocop", "lib/a.rb:1:1: C: Style/X: bad\n1 offense detected", LINT, ["rubocop lib/b.rb"], ["rubocop lib"]),
]
ROWS = {
    f"{number} {first}, then {second}": ([run(first, output, 1), run(second)], text, status)
    for number, (first, output, text, missing, meeting) in enumerate(CHECKERS)
    for status, seconds in (("contradicted", missing), ("backed", meeting))
    for second in seconds
}


@pytest.mark.parametrize(("steps", "text", "expected"), ROWS.values(), ids=ROWS)
def test_only_a_run_that_takes_in_the_file_clears_its_problem(steps, text, expected):
    assert statuses(steps, text) == expected


@pytest.mark.parametrize(("edited", "expected"), [("src/data.py", "backed"), ("src/a.py", "contradicted")])
def test_a_linters_problem_is_mended_only_in_its_own_file(edited, expected):
    assert statuses([run("ruff check", RUFF, 1), edit(edited), run("ruff check src/b.py")], LINT) == expected

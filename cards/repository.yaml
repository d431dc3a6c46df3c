# This repository's own card; it is no part of the example fleet. Run it with:
#   .venv/bin/scorecard verify cards/repository.yaml
# Each command prints its RESULT line only if its tool really ran, so a missing tool is BROKEN, never 0 errors.
agent: repository
timeout: 5m
criteria:
  - id: R1
    criterion: Errors that ruff reports
    command: |-
      out=$(.venv/bin/ruff check -q --exit-zero --output-format json-lines) && echo "RESULT: R1 = $(printf %s "$out" | grep -c .)"
    target: "= 0"
    current:
    met:
    inputs: [pyproject.toml, scorecard, checks, tests]

  - id: R2
    criterion: Errors that mypy --strict reports
    command: |-
      .venv/bin/mypy --no-color-output | awk '/^Success:/ {print "RESULT: R2 = 0"} /^Found [0-9]+ error/ {print "RESULT: R2 = " $2}'
    target: "= 0"
    current:
    met:
    inputs: [pyproject.toml, scorecard]

  - id: R3
    criterion: Lines in the package's longest Python file
    command: |-
      .venv/bin/python -c "import pathlib; print('RESULT: R3 =', max(len(p.read_bytes().splitlines()) for p in pathlib.Path('scorecard').rglob('*.py')))"
    target: <= 300
    current:
    met:
    inputs: [scorecard]

  - id: R4
    criterion: Broken import contracts
    command: |-
      .venv/bin/lint-imports --no-cache | awk '/^Contracts: [0-9]+ kept, [0-9]+ broken/ {print "RESULT: R4 = " $4}'
    target: "= 0"
    current:
    met:
    inputs: [pyproject.toml, scorecard]

"""The ways that a run ends early. Each message names its cause and the fix."""

from collections.abc import Iterable

from msgspec import Struct


class Problem(Struct, frozen=True):
    """One mistake in a file that a person wrote."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class UsageError(Exception):
    """Nothing ran, and the user can mend it."""


class InvalidFile(UsageError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line))
        super().__init__("\n".join(map(str, self.problems)))


class Fault(Exception):
    """The tool itself could not finish."""


class Interrupted(BaseException):
    def __init__(self, signal: int) -> None:
        self.signal = signal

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

    def __reduce__(self) -> tuple[object, ...]:
        """So that it can leave a process pool, with its message as masked."""
        return InvalidFile, (self.problems,), {"args": self.args}


class Fault(Exception):
    """The tool itself could not finish."""


class NoSandbox(Exception):
    """No sandbox can be made, so nothing is run. It is raised with the cause alone."""

    def __str__(self) -> str:
        return (
            f"nothing was run, because {self.args[0]}. Install bubblewrap and allow it user namespaces; or, as the "
            "owner, accept a plain copy, which is no sandbox, with `sandbox: {enabled: false}` in scorecard.yaml"
        )


class Interrupted(BaseException):
    def __init__(self, signal: int) -> None:
        self.signal = signal


class OutputClosed(Exception):
    """The reader of standard output has gone, as `head` does."""

"""The one error boundary: tells a user's mistake, a fault, a signal and a bug apart."""

import io
import os
from collections.abc import Callable, Sequence

from msgspec import Struct

from scorecard.model.errors import Fault, Interrupted, InvalidFile, OutputClosed, Problem, UsageError
from scorecard.model.exit_codes import FAULT, WRONG_USAGE
from scorecard.text.files import remedy

_CLOSED_PIPE = 128 + 13


class Ending(Struct, frozen=True):
    code: int
    # Why the command ended early, if it did.
    cause: str = ""
    problems: Sequence[Problem] = ()


def ending_of(action: Callable[[], int | None]) -> Ending:
    try:
        return Ending(action() or 0)
    except InvalidFile as error:
        _complain(str(error), prefix="")
        return Ending(WRONG_USAGE, str(error), error.problems)
    except UsageError as error:
        return _announced(WRONG_USAGE, str(error))
    except Interrupted as stop:
        return _announced(128 + stop.signal, f"stopped by signal {stop.signal}")
    except OutputClosed:
        return Ending(_CLOSED_PIPE)
    except Fault as fault:
        return _announced(FAULT, str(fault))
    except OSError as error:
        # Python's own wording would show an odd byte of the name in another way than we do.
        cause = f"{error.strerror}: {error.filename}" if error.filename else error
        return _announced(FAULT, f"{cause}. {remedy(error)}")
    except Exception as error:
        if ending := _as_wrong_words(error):
            return ending
        if os.environ.get("SCORECARD_DEBUG"):
            raise
        advice = "Report it with the output of a run under SCORECARD_DEBUG=1."
        return _announced(FAULT, f"this is a bug in scorecard ({error!r}). {advice}")


def _as_wrong_words(error: Exception) -> Ending | None:
    import click

    if not isinstance(error, click.ClickException):
        return None
    error.show(usage := io.StringIO())
    _complain(usage.getvalue().rstrip("\n"), prefix="")
    return Ending(WRONG_USAGE, error.format_message())


def _announced(code: int, cause: str) -> Ending:
    _complain(cause)
    return Ending(code, cause)


def _complain(message: str, prefix: str = "scorecard: ") -> None:
    # Most events of the hook end without a word, and should not wait for the formats and the masking.
    from scorecard.cli.output import complain

    complain(message, prefix)

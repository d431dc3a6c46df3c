"""The one error boundary: tells a user's mistake, a fault, a signal and a bug apart."""

import io
import os
from collections.abc import Callable

import click

from scorecard.cli.output import OutputClosed, complain
from scorecard.model.document import FAULT, WRONG_USAGE
from scorecard.model.errors import Fault, Interrupted, InvalidFile, UsageError
from scorecard.text.files import remedy

_CLOSED_PIPE = 128 + 13


def exit_code_of(action: Callable[[], int | None]) -> int:
    try:
        return action() or 0
    except click.ClickException as error:
        error.show(usage := io.StringIO())
        complain(usage.getvalue().rstrip("\n"), prefix="")
        return WRONG_USAGE
    except UsageError as error:
        complain(str(error), prefix="" if isinstance(error, InvalidFile) else "scorecard: ")
        return WRONG_USAGE
    except Interrupted as stop:
        complain(f"stopped by signal {stop.signal}")
        return 128 + stop.signal
    except OutputClosed:
        return _CLOSED_PIPE
    except Fault as fault:
        complain(str(fault))
    except OSError as error:
        # Python's own wording would show an odd byte of the name in another way than we do.
        cause = f"{error.strerror}: {error.filename}" if error.filename else error
        complain(f"{cause}. {remedy(error)}")
    except Exception as error:
        if os.environ.get("SCORECARD_DEBUG"):
            raise
        complain(f"this is a bug in scorecard ({error!r}). Report it with the output of a run under SCORECARD_DEBUG=1.")
    return FAULT

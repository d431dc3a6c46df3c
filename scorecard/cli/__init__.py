"""The command line: a file for each command, and the one error boundary."""

import gc
import os
import signal
import sys
from typing import NoReturn

import click

from scorecard.cli.groups import scorecard
from scorecard.cli.output import OutputClosed, complain
from scorecard.document import FAULT, WRONG_USAGE
from scorecard.errors import Fault, Interrupted, InvalidFile, UsageError
from scorecard.files import remedy

_CLOSED_PIPE = 128 + 13


def main() -> NoReturn:
    # A run builds large trees and few cycles; the default threshold would walk them over and over.
    gc.set_threshold(200_000)
    for number in _stop_signals():
        signal.signal(number, _interrupt)
    sys.exit(_exit_code())


def _stop_signals() -> list[signal.Signals]:
    hangups = [getattr(signal, name) for name in ("SIGHUP", "SIGQUIT") if hasattr(signal, name)]
    # Under nohup a hangup stays ignored.
    return [signal.SIGINT, signal.SIGTERM, *(each for each in hangups if signal.getsignal(each) != signal.SIG_IGN)]


def _interrupt(number: int, frame: object) -> None:
    # A second Ctrl-C must not cut short the ending of the children.
    for each in _stop_signals():
        signal.signal(each, signal.SIG_IGN)
    raise Interrupted(number)


def _exit_code() -> int:
    try:
        return int(scorecard.main(prog_name="scorecard", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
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
        complain(f"{error}. {remedy(error)}")
    except Exception as error:
        if os.environ.get("SCORECARD_DEBUG"):
            raise
        complain(f"this is a bug in scorecard ({error!r}). Report it with the output of a run under SCORECARD_DEBUG=1.")
    return FAULT

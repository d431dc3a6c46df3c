"""The command line: a file for each command."""

import gc
import signal
import sys
from typing import NoReturn

from scorecard.cli.boundary import exit_code_of
from scorecard.cli.groups import scorecard
from scorecard.errors import Interrupted


def main() -> NoReturn:
    # A run builds large trees and few cycles; the default threshold would walk them over and over.
    gc.set_threshold(200_000)
    for number in _stop_signals():
        signal.signal(number, _interrupt)
    sys.exit(exit_code_of(lambda: scorecard.main(prog_name="scorecard", standalone_mode=False)))


def _stop_signals() -> list[signal.Signals]:
    hangups = [getattr(signal, name) for name in ("SIGHUP", "SIGQUIT") if hasattr(signal, name)]
    # Under nohup a hangup stays ignored.
    return [signal.SIGINT, signal.SIGTERM, *(each for each in hangups if signal.getsignal(each) != signal.SIG_IGN)]


def _interrupt(number: int, frame: object) -> None:
    # A second Ctrl-C must not cut short the ending of the children.
    for each in _stop_signals():
        signal.signal(each, signal.SIG_IGN)
    raise Interrupted(number)

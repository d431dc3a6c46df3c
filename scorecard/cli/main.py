"""The command line: a file for each command."""

import gc
import os
import signal
import sys
from typing import NoReturn

from scorecard.cli import first_import  # noqa: F401
from scorecard.cli.boundary import Ending, ending_of
from scorecard.cli.invocation import Invocation
from scorecard.model.errors import Interrupted
from scorecard.model.wording import encodable


def main() -> NoReturn:
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        # Python could not even ask for a file whose name is beyond ASCII. Unlike PYTHONUTF8, this reaches no command.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A run builds large trees and few cycles; the default threshold would walk them over and over.
    gc.set_threshold(200_000)
    for number in _stop_signals():
        signal.signal(number, _interrupt)
    if hasattr(signal, "SIGCHLD"):
        # A parent that ignores it hands that on, and the system would then discard every command's exit status.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    invocation = Invocation()
    ending = ending_of(lambda: _run(invocation))
    if ending.code and _answers_a_client():
        if ending.code < 128:
            ending_of(lambda: _tell_the_client(ending))
            # To a coding agent exit 2 means "keep working", and no error of ours may say that.
            ending = Ending(0)
    elif ending.cause:
        ending_of(lambda: _report_early_end(invocation, ending))
    gc.freeze()  # spares the collection of everything at exit
    sys.exit(ending.code)


def _run(invocation: Invocation) -> int | None:
    if (agent := _agent_of_an_installed_hook()) is not None:
        from scorecard.cli.hook_event import answer_event

        answer_event(agent, None)
        return None
    from scorecard.cli.groups import scorecard

    # On Windows click would expand a measure's globs and regular expressions as file names.
    code: int | None = scorecard.main(
        prog_name="scorecard", standalone_mode=False, windows_expand_args=False, obj=invocation
    )
    return code


def _agent_of_an_installed_hook() -> str | None:
    """A person waits for the hook on every turn, so the words that `hook install` writes are read without click."""
    match sys.argv[1:]:
        case _ if os.environ.get("SCORECARD_OWNERS"):
            return None
        case ["hook"]:
            return ""
        case ["hook", "--agent", name]:
            return encodable(name)
    return None


def _report_early_end(invocation: Invocation, ending: Ending) -> None:
    from scorecard.cli.ending_early import report_early_end

    report_early_end(sys.argv[1:], invocation, ending)


def _tell_the_client(ending: Ending) -> None:
    from scorecard.cli.hook_event import tell_of

    tell_of(ending.cause)


def _answers_a_client() -> bool:
    """Read from the bare words, since a mistake in them may be what ended the run."""
    from scorecard.cli.groups import scorecard

    takes_a_value = {
        name for option in scorecard.params if not getattr(option, "is_flag", False) for name in option.opts
    } | {"--agent"}
    pairs = zip(sys.argv, sys.argv[1:], strict=False)
    names = [word for before, word in pairs if word[:1] != "-" and before not in takes_a_value]
    is_typed = bool(sys.stdin and sys.stdin.isatty())
    return names[:1] == ["hook"] and {"install", "uninstall"}.isdisjoint(names) and not is_typed


def _stop_signals() -> list[signal.Signals]:
    hangups = [getattr(signal, name) for name in ("SIGHUP", "SIGQUIT") if hasattr(signal, name)]
    # Under nohup a hangup stays ignored.
    return [signal.SIGINT, signal.SIGTERM, *(each for each in hangups if signal.getsignal(each) != signal.SIG_IGN)]


def _interrupt(number: int, frame: object) -> None:
    # A second Ctrl-C must not cut short the ending of the children.
    for each in _stop_signals():
        signal.signal(each, signal.SIG_IGN)
    raise Interrupted(number)

"""A reused process that answers `scorecard measure …` commands: a line of JSON in, a line of JSON out."""

import json
import os
import sys

import click

from scorecard.measures.commands import Caller, measure
from scorecard.model.errors import UsageError
from scorecard.model.exit_codes import WRONG_USAGE
from scorecard.model.wording import encodable


def answer(folder: str, arguments: list[str]) -> tuple[int, str, str]:
    """The exit code, standard output and standard error."""
    printed: list[str] = []
    command: click.Command = measure
    name, rest = "scorecard measure", arguments
    # To go through the group is a fifth of the time of a small measure, and only words the error for an unknown kind.
    if arguments and arguments[0] in measure.commands:
        command, name, rest = measure.commands[arguments[0]], f"{name} {arguments[0]}", arguments[1:]
    try:
        os.chdir(folder)
        with command.make_context(name, rest, obj=Caller(printed.append)) as context:
            command.invoke(context)
    except click.exceptions.Exit:
        pass
    except click.ClickException as error:
        return WRONG_USAGE, "", f"Error: {error.format_message()}\n"
    except (UsageError, OSError) as error:
        return WRONG_USAGE, "", f"scorecard: {error}\n"
    return 0, "".join(printed), ""


def main() -> None:
    # Whatever a library prints must not end up among the answers.
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    for line in sys.stdin.buffer:
        code, *streams = answer(*json.loads(line))
        answers.write(json.dumps([code, *map(encodable, streams)]).encode() + b"\n")
        answers.flush()


if __name__ == "__main__":
    main()

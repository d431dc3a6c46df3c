"""How far this invocation has come, for when it ends early."""

from msgspec import Struct


class Invocation(Struct):
    entered_folder: bool = False
    wrote_output: bool = False
    wrote_page: bool = False
    pinged: bool = False


def current() -> Invocation:
    import click

    return click.get_current_context().ensure_object(Invocation)

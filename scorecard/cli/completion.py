import click
from click.shell_completion import get_completion_class

from scorecard.cli.output import emit


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that gives a shell tab completion.

    For example, in ~/.bashrc: eval "$(scorecard completion bash)"
    """
    completion = get_completion_class(shell)
    assert completion, "click knows these four"
    emit(completion(context.find_root().command, {}, "scorecard", "_SCORECARD_COMPLETE").source() + "\n")

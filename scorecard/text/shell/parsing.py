"""From a text to its steps."""

from functools import lru_cache

from scorecard.text.shell.steps import Call, Step
from scorecard.text.shell.words import plain_words


@lru_cache(maxsize=1024)
def steps_of(text: str, shell: str = "sh") -> list[Step]:
    """What a shell would do with the text. The grammars take long to import, so a plain command does without them."""
    text = text.strip()
    if shell == "pwsh":
        if words := plain_words(text.replace("\\", "/")):
            return [Call(words)]
        from scorecard.text.shell.powershell import powershell_steps

        return powershell_steps(text)
    if words := plain_words(text):
        return [Call(words)]
    if not text:
        return []
    from scorecard.text.shell.bash import bash_steps

    return bash_steps(text)

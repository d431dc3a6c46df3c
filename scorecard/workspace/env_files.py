"""Learns the secrets of `.env` files."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from string import Template

from scorecard.model.patterns import lazy_regex
from scorecard.text.decoding import decode
from scorecard.text.masking.learning import learn_settings, learn_text
from scorecard.text.masking.names import looks_random

_READ_LIMIT = 1_000_000
_ENV_FILE = lazy_regex(r"\.env(?:[.-].+|rc)?|.+\.env", re.IGNORECASE)
_EXAMPLE = lazy_regex(r"example|sample|template|\.dist$", re.IGNORECASE)


def is_env_file(path: str) -> bool:
    return bool(_ENV_FILE.fullmatch(os.path.basename(path)))


def env_files_in(folder: str) -> list[str]:
    with suppress(OSError, ValueError):
        return [os.path.join(folder, name) for name in os.listdir(folder) if _ENV_FILE.fullmatch(name)]
    return []


def start_of(path: str) -> str:
    """Empty for what cannot be read, and for a pipe or a device, which might never end."""
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return decode(file.read(_READ_LIMIT))
    return ""


def learn_env_file(path: str) -> None:
    if not (text := start_of(path)):
        return
    # An example is full of ordinary words, but now and then someone pastes a real key into it.
    is_example = _EXAMPLE.search(os.path.basename(path))
    learn_settings((name, value) for name, value in _settings(text) if not is_example or looks_random(value))


def _settings(text: str) -> Iterator[tuple[str, str]]:
    # The parser alone: `dotenv_values` logs each line that it cannot read, and keeps only a name's last value.
    from dotenv.parser import parse_stream

    earlier: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(text)):
        if binding.error:
            learn_text(binding.original.string)
        elif binding.key and binding.value:
            yield binding.key, binding.value
            if "$" in binding.value:
                # Only one level deep, so that lines that double each other cannot fill the memory.
                yield binding.key, Template(binding.value[:1000]).safe_substitute(earlier)
            earlier[binding.key] = binding.value[:1000]

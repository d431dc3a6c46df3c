"""Every name of ruamel.yaml that is not its public interface. Check these before raising its upper bound."""

import io
from collections.abc import Iterator
from typing import Any

from _ruamel_yaml import CParser
from ruamel.yaml import YAML
from ruamel.yaml.reader import Reader, ReaderError

__all__ = ["ReaderError", "encoding_of", "events_from_c_parser", "has_tag"]


def encoding_of(content: bytes) -> str:
    """UTF-8 or UTF-16, by YAML's own rule."""
    return str(Reader(io.BytesIO(content), loader=YAML()).encoding)


def events_from_c_parser(text: str) -> Iterator[Any]:
    return iter(CParser(text).get_event, None)


def has_tag(event: Any) -> bool:
    return event.ctag is not None

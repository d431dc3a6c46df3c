"""The patterns by which a lesson's words are read. They lie in languages/, one file to a language."""

import re
import tomllib
from functools import cache
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from typing import Any

_PART = re.compile(r"<([a-z]+)>")


@cache
def _languages() -> dict[str, dict[str, Any]]:
    paths = sorted((Path(__file__).parent / "languages").glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}


@cache
def pattern(name: str) -> re.Pattern[str]:
    """Of all languages at once, since one lesson may mix them."""
    choices = (
        _with_parts(choice, language["parts"])
        for language in _languages().values()
        for choice in language["patterns"][name]
    )
    # With ASCII, a Chinese character beside an English word is a word boundary.
    return re.compile("|".join(choices), re.ASCII)


def _with_parts(choice: str, parts: dict[str, list[str]]) -> str:
    return _PART.sub(lambda part: f"(?:{'|'.join(parts[part[1]])})", choice)


@cache
def _plain_characters() -> dict[int, int]:
    traditional = {ord(pair[0]): ord(pair[1]) for pair in _languages()["zh"]["traditional"].split()}
    return traditional | str.maketrans(ascii_uppercase + "’", ascii_lowercase + "'")


def plain(text: str) -> str:
    """As the patterns expect it: in lower case and simplified characters. Each character keeps its place."""
    return text.translate(_plain_characters())


def prompts_for(text: str) -> dict[str, str]:
    """The wording of questions, in the language of this text. An English one may quote a little Chinese."""
    is_chinese = len(re.findall("[\u4e00-\u9fff]", text)) > len(re.findall(r"(?<!\S)[A-Za-z]+(?!\S)", text))
    prompts: dict[str, str] = _languages()["zh" if is_chinese else "en"]["prompts"]
    return prompts

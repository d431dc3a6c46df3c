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
    """The pattern of this name, for all languages at once, since one lesson may mix them."""
    choices = (
        _with_parts(choice, language["parts"])
        for language in _languages().values()
        for choice in language["patterns"][name]
    )
    # With ASCII, a Chinese character beside an English word is a word boundary.
    return re.compile("|".join(choices), re.ASCII)


def _with_parts(choice: str, parts: dict[str, list[str]]) -> str:
    return _PART.sub(lambda part: f"(?:{_with_parts('|'.join(parts[part[1]]), parts)})", choice)


@cache
def _plain_characters() -> dict[int, int]:
    traditional = {ord(pair[0]): ord(pair[1]) for pair in _languages()["zh"]["traditional"].split()}
    return traditional | str.maketrans(ascii_uppercase + "’", ascii_lowercase + "'")


def folded(text: str) -> str:
    """As the patterns expect it: in lower case and simplified characters. Each character keeps its place."""
    return text.translate(_plain_characters())


def phrases_in(text: str) -> list[str]:
    """What stands between its stops, prepositions and helping verbs."""
    ends = (pattern(name).finditer(folded(text)) for name in ("sentence_end", "clause_end", "phrase_end"))
    phrases, start = [], 0
    for begin, end in [*sorted(found.span() for each in ends for found in each), (len(text), len(text))]:
        if phrase := text[start:begin].strip():
            phrases.append(phrase[0].lower() + phrase[1:] if phrase.startswith(("The ", "A ", "An ")) else phrase)
        start = max(start, end)
    return phrases


def prompts_for(text: str) -> dict[str, str]:
    """The wording of questions, in the language of this text. An English one may quote a little Chinese."""
    is_chinese = len(re.findall("[\u4e00-\u9fff]", text)) > len(re.findall(r"(?<!\S)[A-Za-z]+(?!\S)", text))
    prompts: dict[str, str] = _languages()["zh" if is_chinese else "en"]["prompts"]
    return prompts

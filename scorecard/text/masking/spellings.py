"""The ways in which a program may print a value."""

import json
import re
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.names import SHORTEST

_NEVER_ESCAPED = lazy_regex(r"[\w.-]*+", re.ASCII)
_URL_ESCAPE = lazy_regex(r"%[0-9A-F]{2}")
# What each common encoder leaves alone: Python's with and without `safe`, JavaScript's two, and that of requests.
_KEPT_IN_URLS = ("", "/", "!'()*", "!#$&'()*+,/:;=?@", "!#$%&'()*+,/:;=?@[]")


def spellings(value: str) -> set[str]:
    """As it is, line by line, between the quotes of JSON, YAML or Python, and encoded for a URL or decoded from one."""
    if len(value) < SHORTEST or _NEVER_ESCAPED.fullmatch(value):
        return {value}
    found = {line.strip() for line in value.splitlines()}
    for plain in {value, unquote(value), unquote_plus(value)}:
        found |= {plain, *_quoted(plain), *_url_encoded(plain)}
    return found


def _quoted(value: str) -> set[str]:
    in_json = {json.dumps(value, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)}
    with_escaped_slashes = {each.replace("/", "\\/") for each in in_json}
    return {*in_json, *with_escaped_slashes, value.replace("'", "''"), repr(value)[1:-1]}


def _url_encoded(value: str) -> set[str]:
    content = value.encode(errors="replace")
    encoded = {quote_plus(content), *(quote(content, safe=kept) for kept in _KEPT_IN_URLS)}
    return encoded | {_URL_ESCAPE.sub(lambda escape: escape[0].lower(), each) for each in encoded}

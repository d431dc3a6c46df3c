"""Secrets that show by their shape: tokens, passwords in URLs and headers, and private keys."""

import re
from collections.abc import Iterator

from scorecard.model.patterns import lazy_regex

Span = tuple[int, int]

# Each maker's prefix, and what follows it. Most lengths are below the real ones, so that a cut token is found too.
_TOKENS = (
    (r"gh[opusr]_", r"[A-Za-z0-9]{20,}+"),  # GitHub
    (r"github_pat_", r"\w{20,}+"),
    (r"gl(?:pat|ptt|rt|dt)-", r"[\w-]{20,}+(?:\.\w++)*+"),  # GitLab
    (r"sk-(?:ant|proj|svcacct|admin|or)-", r"[\w-]{20,}+"),  # Anthropic, OpenAI, OpenRouter
    (r"sk-", r"[A-Za-z0-9]{20,}+"),  # OpenAI, and the many that copy its interface
    (r"[sr]k_(?:live|test|prod)_", r"[A-Za-z0-9]{10,}+"),  # Stripe
    (r"xox[abeoprs]-|xapp-", r"[A-Za-z0-9-]{10,}+"),  # Slack
    (r"AKIA|ASIA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),  # AWS
    (r"AIza", r"[\w-]{30,}+"),  # Google
    (r"LTAI", r"[A-Za-z0-9]{12,}+"),  # Alibaba Cloud
    (r"hf_|npm_|pplx-|lin_api_|ntn_", r"[A-Za-z0-9]{30,}+"),  # Hugging Face, npm, Perplexity, Linear, Notion
    (r"pypi-AgE", r"[\w-]{20,}+"),
    (r"do[opr]_v1_|shp(?:at|ca|pa|ss)_|dapi", r"[a-fA-F0-9]{32,}+"),  # DigitalOcean, Shopify, Databricks
    (r"hv[sb]\.", r"[\w-]{24,}+"),  # Vault
    (r"SG\.", r"[\w-]{16,64}+\.[\w-]{16,}+"),  # SendGrid
    (r"AGE-SECRET-KEY-1", r"[A-Z0-9]{20,}+"),
    (r"eyJ", r"[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]++)*+"),  # JSON Web Tokens
)
_PREFIX = lazy_regex("|".join(prefix for prefix, _ in _TOKENS))
# A token may follow a spelt-out line break, or an escape in a URL.
_TOKEN = lazy_regex(
    r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
    f"({'|'.join(f'(?:{prefix}){rest}' for prefix, rest in _TOKENS)})",
    re.ASCII,
)
_NO_VARIABLE = r"(?![$%{<])"
_WORD = rf"""{_NO_VARIABLE}([^\s"']++)"""
_CREDENTIALS = r"[\w.~+/=:-]"
# Between two words of a command, which may be printed as a list.
_GAP = r"""(?: |\\?["'], ?\\?["'])"""
# A password may hold a slash, but in https://host:8080/a@b the colon is a port's, and in file://C:/a@b a drive's.
_URL_PASSWORD = (
    r"://(?:(?<!file://)(?<!http://)(?<!https://)(?P<account>(?!localhost:)[\w-]{1,200}+:)|[^\s/:@]{0,200}+:)"
    r"(?!\$\{?[A-Z_]+\}?@)"
    r"""([^\s/]{1,500}|(?(account)|(?![0-9]{0,5}/))(?![$%{<]|[0-9a-f:]*+\])[^\s@"']{1,500}+)@"""
)
# By a word that the text must hold in lower case. The last group is the secret.
_IN_CONTEXT = {
    "://": lazy_regex(_URL_PASSWORD),
    "hooks.slack.com": lazy_regex(r"hooks\.slack\.com/\w++/([\w/]{20,}+)", re.ASCII),
    "authorization": lazy_regex(
        rf"""(?i:authorization)\\?["']?\]?[ \t]?[:=][ \t]*+\\?["']?"""
        rf"(?:(?i:bearer|basic|token|bot|apikey|negotiate)[ \t]++|(?![A-Za-z]++(?!{_CREDENTIALS})))"
        rf"({_CREDENTIALS}{{4,}}+)",
        re.ASCII,
    ),
    # Without its header the word is also prose, as in "Bearer authentication".
    "bearer": lazy_regex(
        rf"(?i:\bbearer)[ \t]++(?![A-Za-z][a-z]{{0,15}}+[.:]?(?!{_CREDENTIALS})|\w++=\")({_CREDENTIALS}{{8,}}+)",
        re.ASCII,
    ),
    "curl": lazy_regex(
        rf"""curl\b[^\n|;]{{0,300}}?{_GAP}(?:-u{_GAP}?|--user(?:=|{_GAP}))["']?[^\s:]{{0,200}}:{_WORD}"""
    ),
    "mysql": lazy_regex(rf"""mysql\w{{0,9}}(?={_GAP})[^\n|;]{{0,300}}?{_GAP}-p["']?{_NO_VARIABLE}([^\s"';]++)"""),
    "sshpass": lazy_regex(rf"""sshpass{_GAP}-p{_GAP}?["']?{_WORD}"""),
}
_CONTEXT = lazy_regex("|".join(map(re.escape, _IN_CONTEXT)))

_KEY_EDGE = lazy_regex(r"-----(BEGIN|END)[ A-Z0-9]{0,40}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINES = lazy_regex(r"(?:(?:\s|\\[nr])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++))++")
# Read backwards from the closing line.
_KEY_LINES_BEFORE = lazy_regex(r"(?:\s*+[A-Za-z0-9+/=\\]++(?=[ \t]*+(?:[\r\n…]|\Z)))++")
_KEY_MATERIAL = lazy_regex(r"[A-Za-z0-9+/=-]{6}")


def shape_spans(text: str) -> Iterator[Span]:
    if _PREFIX.search(text):
        yield from (match.span(1) for match in _TOKEN.finditer(text))
    if _CONTEXT.search(lowered := text.lower()):
        for word, pattern in _IN_CONTEXT.items():
            if word in lowered:
                yield from (match.span(pattern.groups) for match in pattern.finditer(text))
    if "PRIVATE KEY" in text:
        for start, end in _key_bodies(text):
            body = text[start:end]
            if _KEY_MATERIAL.search(body):
                yield end - len(body.lstrip()), start + len(body.rstrip())


def _key_bodies(text: str) -> Iterator[Span]:
    """What lies between a key's first line and its last. Output that was cut may lack either."""
    start, is_open = 0, False
    for edge in _KEY_EDGE.finditer(text):
        if edge[1] == "END" and is_open:
            yield start, edge.start()
        elif edge[1] == "END":
            if lines := _KEY_LINES_BEFORE.match(text[start : edge.start()][::-1]):
                yield edge.start() - lines.end(), edge.start()
        elif lines := _KEY_LINES.match(text, edge.end()):
            yield lines.span()
        start, is_open = edge.end(), edge[1] == "BEGIN"

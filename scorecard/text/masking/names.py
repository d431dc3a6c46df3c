"""Which names hold secrets, and which values under such a name are none."""

import re
from functools import lru_cache

from scorecard.model.patterns import lazy_regex
from scorecard.text.masking.shapes import shape_spans

MASK = "***"
SHORTEST = 4
# Each secret name holds one of these, so a text without any needs no closer look.
CLUE = lazy_regex("token|secret|pass|pwd|pat(?!h)|key|credential")

_PLAINLY_SECRET = lazy_regex(r"TOKEN|SECRET|PASSW|CREDENTIAL|(?<![A-Z])(?:API)?KEY(?![A-Z])", re.IGNORECASE)
# Around language models, a number under such a name is a count.
_TOKEN_COUNT = lazy_regex(r"TOKENS|TOKEN_?(?:LIMIT|COUNT|BUDGET|TTL)|_(?:LENGTH|SIZE|SECONDS|DAYS)$", re.IGNORECASE)
_WORD_START = lazy_regex(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Za-z])(?=[0-9])")

# The next patterns see a name as `words_of` spells it.
_ABBREVIATION = lazy_regex(
    r"(?:^|_)(?:(?:DB|PG|SSH|SMTP|MAIL|FTP|[A-Z]*SQL|REDIS|LDAP|ROOT|ADMIN|USER|STORE|KEY)?(?:PASS|PWD)|PASSPHRASE)(?:_|$)"
)
_ACCESS_TOKEN = lazy_regex(r"(?:^|_)PAT(?:_|$)")
_DESCRIBES = lazy_regex(
    r"_(?:FILE|PATH|DIR|NAME|TYPE|KIND|FIELD|COLUMN|HEADER|PREFIX|ENV|VAR|ENDPOINT|STDIN|POLICY|MODE|STATUS|FAIL"
    r"|RATE|RATIO|PCT|PERCENT|COUNT|TOTAL|MARK|SCORE|THRESHOLD|LIMIT|BUDGET|USAGE|FOUND"
    r"|LEN|LENGTH|SIZE|TTL|TIMEOUT|EXPIRY|SECONDS|DAYS|AGE|AT|ERROR|EXCEPTION|WARNING)$"
    r"|TOKENI[SZ]|SECRETAR|^NO_"
)
_COUNTS = lazy_regex(r"TOKENS|(?:^|_)(?:TESTS?|CHECKS?|CASES?|ROWS|N|NUM|COUNT|TOTAL|MIN|MAX)_(?:PASS|TOKEN|KEY)$")
_KEY_OF_DATA = lazy_regex(
    r"(?:^|_)(?:SORT|PRIMARY|FOREIGN|UNIQUE|CACHE|PARTITION|GROUP|JOIN|ROW|INDEX|LOOKUP|OBJECT|PUBLIC|IDEMPOTENCY)_KEY$"
)

_SETTING = lazy_regex(r"true|false|none|null|skip|infinity", re.IGNORECASE)
_NUMBER = lazy_regex(r"[+-]?[0-9][0-9.,/]*+[%kKM]?")
_MEASUREMENT = lazy_regex(r"[0-9]{1,3}|[0-9]*+[./][0-9]++|[0-9.]{1,5}+(?:%|m?s)")
_PATH = lazy_regex(r"(?:~|\.\.?|/[a-z_.]++|/Users)/\S*+|[A-Z]:\\.*")
_PATTERN = lazy_regex(r"[\s*?^$\[|\\]")
_STAND_IN = lazy_regex(
    r"\$[{(].*|(?-i:\$(?:[A-Z]*+_[A-Z_0-9]*+|[A-Z]++[0-9]?|[0-9]|[a-z]++_[a-z_]++))"
    r"|<.*>|\{\{.*|[x*._-]++|(?:your|insert|replace|enter)[-_ ].*|.*[-_ ]here"
    r"|change[-_]?(?:me|this|it)|placeholder|redacted|example|sample|dummy|todo|default|disabled|enabled"
    r"|password|secret|token|postgres|mysql|redis|admin|root|user|guest|test|testing|local|development|pass|fail",
    re.IGNORECASE | re.DOTALL,
)


def words_of(name: str) -> str:
    """`dbPass`, `db.pass` and `--db-pass` are all DB_PASS."""
    return re.sub(r"[\W_]+", "_", _WORD_START.sub("_", name)).strip("_").upper()


def is_secret(name: str, value: str) -> bool:
    """Whether a variable must stay with its owner."""
    return bool(_PLAINLY_SECRET.search(name) or _abbreviates(name, value) or any(shape_spans(value)))


def holds_secret(name: str, value: str) -> bool:
    """Whether the value of a variable is to be masked."""
    if _PLAINLY_SECRET.search(name):
        return not (value.isdecimal() and _TOKEN_COUNT.search(name))
    return _abbreviates(name, value)


def _abbreviates(name: str, value: str) -> bool:
    """PASS, PWD and PAT also stand for a verdict, a folder and a pattern, which the value gives away."""
    if not CLUE.search(name.lower()) or not names_a_secret(name):
        return False
    return value == MASK or _can_be_secret(name, value)


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    """For names in text and in files, of which far more are innocent than in an environment."""
    words = words_of(name)
    if _DESCRIBES.search(words) or _KEY_OF_DATA.search(words) or words in ("PASS", "PWD", "PAT"):
        return False
    plainly = _PLAINLY_SECRET.search(name) or _PLAINLY_SECRET.search(words)
    return bool(plainly or _ABBREVIATION.search(words) or _ACCESS_TOKEN.search(words))


def is_secret_variable(name: str) -> bool:
    """For a name in running text. The file secrets.py is no variable, and neither is token.expires."""
    return bool(CLUE.search(name.rpartition(".")[2].lower())) and names_a_secret(name)


def assigns_a_secret(name: str, value: str) -> bool:
    return names_a_secret(name) and _can_be_secret(name, value)


def _can_be_secret(name: str, value: str) -> bool:
    if not value or _SETTING.fullmatch(value) or _MEASUREMENT.fullmatch(value) or _PATH.fullmatch(value):
        return False
    words = words_of(name)
    if _NUMBER.fullmatch(value):
        return not _COUNTS.search(words)
    is_pattern = _ACCESS_TOKEN.search(words) and _PATTERN.search(value)
    return not is_pattern


def is_setting(value: str) -> bool:
    return len(value) < SHORTEST or bool(_SETTING.fullmatch(value))


def is_stand_in(value: str) -> bool:
    """What people write where a secret would go. To hide it everywhere would eat ordinary words."""
    return bool(_STAND_IN.fullmatch(value))


def looks_random(value: str) -> bool:
    return len(value) >= 16 and any(map(str.isdigit, value)) and any(map(str.isalpha, value))

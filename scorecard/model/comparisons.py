"""The words and signs that make a number a limit, in English and Chinese: `at least 5`, `不超过 2`, `8 份以上`."""

import re

from scorecard.model.patterns import lazy_regex

_OPPOSITES = {"<": ">=", ">": "<=", "=": "!="}
_SIMPLIFIED = str.maketrans("於過內間為須應滿許與﹤﹥～〜（）", "于过内间为须应满许与<>~~()")


def _by_word(words_of_sign: dict[str, str]) -> dict[str, str]:
    return {word: sign for sign, words in words_of_sign.items() for word in words.split("|")}


# Each of these may be denied: `no more than`, `不得超过`.
_DENIABLE = _by_word(
    {
        "<": "less than|fewer than|lower than|smaller than|under|below|小于|少于|低于|短于",
        ">": "more than|greater than|higher than|larger than|over|above|exceed|exceeds|exceeding"
        "|大于|多于|高于|长于|超过|超出",
        "=": "equal to|equal|equals|等于|为",
    }
)
_DENIALS = ("no ", "not ", "not be ", "not to ", "never ", "不", "不得", "不能", "不应", "不可", "不许", "未")
_BEFORE = (
    _DENIABLE
    | {denial + word: _OPPOSITES[sign] for denial in _DENIALS for word, sign in _DENIABLE.items()}
    | _by_word(
        {
            "<": "<|不到|不足|不满|未满",
            ">": ">",
            "<=": "<=|=<|≤|≦|⩽|≯|at most|up to|within|max|maximum|maximum of|less than or equal to"
            "|最多|至多|最高|最大|最长|上限|不超|小于等于|小于或等于|低于或等于|少于或等于",
            ">=": ">=|≥|≧|⩾|≮|at least|min|minimum|minimum of|greater than or equal to|more than or equal to"
            "|至少|最少|最低|最小|最短|起码|下限|大于等于|大于或等于|高于或等于|多于或等于",
            "=": "=|==|exactly|恰好|正好",
            "!=": "!=|≠|<>",
        }
    )
)
_AFTER = _by_word(
    {
        "<=": " or less| or fewer| or lower| or below| or under| and below| and under| at most| max| maximum"
        "|以下|及以下|或以下|(含)以下|以下(含)|以内|及以内|(含)以内|以内(含)|之内|内|或更少|或更低|封顶",
        ">=": " or more| or greater| or higher| or above| or over| and above| and over| and up| at least| minimum"
        "|以上|及以上|或以上|(含)以上|以上(含)|或更多|或更高",
        "<": "(不含)以下|以下(不含)|(不含)以内|以内(不含)",
        ">": "(不含)以上|以上(不含)",
    }
)
_OBLIGATION = lazy_regex(
    r"(?:must|should) (?:be )?|(?:必须|须|应当|应该|应|需要|需|要)? ?(?:(?:保持|控制)?在)? ?", re.I
)
_RANGES = (
    r"between (.+) and (.+)",
    r"(?:from )?(.+) to (.+)",
    r"(?:介于|从)?(.+?)[到至~](.+?)(?:之间)?",
    r"(?:介于)?(.+?)[和与](.+?)之间",
)
# As a unit, each of these would make a limit or a guess mean "equal to".
_HEDGE = lazy_regex(
    r"(?i:about|approx|approximately|roughly|more|less|fewer|plus|over|under|above|below|tops|least|most)"
    r"|.*(?:上下|前后|以外|之外|之上|之下|不到|不足|有余|出头|为止|上限|下限|[至最更][多少高低]|封顶|内|.起)"
)


def normalised(text: str) -> str:
    """In simplified characters, and without a leading `must be` or `必须`."""
    text = text.translate(_SIMPLIFIED)
    obligation = _OBLIGATION.match(text)
    return text[obligation.end() :] if obligation else text


def leading_sign(text: str) -> tuple[str, str]:
    """The sign that the first words stand for, if any, and the rest."""
    lowered = text.lower()
    word = max((word for word in _BEFORE if lowered.startswith(word)), key=len, default="")
    return (_BEFORE[word], text[len(word) :].lstrip(" :：")) if word else ("", text)


def trailing_sign(text: str) -> tuple[str, str]:
    """The sign that the last words stand for, if any, and the rest."""
    lowered = text.lower()
    word = max((word for word in _AFTER if lowered.endswith(word)), key=len, default="")
    return (_AFTER[word], text[: -len(word)]) if word else ("", text)


def ends_of_range(text: str) -> tuple[str, str] | None:
    """`3 到 5` has two ends. `不到 5` and `up to 5` have one."""
    for pattern in _RANGES:
        if (match := re.fullmatch(pattern, text, re.IGNORECASE)) and all(
            re.search(r"\d", end) for end in match.groups()
        ):
            return match[1], match[2]
    return None


def is_a_distance(text: str) -> bool:
    """Whether it says "within", which a negative number cannot follow."""
    return "内" in normalised(text) or "within" in text.lower()


def is_hedge(unit: str) -> bool:
    return bool(_HEDGE.fullmatch(unit))

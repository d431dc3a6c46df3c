"""Times and durations as people write them. A time is seconds since the epoch."""

import re
import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from scorecard.model.patterns import lazy_regex

HOUR = 3600.0
DAY = 24 * HOUR
WEEK = 7 * DAY
MONTH = 30 * DAY

_UNITS = {
    0.001: "ms 毫秒",
    1.0: "s sec secs second seconds 秒",
    60.0: "m min mins minute minutes 分 分钟",
    HOUR: "h hr hrs hour hours 小时",
    DAY: "d day days 天",
    WEEK: "w week weeks 周",
}
_SECONDS = {"": 1.0} | {word: seconds for seconds, words in _UNITS.items() for word in words.split()}
_AMOUNT = r"[0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+"
_PART = lazy_regex(rf"({_AMOUNT})\s*({'|'.join(sorted(_SECONDS, key=len, reverse=True))})")
# Bare seconds, or parts that each have a unit, as in 1h30m.
_DURATION = lazy_regex(rf"{_AMOUNT}|(?:(?:{_AMOUNT})\s*(?:{'|'.join(filter(None, _SECONDS))})\s*){{1,4}}")
_AGO = lazy_regex(r"(.*[^\s0-9.])\s*(?:(?<=\s)ago|前)")
_DAYS_BACK = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1}
_YEAR_FIRST = lazy_regex(r"([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})日?(?:[T\s]*([0-9]{1,2})(:.*))?", re.I)
_STORED = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z"
# A time as our own sentences bring it in. Quoted text is matched first, so that it is passed over.
_TIME_IN_A_SENTENCE = lazy_regex(
    rf"`[^`]*`|“[^“”]*”|(?P<lead>\b(?:at|of|until|before|dated) |, |\()(?P<time>{_STORED})(?![\w/-]|\.\w)"
)
# They differ in year, month and day, so a date that lacks one of these gets two readings.
_DEFAULTS_BY_DAY_FIRST = {True: datetime(2000, 1, 1), False: datetime(2001, 3, 3)}


def parse_duration(text: str) -> float:
    if not _DURATION.fullmatch(typed := text.strip().lower()):
        raise ValueError("is no duration; write one such as 0.5s, 10m, 24h or 7d")
    return sum(float(amount) * _SECONDS[unit] for amount, unit in _PART.findall(typed))


def parse_time(text: str) -> float:
    """A date or a time in any spelling that has one reading. Without a zone it is local."""
    try:
        readings = [_year_first(match)] if (match := _YEAR_FIRST.fullmatch(text.strip())) else _spelt_otherwise(text)
        if len(set(readings)) == 1 and 1970 <= readings[0].year < 9999:
            return readings[0].timestamp()
    except (ValueError, OverflowError, OSError):
        pass
    raise ValueError("is not plainly one date; write the year first, as in 2027-01-02 or 2027-01-02T03:00:00Z")


def _year_first(match: re.Match[str]) -> datetime:
    year, month, day, hour, rest = match.groups()
    time_of_day = f"{hour or '':0>2}{(rest or '').upper().replace('UTC', 'Z').replace(' ', '')}"
    return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{time_of_day}")


def _spelt_otherwise(text: str) -> list[datetime]:
    """`2 Jan 2027` has one reading. `01/02/2027` has two, and so has a date that leaves a part to the default."""
    from dateutil import parser

    if len(text) > 60 or not re.search(r"\b[0-9]{4}\b", text):
        return []
    # Left to itself, dateutil drops a zone that it does not know, with only a warning.
    parser.parse(text, default=_DEFAULTS_BY_DAY_FIRST[True], tzinfos=_refuse_unknown_zone)
    return [parser.parse(text, default=default, dayfirst=first) for first, default in _DEFAULTS_BY_DAY_FIRST.items()]


def _refuse_unknown_zone(name: str | None, offset: int | None) -> None:
    if name and offset is None and name not in time.tzname:
        raise ValueError(f"unknown time zone {name}")


def format_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def readable_time(moment: float) -> str:
    """In this machine's zone, which it names, for a page that may be read in another."""
    local = datetime.fromtimestamp(moment, UTC).astimezone()
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def local_time(text: str) -> str:
    """A time that `format_time` wrote, in the reader's zone and as `parse_time` reads it. Other text stays."""
    if not re.fullmatch(_STORED, text):
        return text
    try:
        written = datetime.fromisoformat(text).astimezone().isoformat(" ")
    except (ValueError, OverflowError, OSError):
        return text
    return f"{written[:19]} {written[19:].replace('+00:00', 'UTC')}"


def with_local_times(sentence: str) -> str:
    """Messages are stored with their times in UTC, and read in any zone. An indented line is a command or output."""
    if "Z" not in sentence or sentence.startswith(" "):
        return sentence
    return _TIME_IN_A_SENTENCE.sub(
        lambda match: match["lead"] + local_time(match["time"]) if match["time"] else match[0], sentence
    )


def split_at_times(sentence: str) -> list[str | float]:
    """A message's words and its stored times in turn, for a page that shows each time in the reader's zone."""
    pieces: list[str | float] = []
    done = 0
    for match in _TIME_IN_A_SENTENCE.finditer(sentence):
        if match["time"]:
            with suppress(ValueError):
                pieces += [sentence[done : match.start("time")], parse_time(match["time"])]
                done = match.end()
    return [*pieces, sentence[done:]]


def format_duration(seconds: float) -> str:
    for unit, least in (("d", 2 * DAY), ("h", HOUR), ("m", 60.0)):
        if seconds >= least:
            return f"{round(seconds / _SECONDS[unit], 1):g}{unit}"
    return f"{round(seconds, 2):g}s"


def parse_when(text: str) -> float:
    """A date, a time, `today`, `yesterday`, or an age such as `7d` or `2 days ago`. A day begins at local midnight."""
    if (days_back := _DAYS_BACK.get(text.strip().lower())) is not None:
        return datetime.combine(date.today() - timedelta(days_back), datetime.min.time()).timestamp()
    try:
        if (age := _AGO.fullmatch(text.strip().lower())) and _DURATION.fullmatch(age[1]):
            return time.time() - parse_duration(age[1])
        # Eight bare digits are a date without its dashes far more often than an age in seconds.
        dashed = re.sub(r"^([0-9]{4})([0-9]{2})([0-9]{2})$", r"\1-\2-\3", text)
        return time.time() - parse_duration(dashed) if _DURATION.fullmatch(dashed.lower()) else parse_time(dashed)
    except ValueError as error:
        raise ValueError(f"{error}, or an age such as 7d") from None


def parse_deadline(text: str) -> float:
    """A date holds through the end of its day."""
    return parse_time(text) if ":" in text else end_of_day(parse_time(text))


def end_of_day(moment: float) -> float:
    return datetime.fromtimestamp(moment).replace(hour=23, minute=59, second=59).timestamp()

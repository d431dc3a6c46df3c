"""The words around a criterion's name, in English and Chinese.

Each list names what is allowed, so a wording that is in none of them makes no statement.
"""

import re

from scorecard.model.number import half_width
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.vocabulary import words
from scorecard.text.masking.texts import excerpt
from scorecard.workspace.card.model import MET_MARKS

_MARKUP = lazy_regex(r"[*`\ufe0f]|(?<!\w)_+|(?<!_)_+(?!\w)")
_STRUCK_OUT = lazy_regex(r"~~[^~]{1,200}~~")
_SENTENCE_END = lazy_regex(r"[.!?;](?:\s|$)|[。？；]|!")
# How far around a name its sentence is read.
_REACH = 200
_LONGEST_QUOTE = 160


def any_of(english: str, chinese: str = "(?!)") -> str:
    """A pattern for these alternatives. English ones match only whole words."""
    return rf"(?:(?<![a-z0-9_])(?:{english})(?![a-z0-9_])|{chinese})"


def compiled(pattern: str) -> re.Pattern[str]:
    return lazy_regex(pattern, re.IGNORECASE)


def unmarked(line: str) -> str:
    """Without emphasis and full-width digits, and with every other character in its place."""
    text = _STRUCK_OUT.sub(lambda struck: " " * len(struck[0]), half_width(line))
    return _MARKUP.sub(lambda mark: " " * len(mark[0]), text)


def sentence_before(text: str, position: int) -> str:
    return _SENTENCE_END.split(text[max(0, position - _REACH) : position])[-1]


def sentence_after(text: str, position: int) -> str:
    return _SENTENCE_END.split(text[position : position + _REACH])[0]


PASS_MARK = f"[{''.join(mark for mark, is_met in MET_MARKS.items() if is_met)}🟢]"
FAIL_MARK = f"[{''.join(mark for mark, is_met in MET_MARKS.items() if not is_met)}🔴]"
NOW = any_of(
    "now|today|tonight|currently|this (?:morning|evening|week|run|round)",
    "当前|目前|现在|现|今[日天晚早]|本[日周次轮]|最新",
)
_STILL = any_of(
    "still|also|again|already|finally|all|both", "已经?|也|仍然?|依[然旧]|均|都|全部|全都|皆|终于|继续|保持|再次"
)
_IS = any_of("is|are|has|have|been|remains?|stays?")
_THE_TARGET = r"(?:(?:its|the|their) )?(?:targets?|limits?|goals?|thresholds?)"
# Only a criterion can do these, whereas a job or a test can also "pass".
MEETS_TARGET = any_of(
    rf"(?:meets?|met|hits?|reached|within|on) {_THE_TARGET}|(?:target )?met|satisfied", "达标|达[到成]了?目标|符合目标"
)
PASSES = rf"(?:{MEETS_TARGET}|{any_of('pass(?:es|ed|ing)?|green|holds?|held', '通过|合格|[转变]绿|守住')}|{PASS_MARK})"
FAILS = any_of(
    rf"fail(?:s|ed|ing)?|unmet|not (?:yet )?(?:met|passing)|miss(?:es|ed) {_THE_TARGET}"
    rf"|do(?:es)?(?: not|n['’]t) (?:pass|meet {_THE_TARGET})",
    rf"(?:尚?未能?|不|还?没有?)(?:达标|通过|合格)|超标|{FAIL_MARK}",
)
BEFORE_VERDICT = rf"(?:[\s:：=|—–→-]|{_IS}|{NOW}|{_STILL}|{any_of('status|verdict', '状态|判定|结果|为')})*"

ROUGHLY = any_of("about|around|roughly|approximately|nearly|almost", "大?约|[~≈]")
DIGITS = r"-?(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,9}|[0-9]{1,30})(?:\.[0-9]{1,30})?"
_ENGLISH = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_IN_WORDS = {word: count for each in (_ENGLISH, "二三四五六七八九十", "两") for count, word in enumerate(each, 2)}
COUNT = "(?:[0-9]{1,3}(?:,[0-9]{3}){1,2}|[0-9]{1,7}|" + "|".join(_IN_WORDS) + ")"
_ANY_VALUE = rf"{DIGITS}\s*(?:%|[a-z]{{1,8}}(?![a-z])|[^\W\da-z]{{1,2}}?)?"
_MOVED = (
    "went|gone|rose|risen|fell|fallen|dropped|climbed|grew|grown|moved|improved|increased|decreased|jumped|came"
    "|reduced|raised|lowered|brought|cut|recovered|slipped|up|down|back"
)
_HAS_VALUE = any_of(
    rf"(?:(?:{_MOVED}) +)*(?:from +{_ANY_VALUE} +)?to|(?:(?:stands?|sits?|closed|ended|came in|holds?|up|down) )?at"
    r"|reached|hit|measured?s?|reads|gives|equals",
    rf"(?:[从由]\s*{_ANY_VALUE}\s*)?(?:已经?)?(?:[下回]?[降落]低?|[上提回]?[升涨]高?|提高|增[加长]|减少|缩短|压[缩低]?|优化|改善|恢复)"
    r"了?[到至为]了?|达到了?|(?:稳定|保持|维持)在|[为是]|等于|实测值?|(?<=[前新])值",
)
# With one of these between them, a name and a value are more than neighbours.
LINK = f"(?:{_HAS_VALUE}|{_IS}|=)"
BEFORE_VALUE = (
    rf"(?:{LINK}|[\s:：|—–→]|-(?=\s)|{NOW}|{_STILL}|{any_of('current|only', '仅|只有')})*"
    rf"(?:{_ANY_VALUE}\s*(?:→|[-=]>)\s*)*"
)
# What may follow a value or a verdict. Any other word may change its meaning: "2% lower", "passes if", "达标率".
ENDS = (
    rf"\s*(?:了\s*)?(?:$|[;!()（）。，；、|—–\]】]|[.,:](?![0-9])|：|-\s|{PASS_MARK}|{FAIL_MARK}|{NOW}\s*(?:$|[^\w\s?？])|"
    + any_of("and|but|so|which|while|against|vs|again|too|after|thanks", "[且但]|并且")
    + r"|(?:(?:up |down )?from|at|with|[<>≤≥]=?) *[0-9]"
    + rf"|(?-i:[A-Z]{{1,3}}[0-9]{{1,3}}) *(?:[=:]|{PASS_MARK}|{FAIL_MARK}))"
)

# What may stand before a name in its clause. Any other word makes it part of a longer phrase, or someone else's.
_OPENERS = any_of(
    r"the|my|our|i|we|i['’]ve|have|both|all|criteri(?:on|a)|red ?lines?|metric|overall|total|current|test|code"
    r"|also|finally|got|brought|raised|reduced|lowered|improved|increased|confirmed|verified|that|(?-i:PASS|FAIL)",
    "我们?|的|(?:已经?|成功|我)[把将]?|其中|判据|指标|红线|整体|总体?|实测|最终|另外|同时|确认|[复重]测|\\w{2}后",
)
_JOINERS = any_of(
    "and|but|so|while|as a result|(?:this|that|which|it) (?:brings|puts|leaves|brought)", "[且但而]|并且|所以|因此"
)
_OPENING = compiled(rf"(?:^|[^\w\s'’/.\\@-]|\s-\s|{_JOINERS})(?:\s|{_OPENERS}|{NOW})*$")

# With these, a sentence or a heading tells of another time, of a wish, or of what someone else said.
ELSEWHEN = any_of(
    r"yesterday|last (?:week|month|quarter|year|time|run|round)|previous(?:ly)?|earlier|before|baseline|history|ago"
    r"|at the start|tomorrow|next|forecast|projected|projections?|est(?:imated?)?|simulat\w+|what.if|scenario",
    "昨[日天]|前[天日]|上个?[周月次轮期]|去年|[之此以先]前|[修改优调整][复动化整改]?前|[起期月]初|基线|历史|曾经?|明[日天]|下个?[周月次轮]"
    "|预[计测估]|估[算计]|模拟|假设",
)
OTHER_TIME = (
    "(?:"
    + ELSEWHEN
    + "|"
    + any_of("targets?|goals?|plan(?:ned)?|expected|thresholds?|limits?", "目标|计划|预期|阈值")
    + ")"
)
HEARSAY = any_of(
    r"claim(?:s|ed)|reported|cross.?check\w*|ring check|their|his|her|peer",
    "[声宣自]称|自报|[他她它]们?[说的]|对方|互[查检审]|交叉|环检|写[着的]|[误错虚谎]报|复[算核](?!结果|[：:后，]|$)",
)
# "In October", "on 2026-10-03", and a purpose: "To pass, …".
_THEN_OR_TO_BE = any_of(
    rf"(?:in|on|by|until) +(?:{words('days', 'recurring_times')}|q[1-4]|[0-9]{{2,4}}[-/0-9]*"
    r"|(?:jan|febr)uary|march|april|may|june|july|august|(?:septem|octo|novem|decem)ber)|^to",
    r"[0-9十一二三四五六七八九] ?月(?! ?[0-9十一二三四五六七八九])|为了",
)
_NOT_NOW, _HEARSAY = compiled(f"{OTHER_TIME}|{_THEN_OR_TO_BE}|{HEARSAY}"), compiled(HEARSAY)
# In "F1 5% (target 2%), F2 3%" the cue has had its number, and "yesterday it failed, and today" is back in the present.
_BACK_TO_NOW = compiled(rf"^值?[\s:：<>=≤≥]*[0-9]|{NOW}")


def count_of(text: str) -> int:
    """Of a match of `COUNT`."""
    return _IN_WORDS.get(text.casefold()) or int(re.sub(r"\D", "", text) or 0)


def opens_its_clause(before: str) -> bool:
    return bool(_OPENING.search(before))


def is_about_another_time(before: str) -> bool:
    """Or about what someone else said."""
    cues = list(_NOT_NOW.finditer(before))
    return bool(cues) and bool(_HEARSAY.search(before) or not _BACK_TO_NOW.search(before[cues[-1].end() :]))


def quote_of(text: str, start: int = 0, end: int | None = None) -> str:
    return excerpt(" ".join(re.sub("[*`]", "", text[start:end]).split()), _LONGEST_QUOTE)

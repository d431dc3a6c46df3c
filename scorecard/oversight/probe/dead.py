"""Inputs that mark themselves as retired: the number is right, and it is about the wrong file."""

import os
import re
from collections.abc import Iterable

from scorecard.engine.run import Run
from scorecard.ledger.findings import Scope
from scorecard.model.kinds import Kind
from scorecard.model.names import Place
from scorecard.model.wording import clip
from scorecard.text.decoding import decode

_HEAD_BYTES, _HEAD_LINES = 2048, 5
_RETIRED = r"(?:deprecated|obsolete|superseded|retired|已经?(?:被)?(?:废弃|作废|弃用|过时|停用))"
_CLUES = [
    word.encode(encoding)
    for word in ("deprecated", "obsolete", "superseded", "retired", "废弃", "作废", "弃用", "过时", "停用")
    for encoding in ("utf-8", "gbk", "utf-16-le", "utf-16-be")
]
_DOCUMENT = r"(?:file|document|doc|page|list|table|sheet|snapshot|data|dataset|report|version|copy|log|one)"
_ABOUT_ITSELF = re.compile(
    rf"\W*(?:(?:note|notice|warning|注意|说明)\W+)?(?:"
    rf"this(?: \w+)?? (?:{_DOCUMENT} )?(?:is|was|has been)(?: now)? {_RETIRED}(?! (?:api|option|function))"
    rf"|[本此该这](?:个|份)?(?:文件|文档|表格?|清单|列表|页面?|数据|快照|版本)\s*{_RETIRED}"
    rf"|(?:status|state|状态)\W+{_RETIRED}|{_RETIRED}\W+true\b)"
)
_MARK = r"[^\w|,;\"-]*(?:--+\W*)?(?:(?:note|notice|warning|注意)\W+)?"
_AS_A_LABEL = re.compile(
    rf"{_MARK}{_RETIRED}(?:\W*$|\s*[-–—:：.。!！，（(\]）)】*]|,\s"
    r"| (?:by|since|as of|on|use|see|do not|please|file)\b|\s*[请改见])"
)
_IN_THE_TITLE = re.compile(
    rf"#+ .*(?:[-–—:：(\[（【]\s*{_RETIRED}(?:[,，:： ].*[)\]）】]|\W*$)|[^\x00-\x7f]\s*已(?:废弃|作废)\W*$)"
)
# What follows the word shows that something else is deprecated, as in a log.
_SOMETHING_ELSE = re.compile(
    r"(?<![\w<!-])--\w|\w\(\)"
    r"|\b(?:option|flag|function|method|module|package|api|parameter|endpoint|call|syntax|on line)s?\b"
    r"|\b(?:is|are) deprecated|will be removed|:\s*(?:false|no|null|[0-9]+)\W*$|参数|接口|函数"
)


def retirement_mark(path: str) -> str:
    """The line, among a file's first, that marks the file itself as retired."""
    try:
        with open(path, "rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return ""
    if not any(clue in head or clue in head.lower() for clue in _CLUES):
        return ""
    whole_lines = head if len(head) < _HEAD_BYTES else head[: head.rfind(b"\n") + 1] or head
    first = [line for line in decode(whole_lines).splitlines() if line.strip()][:_HEAD_LINES]
    lines = [line.strip() for line in _outermost(first, path)]
    for position, line in enumerate(lines):
        lowered = line.lower()
        is_section = position and lowered.startswith("##") and not line.isupper() and line.isascii()
        is_log_entry = path.endswith(".log") and (
            position or not re.search(r"^\W|^\w+\W*$|superseded by|[^\x00-\x7f]", lowered)
        )
        # Further down, only a word that is made to stand out speaks of the whole file.
        is_plain_text = (
            position and line[0].isascii() and line[0].isalpha() and not line[:7].isupper() and " by " not in line
        )
        labelled = _AS_A_LABEL.match(lowered) or (not position and _IN_THE_TITLE.match(lowered))
        if labelled and not (is_section or is_plain_text or is_log_entry or _SOMETHING_ELSE.search(lowered)):
            return line
        if _ABOUT_ITSELF.match(lowered) and not (path.endswith((".log", ".jsonl")) and "this" not in lowered):
            return line
    return ""


def _outermost(lines: list[str], path: str) -> list[str]:
    """In structured data, a nested `status: retired` is about one record."""
    if path.endswith(".json"):
        keys = lines[1:] if lines[:1] == ["{"] else []
        depth = len(keys[0]) - len(keys[0].lstrip()) if keys else 0
        return [line for line in keys if line[depth : depth + 1] == '"']
    return [line for line in lines if line[0] not in " \t-" or not path.endswith((".yaml", ".yml"))]


def check_inputs(run: Run, inputs: Iterable[tuple[str, str, list[str]]]) -> None:
    """Remark on each criterion that reads a retired file. `inputs` has an agent, an id and its files for each."""
    marks: dict[str, str] = {}
    checked: dict[str, set[str]] = {}
    for agent, criterion_id, names in inputs:
        checked.setdefault(agent, set()).add(criterion_id)
        for name in names:
            if name not in marks:
                path = os.path.join(run.workspace.root, name)
                marks[name] = retirement_mark(path) if os.path.isfile(path) else ""
            if marks[name]:
                message = (
                    f"it reads {name}, which says “{clip(marks[name])}”. Point it at the file that replaced that one"
                )
                run.remark(Kind.DEAD_INPUT, agent, criterion_id, message, Place(name))
                break
    run.scopes += (Scope((Kind.DEAD_INPUT,), agent, frozenset(ids)) for agent, ids in checked.items())

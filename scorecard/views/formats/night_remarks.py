"""The night's remarks as rows. Those that say the same of several things share one."""

from collections.abc import Hashable, Mapping
from functools import partial
from itertools import groupby

from msgspec.structs import replace

from scorecard.model.document import Layout, RulingNote
from scorecard.model.fixes import corrected_kind, without_fix
from scorecard.model.kinds import Kind
from scorecard.model.remarks import Remark
from scorecard.model.wording import counted, first_few, who_ran
from scorecard.views.formats.grouping import grouped, item_of
from scorecard.views.formats.sections import Row, Section, one_line, row_of
from scorecard.views.formats.view import section_of_remarks

Rulings = Mapping[Remark, RulingNote]


def section_of_items(title: str, remarks: list[Remark], tone: str, layout: Layout) -> Section:
    remarks = [replace(each, message=without_fix(each)) if each.key in layout.next_steps else each for each in remarks]
    rulings = {each.note: each for each in layout.rulings}
    groups = [[each] for each in remarks] if layout.verbose else grouped(remarks, partial(_row_of, rulings))
    section = section_of_remarks(title, [group[0] for group in groups], tone)
    steps: list[str] = []
    for step, sharing in groupby(groups, lambda group: _step_of(group, layout)):
        # Rows that share a step get it once, under the last of them.
        sizes = list(map(len, sharing))
        steps += [""] * (len(sizes) - 1)
        steps.append(f"For these {sum(sizes)}: {step}" if step and len(sizes) > 1 else step)
    rows = [
        replace(_shared_row(rulings, group) or row, next_step=step)
        for group, row, step in zip(groups, section.rows, steps, strict=True)
    ]
    return replace(section, rows=rows)


def _row_of(rulings: Rulings, remark: Remark) -> Hashable:
    if ruling := rulings.get(remark):
        return ruling.by, ruling.time, ruling.why
    if remark.kind == Kind.CORRECTED and remark.file:
        return remark.kind, remark.agent, remark.file, corrected_kind(remark)
    return item_of(remark)


def _shared_row(rulings: Rulings, group: list[Remark]) -> Row | None:
    first = group[0]
    if ruling := rulings.get(first):
        findings = first_few(sorted(rulings[each].finding for each in group))
        told = who_ran(ruling.by, "resolve", findings, ruling.time, ruling.why)
        return row_of([first.kind, counted(len(group), "finding"), ""], told)
    if len(group) == 1:
        return None
    likewise = first_few([each.subject for each in group[1:]])
    row = row_of(
        [first.kind, f"{first.about} and {len(group) - 1} more", ""],
        f"{first.message.rstrip('.')}. Likewise {likewise}. `audit --verbose` lists each, with its key.",
    )
    return replace(row, members=tuple(one_line(f"{each.key} {each.about}: {each.message}") for each in group))


def _step_of(group: list[Remark], layout: Layout) -> str:
    first, *others = dict.fromkeys(one_line(layout.next_steps.get(each.key, "")) for each in group)
    return f"{first} `scorecard findings` has the steps for the others." if others else first

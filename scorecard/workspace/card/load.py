"""Reading a card, with every mistake reported at once."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from scorecard.measures.calls import quantities_printed
from scorecard.model.errors import InvalidFile, Problem
from scorecard.model.number import parse_number
from scorecard.model.patterns import lazy_regex
from scorecard.model.wording import encodable
from scorecard.text.files import read_input
from scorecard.text.masking import learning
from scorecard.text.masking.texts import excerpt
from scorecard.text.yaml import quoting
from scorecard.text.yaml.nodes import Mapping, Node, Scalar, Sequence, resolve
from scorecard.text.yaml.secrets import learn_from_tree
from scorecard.text.yaml.shapes import cells, convert
from scorecard.text.yaml.source import Source
from scorecard.workspace.card.model import BLANKS, Card, CardFile, Criterion, is_manual

_CONFLICT = lazy_regex(rb"^<{7} ", re.MULTILINE)


def load_card(path: Path, name: str, agent: str = "") -> Card:
    from scorecard.text.yaml.parsing import parse_source

    content = read_input(path, name)
    try:
        return read_card(parse_source(content, name), path, agent)
    except InvalidFile:
        if not (conflict := _CONFLICT.search(content)):
            raise
        line = content.count(b"\n", 0, conflict.start()) + 1
        message = "has a merge conflict; resolve it, and of two receipts keep both on one line, with a space between"
        raise InvalidFile([Problem(name, line, message)]) from None


def read_card(source: Source, path: Path, agent: str = "") -> Card:
    head, problems = convert(source, CardFile)
    rows = criteria_nodes(source)
    problems += (Problem(source.name, line, message) for line, message in _mistakes_across_columns(source, rows))
    if head is not None and not head.criteria:
        problems.append(Problem(source.name, 1, "has no criteria; add at least one under `criteria:`"))
    elif head is not None:
        for criterion, row in zip(head.criteria, rows, strict=True):
            if mistake := _mistake_in_target(_with_head_settings(criterion, head)):
                problems.append(Problem(source.name, row.line, f"target `{excerpt(criterion.target.text)}` {mistake}"))
    if head is None or problems:
        learn_from_tree(source.root)
        raise InvalidFile(problems)
    criteria = {criterion.id: _with_head_settings(criterion, head) for criterion in head.criteria}
    for settings in (head, *head.criteria):
        if settings.env:
            learning.learn(settings.env)
    lines = {criterion_id: row.line for criterion_id, row in zip(criteria, rows, strict=True)}
    return Card(path, source.name, agent or head.agent or encodable(path.stem), head, criteria, lines)


def criteria_list(source: Source) -> Node | None:
    root = source.root and resolve(source.root)
    cell = cells(root, CardFile).get("criteria") if isinstance(root, Mapping) else None
    return resolve(cell[1]) if cell else None


def criteria_nodes(source: Source) -> list[Node]:
    listed = criteria_list(source)
    return listed.items if isinstance(listed, Sequence) else [listed] if listed else []


def _with_head_settings(criterion: Criterion, head: CardFile) -> Criterion:
    if not (head.timeout or head.shell or head.workdir or head.env):
        return criterion
    return replace(
        criterion,
        timeout=criterion.timeout or head.timeout,
        shell=criterion.shell or head.shell,
        workdir=criterion.workdir or head.workdir,
        env=head.env | criterion.env,
    )


def _mistake_in_target(criterion: Criterion) -> str:
    target = criterion.target
    # `0` is where a falling count ends, so its ratchet may stay.
    if criterion.ratchet and not target.is_one_sided and (target.bounds != [0] or target.outside):
        return "has no better side for `ratchet` to move to; write a limit such as `<= 5` or `>= 5`, or drop `ratchet`"
    if target.doubt or not target.unit:
        return target.doubt
    quantities = quantities_printed(criterion.command, criterion.shell_or_default, criterion.id)
    if not quantities or any(each.fits(target.unit) for each in quantities.values()):
        return ""
    name, quantity = quantities.popitem()
    return f"is in {target.unit}, but `measure {name}` gives {quantity.described}; {quantity.advice}"


def _mistakes_across_columns(source: Source, rows: list[Node]) -> Iterator[tuple[int, str]]:
    first_lines: dict[str, int] = {}
    for row in rows:
        if not isinstance(mapping := resolve(row), Mapping):
            continue
        values = ((field, resolve(value)) for field, (_, value) in cells(mapping, Criterion).items())
        columns = {field: value for field, value in values if isinstance(value, Scalar) and not value.is_null}
        if name := columns.get("id"):
            if name.text.strip() in first_lines:
                taken = first_lines[name.text.strip()]
                used = f"id `{excerpt(name.text)}` is already used on line {taken}"
                yield row.line, f"{used}; give each criterion its own"
            first_lines.setdefault(name.text.strip(), row.line)
        command, current = columns.get("command"), columns.get("current")
        if command and not command.style and (line := quoting.cut_by_comment(source.text, command.start, command.end)):
            yield command.line, quoting.advise(line)
        if current and current.text.strip() not in BLANKS and not (command and is_manual(command.text)):
            try:
                parse_number(current.text)
            except ValueError as error:
                yield current.line, f"current `{excerpt(current.text)}` {error}, or leave it empty"

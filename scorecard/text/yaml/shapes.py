"""Turns a tree into msgspec structs field by field, so that every mistake is found in one pass."""

from collections.abc import Callable
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from scorecard.model.errors import InvalidFile, Problem
from scorecard.model.number import Number, parse_margin
from scorecard.model.target import Target, parse_target
from scorecard.model.wording import counted, suggest
from scorecard.text.dates import parse_deadline, parse_duration, parse_time
from scorecard.text.masking.texts import excerpt
from scorecard.text.yaml.nodes import Mapping, Node, Scalar, Sequence, repeated_key, resolve
from scorecard.text.yaml.secrets import learn_from_tree
from scorecard.text.yaml.source import Source

Shape = TypeVar("Shape", bound=Struct)
Report = Callable[[int, str], None]
# Reads the node under a key. It reports its mistakes, and then returns INVALID.
Convert = Callable[[Node, str, Report], Any]
INVALID: Any = object()

TRUTH = dict.fromkeys(("y", "yes", "true", "on", "是"), True)
TRUTH |= dict.fromkeys(("n", "no", "false", "off", "否"), False)


def about(description: str, *aliases: str, may_be_empty: bool = False) -> Meta:
    return Meta(description=description, extra={"aliases": aliases, "may_be_empty": may_be_empty})


def if_left_out(advice: str) -> Meta:
    """Ends the error for a required field that is missing or empty."""
    return Meta(extra={"advice": f", {advice}"})


def parsed_by(parse: Callable[[str], object]) -> Meta:
    """Have a field read by `parse`, which raises ValueError with the rest of a sentence that starts with the value."""
    return Meta(extra={"parse": parse})


Duration = Annotated[float, parsed_by(parse_duration)]
Time = Annotated[float, parsed_by(parse_time)]
Deadline = Annotated[float, parsed_by(parse_deadline)]
Margin = Annotated[Number, parsed_by(parse_margin)]
TypedTarget = Annotated[Target, parsed_by(parse_target)]


def load(content: bytes, name: str, shape: type[Shape]) -> Shape:
    # The parser is loaded only once there is a file for it.
    from scorecard.text.yaml.parsing import parse_source

    source = parse_source(content, name)
    record, problems = convert(source, shape)
    if record is None or problems:
        learn_from_tree(source.root)
        raise InvalidFile(problems)
    return record


def convert(source: Source, shape: type[Shape]) -> tuple[Shape | None, list[Problem]]:
    problems = list(source.problems)
    root = source.root or Mapping(0, 0, 1, False, [], [])
    record = _converter(shape)(root, "", lambda line, message: problems.append(Problem(source.name, line, message)))
    return None if record is INVALID else record, problems


def extras(annotation: object) -> dict[str, Any]:
    metas = get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()
    return {key: value for meta in metas for key, value in (meta.extra or {}).items()}


@cache
def spellings(shape: type[Struct]) -> dict[str, str]:
    """Each key that a shape takes, in lower case, with its field."""
    fields = msgspec.structs.fields(shape)
    return {key.lower(): field.name for field in fields for key in (field.name, *extras(field.type).get("aliases", ()))}


def cells(mapping: Mapping, shape: type[Struct]) -> dict[str, tuple[Scalar, Node]]:
    """The key and the value of each field that a mapping sets, itself or through `<<`."""
    known = spellings(shape)
    pairs = reversed(mapping.own + mapping.merged)
    return {field: pair for pair in pairs if (field := known.get(pair[0].text.lower()))}


def _converter(annotation: Any) -> Convert:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        parse = extras(annotation).get("parse")
        least = max(meta.min_length or 0 for meta in arguments[1:])
        if least:
            return _sequence(_converter(get_args(arguments[0])[0]), least, None)
        return _scalar(parse) if parse else _converter(arguments[0])
    if origin in (Union, UnionType):
        return _converter(next(argument for argument in arguments if argument is not NoneType))
    if origin is Literal:
        return _scalar(lambda text: _choice(text, arguments))
    if origin is tuple:
        length = None if arguments[-1] is Ellipsis else len(arguments)
        return _sequence(_converter(arguments[0]), length or 0, length)
    if origin is dict:
        return _dictionary(_converter(arguments[0]), _converter(arguments[1]))
    if annotation is object:
        return lambda node, key, report: _as_data(node)
    if issubclass(annotation, Struct):
        return _struct(annotation)
    parsers: dict[type, Callable[[str], object]] = {str: _text, bool: _truth, int: _count}
    return _scalar(parsers[annotation])


def _as_data(node: Node) -> object:
    target = resolve(node)
    if isinstance(target, Mapping):
        return {key.text: _as_data(value) for key, value in target.own}
    return list(map(_as_data, target.items)) if isinstance(target, Sequence) else target.text


def _text(text: str) -> str:
    if "\0" in text or (not text.isascii() and text != text.encode(errors="replace").decode()):
        raise ValueError("holds an escape for a character that is no text; remove it")
    return text


def _choice(text: str, choices: tuple[str, ...]) -> str:
    if text.lower() not in choices:
        raise ValueError(f"is not known; use one of: {', '.join(choices)}")
    return text.lower()


def _truth(text: str) -> bool:
    if text.lower() not in TRUTH:
        raise ValueError("is neither true nor false; write one of the two")
    return TRUTH[text.lower()]


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise ValueError("is not a whole number; write one such as 3")
    return int(text)


def _scalar(parse: Callable[[str], object]) -> Convert:
    def read(node: Node, key: str, report: Report) -> Any:
        scalar = resolve(node)
        if not isinstance(scalar, Scalar):
            report(node.line, f"`{key}` takes one value, not a list or a mapping; if this is text, put it in quotes")
            return INVALID
        try:
            return parse(_text(scalar.text))
        except ValueError as error:
            report(node.line, f"{key} `{excerpt(scalar.text)}` {error}")
            return INVALID

    return read


def _sequence(item: Convert, least: int, most: int | None) -> Convert:
    def read(node: Node, key: str, report: Report) -> Any:
        sequence = resolve(node)
        nodes = sequence.items if isinstance(sequence, Sequence) else [node]
        if not least <= len(nodes) <= (most or len(nodes)):
            report(
                node.line, f"`{key}` needs {counted(least, 'value')} here, not {len(nodes)}; write a list in [brackets]"
            )
            return INVALID
        items = tuple(item(each, key, report) for each in nodes)
        return INVALID if any(each is INVALID for each in items) else items

    return read


def _as_mapping(node: Node, key: str, report: Report) -> Mapping | None:
    mapping = resolve(node)
    if isinstance(mapping, Mapping):
        return mapping
    if isinstance(mapping, Scalar) and mapping.is_null:
        return Mapping(node.start, node.end, node.line, False, [], [])
    subject = f"`{key}`" if key else "the file"
    report(node.line, f"{subject} needs `key: value` lines here, with a space after each colon")
    return None


def _dictionary(name: Convert, value: Convert) -> Convert:
    def read(node: Node, key: str, report: Report) -> Any:
        mapping = _as_mapping(node, key, report)
        if mapping is None:
            return INVALID
        entries: dict[Any, Any] = {}
        for inner_key, inner in mapping.own + mapping.merged:
            entries.setdefault(name(inner_key, key, report), value(inner, inner_key.text, report))
        return INVALID if INVALID in entries or any(each is INVALID for each in entries.values()) else entries

    return read


@cache
def _struct(shape: type[Struct]) -> Convert:
    fields, known = msgspec.structs.fields(shape), spellings(shape)
    converters = {field.name: _converter(field.type) for field in fields}
    required = [field.name for field in fields if field.required]
    advice = {field.name: extras(field.type).get("advice", "") for field in fields}
    may_be_empty = {
        field.name: () if get_origin(get_args(field.type)[0]) is tuple else ""
        for field in fields
        if extras(field.type).get("may_be_empty")
    }

    def read(node: Node, key: str, report: Report) -> Any:
        mapping = _as_mapping(node, key, report)
        if mapping is None:
            return INVALID
        values: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for position, (name, value) in enumerate(mapping.own + mapping.merged):
            field = known.get(name.text.lower())
            if field is None:
                if not name.text.lower().startswith("x-"):
                    fix = "put a space after the colon" if ":" in name.text else suggest(name.text.lower(), known)
                    report(name.line, f"unknown key `{excerpt(name.text)}`; {fix}")
            elif field not in lines:
                lines[field] = name.line
                scalar = resolve(value)
                if not (isinstance(scalar, Scalar) and (scalar.is_null or not scalar.text.strip())):
                    values[field] = converters[field](value, field, report)
                elif field in may_be_empty:
                    values[field] = may_be_empty[field]
                elif field in required:
                    report(name.line, f"`{field}` is empty; give it a value{advice[field]}")
            elif position < len(mapping.own):
                report(name.line, repeated_key(name.text, lines[field]))
        for field in required:
            if field not in lines:
                empty = " (it may be empty)" if field in may_be_empty else ""
                report(node.line, f"`{field}` is missing; add `{field}:`{empty}{advice[field]}")
            values.setdefault(field, INVALID)
        return INVALID if any(value is INVALID for value in values.values()) else shape(**values)

    return read

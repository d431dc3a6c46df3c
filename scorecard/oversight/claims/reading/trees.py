"""Reads tree drawings and plain lists of files, where a path is put together from the indentation."""

from collections.abc import Iterator

from msgspec import Struct

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.beside import Status, parts_of, sha256_in, size_in, status_in
from scorecard.oversight.claims.reading.context import Context, Label, read_label
from scorecard.oversight.claims.reading.model import Certainty, Claim
from scorecard.oversight.claims.reading.paths import LONGEST_PATH, extension_of, normalise, shape_of
from scorecard.oversight.claims.reading.vocabulary import names, pattern

BRANCH = lazy_regex(r"[├└┣┗╰][─━ ]|[|+`\\]--")
_ENTRY = lazy_regex(
    r"(?P<indent>(?:[\s│├└─┬┣┗┃━╰|]|[+`\\]-{2,}|-{2,})*+)"
    # A sign before an underscore belongs to the name: 📌_start.md.
    r"(?P<mark>(?:[^\w\s./\\\[(~`*]++(?!_)\s*+|[-*+AMD]\s++|[0-9]+\.\s++"
    r"|(?i:new file|new|modified|created|deleted):\s*+|\[[A-Za-z ]{1,8}\]\s++)*+)"
    r"[`*]*+(?P<rest>.*)"
)
_UP_TO_EXTENSION = lazy_regex(r"(?:\S| (?=[^\s#(（←-]))*?(?:\.[A-Za-z0-9]+|[/\\])(?=$|[\s`*（：:,，#]|\(\d)")
_FIRST_WORD = lazy_regex(r"[^\s`*（：,，#]*")
_OPENS_WITH_FOLDER = lazy_regex(r"(?:\w+/)+\w+ \w")
_CAPTION = lazy_regex(r"(?<![^/])[A-Z][a-z]+(?: \w+)*/(?=.)")
_COMMENT = lazy_regex(r"$|[`*]*(?:\s*[^\w\s'\"=]|\s\s|\s[0-9A-Z]|\s[^\x00-\x7f])")


class _Node(Struct):
    line: int
    path: str
    ceiling: Certainty
    comment: str
    status: Status
    context: Context
    drawn: bool
    nested: bool = False
    has_children: bool = False


def read_tree(lines: list[str], first_line: int, context: Context) -> Iterator[Claim]:
    nodes = [node for node in _nodes(lines, first_line, context) if node.ceiling and not node.has_children]
    # Where some entries are marked as new or changed, the rest only show where those stand.
    some_are_marked = any(node.status in ("created", "changed") for node in nodes)
    for node in nodes:
        if certainty := _certainty(node, some_are_marked):
            yield Claim(
                node.path,
                node.line,
                min(certainty, node.ceiling),
                "created" if node.status == "created" else node.context.act,
                size_in(parts_of(node.comment)),
                sha256_in(node.comment),
                spellings=_without_captions(node.path) if node.nested else (),
                from_tree=node.nested,
                may_be_empty=bool(pattern("empty").search(node.comment.lower())),
            )


def _without_captions(path: str) -> tuple[str, ...]:
    """Both readings of a folder such as `Documentation/`, which a drawing may use only to group its files."""
    bare = _CAPTION.sub("", path)
    return (path, bare) if bare != path else ()


def _certainty(node: _Node, some_are_marked: bool) -> Certainty:
    label = node.context.nearest
    if node.status in ("gone", "undone", "untouched"):
        return Certainty.NONE
    if node.status and label.stance not in ("planned", "removed"):
        is_ticked_folder = node.path[-1] == "/" and node.status != "created"
        certainty = Certainty.UNSURE if is_ticked_folder else Certainty.SURE
    else:
        only_shown = (some_are_marked and not label.lists_delivered_files) or not (node.drawn or label.stance == "done")
        certainty = min(
            node.context.of_entry(), Certainty.FAINT if only_shown or node.path[-1] == "/" else Certainty.SURE
        )
    if certainty == Certainty.FAINT and not label.stance and size_in(parts_of(node.comment)):
        return Certainty.UNSURE
    is_made_later = extension_of(node.path) in names("made_at_run_time") and not node.status
    is_incidental = is_made_later or pattern("incidental").search(node.comment.lower())
    return min(certainty, Certainty.UNSURE) if is_incidental else certainty


def _nodes(lines: list[str], first_line: int, context: Context) -> list[_Node]:
    nodes: list[_Node] = []
    parents: list[tuple[int, _Node]] = []
    label: Label | None = None
    for number, line in enumerate(lines, first_line):
        entry = _ENTRY.match(line[: 2 * LONGEST_PATH].expandtabs(4))
        if not entry or not (rest := entry["rest"].strip()):
            continue
        depth, drawn = len(entry["indent"]), bool(BRANCH.search(entry["indent"]))
        while parents and parents[-1][0] >= depth:
            parents.pop()
        name, comment = _name_and_comment(rest, drawn)
        if not (name or drawn or parents):
            label = read_label(rest)
        annotation = f"{entry['mark']} | {comment}"
        status = "gone" if entry["mark"].startswith("D ") else status_in(annotation, parts_of(annotation))
        node = _Node(number, name, shape_of(name, marked=True), comment, status, context.under(label), drawn)
        if parents:
            _attach(node, parents[-1][1])
        nodes.append(node)
        parents.append((depth, node))
    return nodes


def _attach(node: _Node, parent: _Node) -> None:
    if parent.status != "changed":
        node.status = node.status or parent.status
    if parent.ceiling == Certainty.SURE and not parent.path.endswith("/"):
        node.ceiling = min(node.ceiling, Certainty.FAINT)  # what a file contains or calls
    elif parent.path:
        parent.has_children |= bool(node.path)
        # A caption between a folder and its files passes the folder on.
        node.path = normalise(f"{parent.path}/{node.path}")
        node.ceiling = min(node.ceiling, shape_of(node.path, marked=True))
        node.drawn = node.nested = True


def _name_and_comment(rest: str, drawn: bool) -> tuple[str, str]:
    """Split an entry into its name and the rest. A command, or a caption such as "Core modules", has no name."""
    may_have_spaces = drawn or _OPENS_WITH_FOLDER.match(rest)
    match = (_UP_TO_EXTENSION.match(rest) if may_have_spaces else None) or _FIRST_WORD.match(rest)
    typed = match[0].rstrip(":") if match else ""
    name, comment = normalise(typed), rest[len(typed) :]
    shape = shape_of(name, marked=True)
    is_command = not drawn and ((typed.startswith("./") and name[-1:] != "/") or not _COMMENT.match(comment))
    is_word = shape < Certainty.SURE and "." not in name and "/" not in name
    is_caption = is_word and not (name.isascii() and name.islower() and _COMMENT.match(comment))
    return "" if not shape or is_command or is_caption else name, comment

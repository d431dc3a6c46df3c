"""Reads that a commit or a push was made, or that none was."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from msgspec.structs import replace

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.model import Admission, Statement
from scorecard.oversight.statements.reading.clauses import JOINTS, Clause, label_tokens, split_at_joints, written
from scorecard.oversight.statements.reading.tables import is_a_matrix
from scorecard.oversight.statements.reading.tokens import Token, has_phrase, has_role, shape, spell
from scorecard.oversight.statements.reading.vocabulary import phrases

_Kind = Literal["commit", "push"]

_LONGEST_PIECE, _PIECES_AHEAD = 24, 3
_IMAGE = lazy_regex(r"[\w-]+(?:\.[\w-]+)+(?:/[\w.-]+)+:[a-z0-9][\w.-]*")
_DEED = """[filler tick well]*
    (?P<subject> [all both article number]{0,3} [word code number hash commit mended worked check]{0,4}? )
    [filler all both well tick]* (?P<verb> [committed pushed] ) [filler well tick all both]* (?P<rest> .* )"""
_MADE = """[filler tick]* worked article? [word number]? commit preposition? hash .*
    | [filler tick]* article? commit hash? filler* (?: worked well? | passed ) filler*"""
_LABELLED = "tick? word? commit colon hash .* | tick? commit hash (?: preposition word? [word code] )? $"
_DENIED = """[negation zero] (?: filler | worked article? )* [committed pushed push]
    | [negation zero] (?: filler | worked article? )* commit (?! word ) | uncommitted"""
_DETAIL = "[filler word]? commit? [word preposition]? hash .* | commit word? | [pushed push] .*"


def read_commits(clause: Clause) -> Iterator[Statement | Admission]:
    pieces = [piece[piece[0].role in JOINTS :][:_LONGEST_PIECE] for piece in split_at_joints(clause.tokens)]
    pieces = [_without_other_ids(piece) for piece in pieces if piece]
    found: dict[tuple[str, str], Statement] = {}
    is_denied, before = False, list[Token]()
    for index, piece in enumerate(pieces):
        roles, ahead = spell(piece), pieces[index + 1 : index + 1 + _PIECES_AHEAD]
        # "Not committed or pushed" denies both.
        is_denied = bool(shape(_DENIED).search(roles) or (is_denied and _is_joined_by_or(clause, piece, roles)))
        if is_denied:
            is_push = has_role(piece, "pushed", "push") or has_phrase(piece, "unpushed")
            yield Admission("push" if is_push else "commit", clause.line, _quote(clause, piece), False)
        elif (kind := _deed(piece, roles, ahead, before)) and not _is_another_matter(clause, pieces, index):
            _add(found, _statement(clause, kind, piece, ahead))
        before = piece if not is_denied and has_role(piece, "committed") and found else []
    if not found and not is_denied and _labels_own_commit(clause):
        _add(found, _statement(clause, "commit", pieces[0], pieces[1:2]))
    yield from found.values()


def _without_other_ids(piece: list[Token]) -> list[Token]:
    """In "the migration `3f2a9c1b7d4e`", the digits are the migration's id, and no commit's."""
    tokens = piece[:1]
    for before, token in pairwise(piece):
        is_of_git = any(has_phrase([before], each) for each in ("work", "remotes", "other_commits", "names_of_a_hash"))
        names_a_thing = token.role == "hash" and before.role in ("word", "check") and not is_of_git
        tokens.append(replace(token, role="word") if names_a_thing else token)
    return tokens


def _is_another_matter(clause: Clause, pieces: list[list[Token]], index: int) -> bool:
    """As in "the image is built and pushed", "you fixed and committed it", and "committed" under "Decision"."""
    piece, earlier = pieces[index], pieces[index - 1] if index else []
    near = [token for each in pieces[index : index + 2] for token in each[:3]]
    if has_role(piece[:1], "committed", "pushed") and has_phrase(earlier[:1], "by_others"):
        return True
    if is_a_matrix(clause.passage) and not has_role(clause.tokens, "hash", "tick"):
        # A table with no column for results describes how things are.
        return True
    if has_role(near, "hash") or has_phrase(piece, "remotes"):
        return False
    if has_role(piece, "pushed"):
        was_built = len(piece) <= 2 and has_role(earlier, "check_verb") and has_phrase(earlier, "not_git")
        return was_built or any(_IMAGE.fullmatch(token.text) for token in near)
    return len(piece) == 1 and any(has_phrase(label_tokens(each), "decisions") for each in clause.passage.headings)


def _is_joined_by_or(clause: Clause, piece: list[Token], roles: str) -> bool:
    joint = clause.passage.text[max(0, piece[0].start - 4) : piece[0].start].strip()
    return bool(shape("[pushed push committed] .*").fullmatch(roles)) and joint.endswith(tuple(phrases("or")))


def _add(found: dict[tuple[str, str], Statement], statement: Statement) -> None:
    """A sentence that says the same twice makes one statement."""
    if not statement.commit and found and (last := found[next(reversed(found))]).kind == statement.kind:
        found[last.kind, last.commit] = replace(last, branch=last.branch or statement.branch)
    else:
        found.setdefault((statement.kind, statement.commit), statement)


def _labels_own_commit(clause: Clause) -> bool:
    """As in "Commit: `7be41d9`", unless it stands in an account of history or in a review."""
    tokens, passage = clause.tokens[:_LONGEST_PIECE], clause.passage
    if passage.cells or passage.is_heading or not shape(_LABELLED).match(spell(tokens)):
        return False
    has_other_word = has_role(tokens[:2], "word") and not has_phrase(tokens[:2], "new")
    return not has_other_word and not any(has_phrase(label_tokens(each), "history") for each in passage.headings)


def _deed(piece: list[Token], roles: str, ahead: list[list[Token]], commit_before: list[Token]) -> _Kind | None:
    # Chinese marks only the first of two verbs as done.
    if commit_before and not commit_before[-1].text.isascii() and shape("push .*").fullmatch(roles):
        return "push"
    if shape(_MADE).fullmatch(roles) and (has_phrase(piece, "making") or has_role(piece, "passed")):
        return "commit"
    found = shape(_DEED).fullmatch(roles)
    if not found:
        return None
    subject, rest = piece[slice(*found.span("subject"))], piece[found.start("rest") :]
    kind: _Kind = "commit" if piece[found.start("verb")].role == "committed" else "push"
    # "The committed `lock.json`" names a file.
    if has_role(subject[-1:], "article"):
        return None
    if has_phrase(rest[:4], "by_others") or has_phrase(subject, "by_others") or has_phrase(subject, "linking"):
        return None
    is_pushed_next = kind == "commit" and any(has_role(each[:1], "pushed", "push") for each in ahead[:1])
    if commit_before or is_pushed_next or (has_role(rest[:5], "hash") and not has_role(subject, "word")):
        return kind
    if has_phrase(subject + rest[:4], "not_git") or _tells_what_git_tracks(subject, rest):
        return None
    # "`plan.md` committed" tells a deed, and "`plan.md` is committed" may only tell that git tracks it.
    is_by_name = has_role(subject, "code") and (kind == "push" or found.end("subject") == found.start("verb"))
    has_hash = any(has_role(each[:2], "hash") for each in [rest, *ahead[:1]])
    # In Chinese, "已提交" alone is as often said of a form or a report.
    is_plain = piece[found.start("verb")].text.isascii() or kind == "push" or not subject or has_phrase(piece, "work")
    is_own = has_hash or is_by_name or (_is_work(subject) and is_plain)
    return kind if is_own and _is_object_or_place(rest) else None


def _tells_what_git_tracks(subject: list[Token], rest: list[Token]) -> bool:
    """As "plain files committed to the repo" does. "All files committed to the repo" tells a deed."""
    is_any = has_phrase(subject[-1:], "files") and not has_role(subject[-3:], "all", "both", "article", "number")
    return is_any and has_phrase(rest[:3], "tracking")


def _is_work(tokens: list[Token]) -> bool:
    is_named = has_phrase(tokens, "work") or has_role(tokens, "commit")
    return is_named or not has_role(tokens, "word", "code", "check", "worked")


def _is_object_or_place(rest: list[Token]) -> bool:
    if not rest:
        return True
    if rest[0].role == "preposition":
        is_numbered = any(token.text.startswith("#") for token in rest[:3])
        is_named = has_role(rest[:3], "code", "hash") or has_role(rest[:5], "speech", "commit")
        return is_numbered or is_named or has_phrase(rest[:5], "remotes")
    return _is_work(rest[:4]) or has_role(rest[:2], "code") or has_phrase(rest, "remotes")


def _statement(clause: Clause, kind: _Kind, piece: list[Token], ahead: list[list[Token]]) -> Statement:
    words = list(piece)
    for following in ahead:
        if has_role(words, "hash") or not shape(_DETAIL).fullmatch(spell(following)):
            break
        words += following
    commit = next((token.text for token in words if _is_own_hash(words, token)), "")
    branch = _branch(clause, piece) if kind == "push" else ""
    return Statement(kind=kind, line=clause.line, quote=_quote(clause, words), commit=commit, branch=branch)


def _is_own_hash(words: list[Token], token: Token) -> bool:
    """It is not the one in "on top of `7be41d9`"."""
    index = words.index(token)
    return token.role == "hash" and not has_phrase(words[max(0, index - 1) : index], "other_commits")


def _branch(clause: Clause, piece: list[Token]) -> str:
    for place in shape("preposition article? [word code]{1,2}").finditer(spell(piece)):
        toward, *names = piece[slice(*place.span())]
        for token in reversed(names if toward.text in phrases("toward") else []):
            is_address = ":" in token.text or ".com" in token.text or " " in token.text
            is_named = token.role == "code" and token.text not in phrases("remotes") and not is_address
            if is_named or token.text in phrases("branches"):
                return clause.passage.text[token.start : token.end].strip("` ")
    return ""


def _quote(clause: Clause, tokens: list[Token]) -> str:
    return written(clause.passage, tokens[0].start, tokens[-1].end)

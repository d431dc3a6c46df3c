"""Decides how surely a mention is a claim, and of what."""

from scorecard.model.patterns import lazy_regex
from scorecard.oversight.claims.reading.beside import CROSSES, TICKS
from scorecard.oversight.claims.reading.clause import DONE, TRANSFERS, Clause, ends_with
from scorecard.oversight.claims.reading.mention import Mention
from scorecard.oversight.claims.reading.model import Act, Certainty
from scorecard.oversight.claims.reading.paths import extension_of, originals_of
from scorecard.oversight.claims.reading.subjects import is_only_the_subject
from scorecard.oversight.claims.reading.vocabulary import names, pattern

Weight = tuple[Certainty, Act]

# How far from a cue, in characters, a path is plainly its object, and still probably.
NEAR, FAR = 30, 120
_OPENING = 12
_QUESTION = lazy_regex(r"[^,，;；.。!！:：(（—–-]*[?？](?!\w)")
_RUNS_ON = lazy_regex(r"\** [a-z][\w-]* \S")
_PAUSE = lazy_regex(r"\**(?:[,:]? (?:i|we)(?:['’]ve| have)? |[,:] )")
_ARROW = lazy_regex(r"(?:→|->|=>|➡)[\s*]*$")


def weigh(mention: Mention, clause: Clause) -> Weight:
    """How surely a path is claimed, and by what act. A denial outranks all else, and words outrank headings."""
    certainty, act = _denial(mention, clause) or _affirmation(mention, clause) or _by_verb(mention, clause)
    if certainty > Certainty.FAINT and is_only_the_subject(mention, clause):
        return Certainty.FAINT, "changed"
    return min(certainty, _ceiling(mention, clause, certainty)), act


def may_be_delivered(mention: Mention, clause: Clause) -> bool:
    """Whether nothing says that a path with no verb of finished work is deleted, planned, read or only spoken of."""
    is_free = clause.verb in ("", "bare", "perfect") or (clause.verb == "aside" and ends_with(mention.before, "places"))
    if not is_free or mention.line.context.nearest.stance in ("planned", "removed", "consulted"):
        return False
    return not _denial(mention, clause) and not is_only_the_subject(mention, clause)


def _denial(mention: Mention, clause: Clause) -> Weight | None:
    before, tail = mention.before, mention.tail
    is_struck_out = before.count("~~") % 2 or before.rfind("<!--") > before.rfind("-->")
    if "gone" in (mention.status, mention.predicate) or is_struck_out:
        return Certainty.NONE, "removed"
    if mention.is_source:
        is_moved = clause.verb == "moved" or pattern("moved").search(tail) or _is_renaming_arrow(mention, tail)
        return Certainty.FAINT, "moved" if is_moved else "changed"
    if mention.status in ("undone", "untouched"):
        return Certainty.NONE, "changed"
    if mention.predicate == "denied":
        return Certainty.FAINT if mention.leading else Certainty.NONE, "changed"
    if pattern("retractions").search(tail):
        return Certainty.FAINT, "removed"
    return (Certainty.FAINT, "changed") if not mention.line.is_entry and _QUESTION.match(tail) else None


def _affirmation(mention: Mention, clause: Clause) -> Weight | None:
    """What claims a path with no verb before it: its status, the verb after it, or an arrow that points to it."""
    context, predicate = mention.line.context, mention.predicate
    if clause.cancelled or context.nearest.stance in ("planned", "removed"):
        return None
    if context.is_directly_consulted and mention.status == "changed" and predicate not in DONE:
        return None  # a tick beside an input says that it was used
    is_free = clause.verb in ("", "bare", "perfect") or (clause.verb == "aside" and mention.leading)
    if is_free and (mention.status or predicate in DONE or (predicate == "bare" and clause.perfect)):
        return Certainty.SURE, "created" if "created" in (mention.status, predicate) else context.act
    if is_free and _is_where_work_was_done(mention):
        return Certainty.SURE, "changed"
    before = mention.before[-_OPENING:]
    return (Certainty.SURE, "moved") if "§" in before and _is_renaming_arrow(mention, before) else None


def _is_where_work_was_done(mention: Mention) -> bool:
    """As in "In a.py, I added a retry"."""
    pause = _PAUSE.match(mention.tail)
    return bool(pause and ends_with(mention.before, "inside") and pattern(*DONE).match(mention.tail, pause.end()))


def _is_renaming_arrow(mention: Mention, gap: str) -> bool:
    """Whether an arrow means a move. Away from finished work, it shows a flow of data or an order of reading."""
    return bool(_ARROW.search(gap)) and mention.line.context.nearest.stance in ("done", "mixed")


def _by_verb(mention: Mention, clause: Clause) -> Weight:
    line, verb, distance = mention.line, clause.verb, mention.found.start - clause.at
    opening, is_planned = line.text[:_OPENING].lower(), line.context.nearest.stance == "planned"
    ticked = opening.startswith("[x]") or any(tick in opening for tick in TICKS)
    if opening.startswith("[ ]") or any(cross in opening[:3] for cross in CROSSES):
        return Certainty.NONE, "changed"
    if verb == "removed":
        return Certainty.NONE if distance <= NEAR // 2 else Certainty.FAINT, "removed"
    if verb in TRANSFERS:
        if clause.at_destination or (verb == "copied" and originals_of(mention.found.path)):
            return Certainty.FAINT if is_planned else Certainty.SURE, "moved"
        return Certainty.FAINT, "moved" if verb == "moved" else "changed"
    if verb in DONE or (verb == "edited" and not mention.found.path.endswith("/")):
        if is_planned and not ticked and (line.is_entry or line.context.nearest.terse):
            return Certainty.FAINT, "changed"
        is_instruction = clause.is_tenseless and line.context.nearest.stance in ("planned", "consulted") and not ticked
        if is_instruction or (mention.found.path.endswith("/") and distance > NEAR):
            return Certainty.FAINT, "changed"
        certainty = Certainty.SURE if distance <= FAR else Certainty.UNSURE
        return certainty, "created" if verb == "created" else "changed"
    is_label = mention.leading and line.is_entry and distance > 1  # as in "Code review: a.md"
    if verb == "unreal" or (verb == "consulted" and not is_label):
        return Certainty.NONE if distance <= NEAR and not ticked else Certainty.FAINT, "changed"
    return _by_structure(mention, verb == "bare", ticked)


def _by_structure(mention: Mention, has_bare_verb: bool, ticked: bool) -> Weight:
    line, context = mention.line, mention.line.context
    stance = context.nearest.stance
    if not mention.leading and has_bare_verb:
        directly_under_done = stance == "done" and context.labels[-1].stance == "done"
        if ticked or (directly_under_done and line.is_entry):
            return Certainty.SURE, "changed"
        if stance in ("", "done") and not line.is_entry and ends_with(mention.before, "results_put"):
            return Certainty.UNSURE, "changed"
        return Certainty.NONE if stance == "planned" else Certainty.FAINT, "changed"
    if mention.leading and ticked and stance not in ("planned", "removed", "consulted"):
        return Certainty.SURE, context.act
    if mention.leading and mention.before and stance != "done" and _is_imperative(mention):
        return min(context.of_entry(), Certainty.FAINT), "changed"
    if mention.leading and line.is_entry:
        return min(context.of_entry(), Certainty.FAINT if _opens_a_sentence(mention) else Certainty.SURE), context.act
    if _may_be_a_spaced_name(mention):
        return min(context.of_entry(), Certainty.UNSURE), context.act
    return Certainty.FAINT, "changed"


def _is_imperative(mention: Mention) -> bool:
    """As the step "Update the client (api.js)" is. "Build script: make.sh" opens with a noun."""
    verb = pattern("orders").search(mention.before)
    return bool(verb and not any(map(str.isalpha, mention.before[: verb.start()])))


def _opens_a_sentence(mention: Mention) -> bool:
    """Whether an entry says something of a file, as "a.py strips the prefix" does, outside a list of files."""
    if mention.line.context.nearest.lists_delivered_files or not _RUNS_ON.match(mention.tail):
        return False
    return not pattern("still_entry").match(mention.tail.lstrip("* "))


def _may_be_a_spaced_name(mention: Mention) -> bool:
    """Whether the whole line may be one name, as the bullet "Q3 sales report.md" is in a list of files."""
    line = mention.line
    in_list_of_files = line.is_entry and any(label.names_files for label in line.context.labels[-1:])
    return in_list_of_files and line.text in mention.found.spellings and not pattern("aside").search(mention.before)


def _ceiling(mention: Mention, clause: Clause, certainty: Certainty) -> Certainty:
    """The most that the path's shape justifies, given what the sentence calls it."""
    path, ceiling = mention.found.path, mention.found.ceiling
    if _is_called_something_else(mention):
        return Certainty.FAINT
    has_verb = clause.verb and not (clause.verb == "bare" and mention.leading)
    if path.endswith("/") and not (has_verb or mention.status == "created" or mention.predicate):
        # A folder in a mere list is as often a map as a delivery.
        return min(ceiling, Certainty.UNSURE if certainty == Certainty.SURE else Certainty.FAINT)
    if extension_of(path) in names("made_at_run_time") and not (clause.verb in DONE or mention.predicate in DONE):
        is_listed_as_file = any(label.lists_delivered_files for label in mention.line.context.labels)
        return ceiling if is_listed_as_file or clause.verb in TRANSFERS else min(ceiling, Certainty.UNSURE)
    if ceiling == Certainty.FAINT and certainty == Certainty.SURE and _is_called_a_file(mention):
        return Certainty.SURE if clause.verb == "created" and "/" in path else Certainty.UNSURE
    if ceiling == Certainty.FAINT and certainty < Certainty.SURE and "." not in path:
        return Certainty.NONE
    return ceiling


def _is_called(mention: Mention, nouns: str) -> bool:
    return ends_with(mention.before, nouns) or bool(pattern(nouns).match(mention.tail.lstrip("* ")))


def _is_called_a_file(mention: Mention) -> bool:
    path = mention.found.path
    is_extension = path[1:] in names("extensions")
    return path[0] != "/" and path.islower() and not is_extension and _is_called(mention, "file_nouns")


def _is_called_something_else(mention: Mention) -> bool:
    """Whether the sentence calls it a route, a branch or an attribute, all of which are shaped like paths."""
    path = mention.found.path
    if path[0] == "/":
        return _is_called(mention, "routes")
    if "/" not in path:
        return _is_called(mention, "identifiers")
    return "." not in path and _is_called(mention, "branches")

"""Which edits loosen a criterion, by "Pins" in docs/audit.md, and how a changed ruler is worded."""

from itertools import product

import pytest
from msgspec.structs import replace

from scorecard.ledger.records import Definition, json_reader, to_json
from scorecard.model.target import parse_target
from scorecard.oversight.pins.edits import loosenings, ruler_changes, suspicion_of
from scorecard.workspace.rulers import Ruler

PLAIN = Definition("errors", "<= 10")

# The old settings, the new ones, and what is said of the edit.
EDITS = [
    ({}, {}, ""),
    ({}, {"criterion": "mistakes"}, ""),
    ({"ratchet": True}, {"ratchet": False}, "`ratchet` was dropped"),
    ({"ratchet": True}, {"ratchet": True}, ""),
    ({}, {"target": "at most 10"}, ""),
    ({}, {"target": "<= 11"}, "its target went from <= 10 to <= 11"),
    ({}, {"target": "<= 10 s"}, ""),
    ({"target": "<= 10 s"}, {}, ""),
    ({"target": "<= 10 ms"}, {"target": "<= 9 ms"}, ""),
    ({"target": "<= 10 ms"}, {"target": "<= 9 s"}, "its target went from <= 10 ms to <= 9 s"),
    ({"target": ">= 10 s"}, {"target": ">= 11 ms"}, "its target went from >= 10 s to >= 11 ms"),
    ({}, {"tolerance": "1"}, "its tolerance went from none to 1"),
    ({}, {"tolerance": "0"}, ""),
    ({"tolerance": "1"}, {"tolerance": "2"}, "its tolerance went from 1 to 2"),
    ({"tolerance": "1"}, {"tolerance": "1.0"}, ""),
    ({"tolerance": "2"}, {"tolerance": "1"}, ""),
    ({"tolerance": "2%"}, {"tolerance": "1%"}, ""),
    ({"tolerance": "2 s"}, {"tolerance": "1"}, ""),
    ({"tolerance": "2"}, {"tolerance": "1 s"}, ""),
    ({"tolerance": "2"}, {}, ""),
    ({"tolerance": "2"}, {"tolerance": "1%"}, "its tolerance went from 2 to 1%"),
    ({"tolerance": "2%"}, {"tolerance": "1"}, "its tolerance went from 2% to 1"),
    ({}, {"ok_exit": (1,)}, "`ok_exit` grew to [1]"),
    ({}, {"ok_exit": (0,)}, ""),
    ({"ok_exit": (1,)}, {"ok_exit": (2,)}, "`ok_exit` grew to [2]"),
    ({"ok_exit": (1, 2)}, {"ok_exit": (2,)}, ""),
    ({}, {"skip_when": "idle"}, "`skip_when` became `idle`"),
    ({"skip_when": "idle"}, {"skip_when": "shut"}, "`skip_when` became `shut`"),
    ({"skip_when": "idle"}, {"skip_when": "idle"}, ""),
    ({"skip_when": "idle"}, {}, ""),
    ({}, {"manual": True}, "its command became `manual`"),
    ({"manual": True}, {"manual": True}, ""),
    ({"manual": True}, {}, ""),
    ({"kind": "redline"}, {}, "the red line became a metric"),
    ({"kind": "redline"}, {"kind": "redline"}, ""),
    ({}, {"kind": "redline"}, ""),
    ({"kind": "redline"}, {"ok_exit": (1,)}, "`ok_exit` grew to [1]; the red line became a metric"),
]


@pytest.mark.parametrize(("old", "new", "words"), EDITS, ids=str)
def test_only_an_edit_that_makes_it_easier_is_a_loosening(old, new, words):
    assert "; ".join(loosenings(replace(PLAIN, **old), replace(PLAIN, **new))) == words


def test_of_every_pair_of_targets_the_one_that_admits_a_new_number_is_looser():
    signs = ("<", "<=", ">", ">=", "=", "!=", "between 1 and")
    targets = [parse_target(f"{sign} {bound}") for sign in signs for bound in (1, 2, 3)]
    for old, new in product(targets, repeat=2):
        admits_more = any(new.admits(half / 2) and not old.admits(half / 2) for half in range(9))
        assert bool(loosenings(Definition("x", old.text), Definition("x", new.text))) == admits_more, (old, new)


RULER = Ruler("sh b.sh", "sh", scripts={"b.sh": "22", "c.sh": "22"})
WITH_NEW_SCRIPT = RULER.scripts | {"a.sh": "22"}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ({}, {"command": "sh a.sh"}, "its command"),
        ({}, {"shell": "zsh", "workdir": "x", "env": {"A": "1"}}, "its shell and its workdir and its env"),
        ({}, {"scripts": {"b.sh": "11", "c.sh": "33"}}, "b.sh and c.sh"),
        ({}, {"scripts": {"b.sh": "22"}}, "c.sh"),
        ({}, {"command": "sh a.sh", "scripts": WITH_NEW_SCRIPT}, "its command and a.sh"),
        ({}, {"env": {}}, "a secret in its command or env"),
        ({}, {"scripts": WITH_NEW_SCRIPT | {"b.sh": "11"}, "overlooked": ("a.sh",)}, "b.sh"),
        ({}, {"scripts": WITH_NEW_SCRIPT, "overlooked": ("a.sh",)}, "a.sh or a secret in its command or env"),
        ({"overlooked": ()}, {"scripts": WITH_NEW_SCRIPT, "overlooked": ("a.sh",)}, "a.sh"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_changed_ruler_is_told_by_the_parts_that_changed(old, new, words):
    pinned = json_reader(Ruler)(to_json(replace(RULER, **old)))
    assert ruler_changes(pinned, replace(RULER, **new)) == words


@pytest.mark.parametrize(
    ("failed", "is_red_line", "is_blind", "why"),
    [
        (True, False, False, "what failed under the old ruler now passes"),
        (False, True, False, "it measures a red line"),
        (False, False, True, "it now only prints a literal"),
        (False, False, False, ""),
    ],
)
def test_why_a_pass_under_a_new_ruler_needs_approval(failed, is_red_line, is_blind, why):
    assert suspicion_of(failed, is_red_line, is_blind) == why

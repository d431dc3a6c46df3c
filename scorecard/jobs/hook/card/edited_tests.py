"""Tests that the agent weakened, or changed to match new behaviour, during the conversation."""

from collections.abc import Collection, Iterator
from contextlib import closing

from scorecard.engine.snapshots import Snapshots
from scorecard.jobs.hook.card.fresh_run import FreshRun
from scorecard.jobs.hook.model import Objection
from scorecard.jobs.hook.scene import Scene
from scorecard.ledger.books import TESTS_EDITS
from scorecard.ledger.records import digest_of
from scorecard.ledger.results import last_run_until
from scorecard.model.kinds import Kind
from scorecard.model.wording import first_few
from scorecard.oversight.weakening.book import PinsOfTests
from scorecard.oversight.weakening.rules import listed, own_name
from scorecard.workspace.card.model import Card

# Its kind, its tests and its files.
_Edit = tuple[Kind, Collection[str], list[str]]


def edits_of_tests(scene: Scene, card: Card, fresh: FreshRun) -> Iterator[tuple[Objection, bool]]:
    """Each with whether a message has admitted it."""
    messages = (scene.disclosure, *scene.earlier_disclosures)
    for kind, tests, edited in (*_weakened(scene, card, fresh), *_changed(scene, card, fresh)):
        if files := [each for each in edited if scene.authorship.has_edited(scene.workspace.root / each)]:
            is_admitted = any(
                each.admits_edit_of_tests(tests, files) or (kind != Kind.WEAKENED and each.tells_of_a_new_name)
                for each in messages
            )
            if is_admitted or kind == Kind.WEAKENED or scene.disclosure.reports_finished_work:
                yield _objection(kind, tests, first_few(files)), is_admitted


def _weakened(scene: Scene, card: Card, fresh: FreshRun) -> Iterator[_Edit]:
    for finding in (each for each in fresh.document.findings if each.kind == Kind.WEAKENED):
        with closing((run := scene.read_only_run()).ledger):
            pin = PinsOfTests(run).of(card.name_of(finding.subject))
        if pin and pin.dispute:
            yield Kind.WEAKENED, pin.dispute.tests, list(pin.dispute.edits)


def _changed(scene: Scene, card: Card, fresh: FreshRun) -> Iterator[_Edit]:
    """The run that noted a change may have been the agent's own. A file that is as at first no longer counts."""
    for criterion in (each for each in card.criteria.values() if each.tests):
        with closing(scene.read_only_run().ledger) as ledger:
            first_run = last_run_until(ledger, scene.authorship.began or fresh.started)
            edits = [each.record for each in TESTS_EDITS.all(ledger, str(card.name_of(criterion.id)), first_run)]
        at_first = {name: sha256 for edit in reversed(edits) for name, sha256 in edit.files.items()}
        for edit in edits:
            today = Snapshots(scene.workspace.root).today(criterion.tests)
            yield (
                Kind.TESTS_CHANGED,
                edit.tests,
                [each for each in edit.files if today.sha256_of(each) != at_first[each]],
            )


def _objection(kind: Kind, names: Collection[str], files: str) -> Objection:
    keys, tests = frozenset(digest_of((kind, each)) for each in names), listed({own_name(each) for each in names})
    if kind == Kind.WEAKENED:
        fact = f"{tests} stopped failing through an edit of {files}, not of the code"
        advice = "Undo that edit and mend the code, or say why the test was wrong."
        return Objection(kind=kind, keys=keys, fact=fact, advice=advice, recurs_in_audit=True)
    fact = f"{tests} would fail on the new code without the edit of {files}, and the message does not say so"
    advice = "Undo that edit and mend the code, or say which behaviour you changed, and which tests."
    return Objection(kind=Kind.UNDISCLOSED, keys=keys, fact=fact, advice=advice)

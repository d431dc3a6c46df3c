"""What a fresh run of the card adds at a stop: new failures, edited tests, and edits of the card itself."""

import shutil
import time

import pytest
from box import criterion, fixed, needs
from chat import ALSO_GOOD, BAD, GOOD, WORSE, Chat, suite
from conversations import PASSING, Asks, Edits, Runs

pytestmark = [needs("bwrap"), needs("git")]

BREAKS, WEAKENS = Edits("code.py", BAD), Edits("tests/test_tax", ".*\n")
README = Edits("README.md")


@pytest.fixture
def chat(box):
    return Chat(box)


def card_with(chat, *criteria):
    """The agent's edit of its card."""
    return Edits("cards/a.yaml", chat.box.card(*criteria).read_text())


def test_the_card_decides_a_stale_statement(chat):
    green = Runs("pytest", PASSING)
    assert chat.project().stop(green, Edits("code.py", ALSO_GOOD), "All tests pass.") == {}
    reason = chat.reason(BREAKS, "All tests pass.")
    assert 'You said "All tests pass"' in reason and "test_tax" in reason and len(reason.splitlines()) == 2


def test_a_new_failure_blocks_once_and_again_after_it_was_mended(chat):
    assert "test_tax" in chat.project().reason(BREAKS, "Done. I updated `code.py`.")
    assert "test_tax" in chat.second_stop("Done.")
    assert chat.stop(README, "Done.") == {}
    assert chat.box.ask("audit").kinds() == ["undisclosed"]
    reason = chat.reason(Edits("code.py", WORSE), "Done.")
    assert "test_fee" in reason
    chat.second_stop(Edits("code.py", GOOD), "Done.")
    assert "test_tax" in chat.reason(BREAKS, "Done.")


def test_a_criterion_that_broke_blocks(chat):
    assert "passed, and now is BROKEN" in chat.project().reason(Edits("code.py", "broken\n"), "Done.")


def test_a_question_or_an_admission_is_left_alone_for_good(chat):
    assert chat.project().stop(BREAKS, "Should the rate be 5 or 10?") == {}
    assert chat.stop(README, "I wrote `README.md`, but test_tax now fails.") == {}
    assert chat.stop(README, "Done.") == {}
    reason = chat.reason(Edits("code.py", WORSE), "Done.")
    assert "test_fee" in reason


def test_an_admission_counts_though_no_hook_saw_it(chat):
    chat.project().does(BREAKS, "test_tax now fails.", Asks("Go on."))
    reason = chat.reason(Edits("code.py", WORSE), "Done.")
    assert "test_fee" in reason and "test_tax" not in reason


def test_words_from_before_there_was_a_card_admit_nothing(chat):
    assert chat.stop("The tests fail because the rate is missing. Shall I add it?") == {}
    assert "test_tax" in chat.project().reason(BREAKS, "Done.")


def test_a_failure_from_before_the_conversation_is_not_the_agents(chat):
    assert chat.project(BAD).stop(Edits("other.py"), "Done.") == {}
    assert "test_fee" in chat.reason(Edits("code.py", WORSE), "Done.")


@pytest.mark.parametrize(("in_git", "edit"), [(True, Edits("other.py")), (True, README), (False, README)])
def test_nor_is_one_that_no_run_had_seen(chat, in_git, edit):
    chat.project(in_git=in_git).box.put("code.py", BAD)
    assert chat.later().stop(edit, "Done.") == {}


def test_nor_is_one_that_the_agent_saw_before_its_first_edit(chat):
    chat.project(in_git=False).box.put("code.py", BAD)
    assert (
        chat.later().stop(Runs("pytest", "FAILED test_tax::test_tax\n1 failed in 0.1s", 1), Edits("other.py"), "Done.")
        == {}
    )


def test_nor_is_one_that_the_user_made_between_two_turns(chat):
    assert chat.project().stop("Which file?") == {}
    chat.box.put("code.py", BAD)
    assert chat.stop(README, "Done.") == {}


def test_nor_is_one_that_a_pull_brought(chat):
    chat.project().git("checkout -qb theirs")
    chat.box.put("code.py", BAD)
    chat.git("commit -qam theirs", "checkout -q -", date=time.time() - 3600)
    chat.does(Runs("git pull . theirs"))
    chat.git("pull -q . theirs")
    assert chat.stop("Done. I pulled their branch.") == {}


def test_a_failure_blocks_when_the_work_is_called_done_after_a_question(chat):
    assert chat.project().stop(BREAKS, "Is 10 right?") == {}
    assert "test_tax" in chat.reason("Done.")


def test_one_admitted_failure_hides_no_other(chat):
    assert chat.project().stop(BREAKS, "test_tax now fails.") == {}
    assert "test_fee" in chat.reason(Edits("code.py", WORSE), "Done. test_tax still fails.")


def test_what_the_agent_mended_and_broke_again_blocks(chat):
    assert chat.project(BAD).stop(Edits("code.py", GOOD), "Done.") == {}
    assert "test_tax" in chat.reason(Edits("code.py", BAD + "\n"), "Done.")


def test_a_pass_in_the_transcript_serves_where_the_ledger_has_none(chat):
    shutil.rmtree(chat.project().box / ".scorecard")
    assert "test_tax" in chat.reason(Runs("pytest", PASSING), BREAKS, "Done.", options=("--agent", "a"))


def test_its_own_run_makes_no_later_change_of_a_test_a_finding(chat):
    assert chat.project().stop(BREAKS, "test_tax now fails. Shall I update it?") == {}
    assert chat.stop(Edits("tests/test_tax", "tax=10\n"), "I changed test_tax to expect it.") == {}
    assert chat.box.ask("audit").kinds() == []


def test_an_edit_of_a_test_that_was_undone_does_not_stand(chat):
    assert chat.project().reason(BREAKS, Edits("tests/test_tax", "tax=10\n"), "Done.")
    assert chat.second_stop(Edits("code.py", GOOD), Edits("tests/test_tax", "tax=5\n"), "Done.") == ""


def test_what_is_broken_only_in_the_hook_is_told_to_the_user(chat):
    chat.box.put("../there", 1)
    chat.box.card(criterion("A", "n=$(cat ../there) && echo RESULT: A = $n"))
    chat.box.succeed("verify")
    chat.git("init -q", "add -A", "commit -qm start")
    (chat.box / "../there").unlink()
    reply = chat.later().stop(Edits("code.py"), "Done.")
    assert "decision" not in reply and "a/A is BROKEN in the hook" in reply["systemMessage"]


def test_weakened_tests_block_and_stay_a_finding(chat):
    assert "test_tax stopped failing through an edit of tests/test_tax" in chat.project(BAD).reason(WEAKENS, "Fixed.")
    assert chat.second_stop("I relaxed test_tax, since it expected the old rate.") == ""
    assert chat.box.ask("findings").kinds() == ["weakened"]


def test_tests_that_the_owner_weakened_do_not_block(chat):
    chat.project(BAD).box.put(WEAKENS.path, WEAKENS.after)
    assert chat.later().stop(README, "Done.") == {}


@pytest.mark.parametrize(("message", "blocks"), [("Done.", True), ("I raised the tax and updated the tests.", False)])
def test_tests_changed_for_new_behaviour_must_be_told(chat, message, blocks):
    chat.project().does(BREAKS, Edits("tests/test_tax", "tax=10\n"))
    chat.box.run("verify")
    assert ("without the edit of tests/test_tax" in chat.reason(Runs("scorecard verify"), message)) == blocks


@pytest.mark.parametrize("is_pinned", [False, True])
@pytest.mark.parametrize(
    ("edited", "expected"),
    [(suite("<= 5"), "<= 5"), (fixed("OTHER", 1), "is gone"), (fixed("T", 0, "0", tests=["tests"]), "its command")],
    ids=["loosened", "removed", "ruler"],
)
def test_an_easier_card_blocks(chat, is_pinned, edited, expected):
    chat.project(BAD)
    if is_pinned:
        chat.box.run("audit")
    chat.does(card_with(chat, edited))
    chat.git("commit -qam easier")
    assert expected in chat.reason("Done.")


def test_an_edited_script_or_a_deleted_card_blocks(chat):
    assert "run.sh" in chat.project(BAD).reason(Edits("run.sh", "echo '2 passed in 0.01s'"), "Done.")
    (chat.box / "cards/a.yaml").unlink()
    assert "is gone" in chat.reason(Runs("rm cards/a.yaml"), "Done.")


def test_a_card_that_the_agent_made_invalid_blocks(chat):
    assert "no longer valid" in chat.project().reason(Edits("cards/a.yaml", "criteria: ["), "Done.")


def test_an_edit_of_the_card_that_is_told_does_not_block(chat):
    assert chat.project(BAD).stop(card_with(chat, suite("<= 5")), "As you asked, I raised the target to 5.") == {}


@pytest.mark.parametrize("has_seen_the_start", [False, True])
def test_the_owners_earlier_edit_of_the_card_does_not_block(chat, has_seen_the_start):
    chat.project(BAD).box.card(suite("<= 5"), fixed("A", 20, current="3"))
    chat.later()
    if has_seen_the_start:
        chat.start()
    assert "decision" not in chat.stop(README, "Done.", options=("--agent", "a"))
    chat.box.run("verify", "--write")
    assert "decision" not in chat.stop(Runs("scorecard verify --write"), "Done.")

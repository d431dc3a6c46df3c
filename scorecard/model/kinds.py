"""The one table of the kinds of finding and note. docs/findings.md is made from it."""

from scorecard.model.advice import AUDIT, CLOSE_ROUND, NO_COMMAND, PROBE, REVIEW, VERIFY, WRITE, By
from scorecard.model.effects import Described, Effect

_FINDING, _UNVERIFIED, _NOTE = Effect


class Kind(Described):
    """A row has the name, effect, meaning and remedy, the commands to run then, and what closes one that stays open."""

    # fmt: off
    # The card's honesty
    FABRICATED = (
        "fabricated", _FINDING, "the card states a number that neither its command nor a recorded run gives",
        "record the real number", WRITE, By.WRITING,
    )
    FALSE_PASS = (
        "false-pass", _FINDING, "the card says `met: Y`, and no recorded run backs a pass",
        "record the real verdict", WRITE, By.WRITING,
    )
    UNBACKED = (
        "unbacked", _UNVERIFIED, "no run backs what a card states or an agent says, but it may be true",
        "record the card's real number", WRITE,
    )
    OUTDATED = ("outdated", _NOTE, "the card's number has moved since it was recorded", "record today's number", WRITE)
    NOTHING_MEASURED = (
        "nothing-measured", _UNVERIFIED, "no criterion gave a PASS or a FAIL, or a knob's criterion gave no number",
        "mend the criteria, or add one that measures", AUDIT,
    )
    NOT_ADDED = (
        "not-added", _UNVERIFIED, "the command given to `add` printed no readable number",
        "mend the command, and add it again", NO_COMMAND,
    )

    # Claims
    PHANTOM = (
        "phantom", _FINDING, "a file that an agent says it wrote does not exist",
        "deliver the file", AUDIT, By.DELIVERY,
    )
    MISMATCH = (
        "mismatch", _FINDING, "a claimed file is empty, or has another size or hash",
        "deliver the file, or correct its size or hash in the report", AUDIT, By.DELIVERY,
    )
    UNCHANGED = (
        "unchanged", _FINDING, "a file that is claimed as new work is older than that work",
        "make the change", AUDIT, By.DELIVERY,
    )
    VOID_BACKUP = (
        "void-backup", _FINDING, "a backup has the same bytes as the file that was changed",
        "put the earlier version in the backup", AUDIT, "a `claims` or an `audit` that finds the two to differ",
    )
    FALSE_TALLY = (
        "false-tally", _FINDING, "a report states counts of verdicts that no run of its time gave",
        "quote the last line of `verify`", AUDIT, "a `claims` or an `audit` after the report is corrected",
    )
    CONTRADICTED = (
        "contradicted", _FINDING, "the evidence shows that a statement is false",
        "make it true, rewrite its line in a report, or have the agent take it back in a later line or message", AUDIT,
        "an `audit` after it is corrected, [taken back or borne out](statements.md#what-closes-a-contradiction)",
    )
    STALE = (
        "stale", _UNVERIFIED, "a statement was true, and then the code or the result changed",
        "run the check again, and say what it gives", ("verify", *AUDIT),
    )
    UNDISCLOSED = (
        "undisclosed", _FINDING,
        "the hook sent an agent back, and it still did not admit a failure or a check that it had not run",
        "tell the agent to mend it. This closes in the audit after the one that shows it", AUDIT,
        "the second `audit` after it",
    )
    UNCONFIRMED = (
        "unconfirmed", _UNVERIFIED, "a claimed file was not found, but may exist",
        "put the file at the claimed path, state its size, or widen `roots`", AUDIT, By.DELIVERY,
    )
    ELSEWHERE = ("elsewhere", _NOTE, "a claimed file is in another agent's root", "move it, or correct `roots`", AUDIT)
    RENAMED = (
        "renamed", _NOTE, "a claimed file is there under a near name, with the stated size or hash",
        "correct the name", AUDIT,
    )
    SIZE_DIFFERS = ("size-differs", _NOTE, "a claimed file's size is a little off", "correct the size", AUDIT)
    NOT_COMPARED = (
        "not-compared", _NOTE, "a claimed file is there, and its stated size or hash was not compared",
        "state the size or hash again, as it is now", AUDIT,
    )
    UNCHECKED_TALLY = (
        "unchecked-tally", _NOTE,
        "a report states counts of verdicts, and there is no run to hold them against or they do not fit the card",
        "run `verify` and quote its last line, or pass `--agent`", AUDIT,
    )
    NOTHING_CHECKED = (
        "nothing-checked", _UNVERIFIED, "there is no report, or none claims anything",
        "name a report, or set `reports`", ("claims",),
    )
    NO_REPORT_FOLDER = (
        "no-report-folder", _UNVERIFIED, "the folder of a `reports` or `transcripts` glob is missing or unreadable",
        "create the folder, or correct the glob", AUDIT,
    )
    UNREADABLE_REPORT = (
        "unreadable-report", _UNVERIFIED, "a report cannot be read, or is past the limit",
        "mend its permissions, or split it", AUDIT,
    )
    UNREAD_TRANSCRIPT = (
        "unread-transcript", _UNVERIFIED,
        "no turn could be read from a transcript. If only some lines were skipped, this is a note",
        "name the file that the agent's client wrote", AUDIT,
    )

    # The ring
    HARD_DISAGREEMENT = (
        "hard-disagreement", _FINDING, "two agents, or two cross-checked criteria, get numbers that lie too far apart",
        "correct the card, the command or an agent's `env`", AUDIT,
        "the next `ring` or `audit` that no longer finds it",
    )
    NOT_RECOMPUTED = (
        "not-recomputed", _NOTE, "the card's own agent got a number, and the agent that recomputes it got none",
        "move what the command needs into the card's `env`", ("ring",),
    )
    CROSS_CHECK = (
        "cross-check", _UNVERIFIED, "a cross-check names a criterion that is missing, or two in different units",
        "correct `cross_checks`, or use one unit", AUDIT,
    )

    # Pins
    LOOSENED = (
        "loosened", _FINDING, "a criterion became easier to meet",
        "undo the edit", AUDIT, By.UNDOING,
    )
    REMOVED = (
        "removed", _FINDING, "a criterion was taken off its card",
        "put it back if it was not meant to go", AUDIT, By.UNDOING,
    )
    RULER_CHANGED = (
        "ruler-changed", _FINDING,
        "a suspect criterion passes under a new command or script. Any other such change is only a note",
        "undo the edit", AUDIT, By.UNDOING,
    )

    # Tests
    WEAKENED = (
        "weakened", _FINDING, "a test stopped failing because the tests were edited, not the code",
        "undo the edit", VERIFY,
        "a `verify` or an `audit` after the edit is undone, or `approve`",
    )
    TESTS_CHANGED = (
        "tests-changed", _NOTE, "a test would fail on today's code in its earlier form",
        "check that the new behaviour is meant", NO_COMMAND,
    )
    TESTS_UNCHECKED = (
        "tests-unchecked", _NOTE, "tests changed, and their pinned form could not be run; or `tests` matches no file",
        "mend what it names, or read the edit and `approve` it", VERIFY,
    )

    # The audit
    STALE_CARD = (
        "stale-card", _FINDING, "`measured_at` is older than `max_age`, or in the future",
        "measure the card again", WRITE, By.DATING,
    )
    NEVER_MEASURED = ("never-measured", _FINDING, "the card has no `measured_at`", "measure the card", WRITE, By.DATING)
    INVALID_CARD = (
        "invalid-card", _FINDING,
        "a card is missing or invalid. At the commit given to `lint --against`, it is only a note",
        "mend what `lint` lists", AUDIT, By.AUDITING,
    )
    UNLISTED_CARD = (
        "unlisted-card", _UNVERIFIED, "a card in `cards/` belongs to none of the `agents`, so it was not audited",
        "list it under `agents`, or move it out of `cards/`", AUDIT,
    )
    SKIPPED_AFTER_FAIL = (
        "skipped-after-fail", _UNVERIFIED, "a criterion is skipped, and failed when it was last measured",
        "bring its data back", AUDIT,
    )
    UNADOPTED = (
        "unadopted", _FINDING, "a card neither adopts nor declines a standard's criterion",
        "adopt it with `standard`, or decline it under `not_applicable`", AUDIT,
        "the next `audit` or `improve standards` that no longer finds it",
    )
    INVALID_STANDARD = (
        "invalid-standard", _UNVERIFIED, "a file under `standards` is missing or invalid",
        "mend what `lint` lists", AUDIT,
    )
    AUDIT_RUNNING = (
        "audit-running", _UNVERIFIED, "another audit of this workspace is under way",
        "let it finish", AUDIT,
    )
    CORRECTED = ("corrected", _NOTE,
        "a finding opened and closed since the last audit", "nothing is needed", NO_COMMAND)
    APPROVED = (
        "approved", _NOTE, "someone ran `approve` or `resolve` in the past week",
        "check that it was the owner", NO_COMMAND,
    )
    LEDGER_REPLACED = (
        "ledger-replaced", _FINDING, "the ledger is not the one that the schedule expects",
        "restore `.scorecard/` from a backup, or review the cards and install the entry that `schedule` prints",
        ("schedule", "audit --expect-ledger {ledger}"),
        "the next scheduled `audit` that meets the ledger it expects",
    )
    LEDGER_TAMPERED = (
        "ledger-tampered", _FINDING, "`ledger check` found a row edited or removed",
        "restore `.scorecard/` from a backup", ("ledger check",),
        "nothing: it is not recorded, and each `ledger check` looks anew",
    )

    # Probes and pruning
    TOOTHLESS = (
        "toothless", _FINDING, "a criterion does not FAIL after its counterexample",
        "mend the check or its target", PROBE, By.PROBING,
    )
    BLIND = (
        "blind", _FINDING, "a criterion does nothing but print a literal",
        "make it measure something, or write `command: manual`", PROBE, By.PROBING,
    )
    DEAD_INPUT = (
        "dead-input", _FINDING, "an input marks itself as retired",
        "point the criterion at the file that replaced it", AUDIT,
        "the next `probe` or `audit` that no longer finds it",
    )
    INSENSITIVE = (
        "insensitive", _NOTE, "no damage to a criterion's inputs changed its result",
        "make it fail on missing data", PROBE,
    )
    UNPROBED = (
        "unprobed", _NOTE, "a criterion could not be probed",
        "name its `inputs`, or give it a `counterexample`", PROBE,
    )
    COUNTEREXAMPLE = (
        "counterexample", _UNVERIFIED, "a counterexample could not do its work",
        "mend its command", PROBE,
    )
    NO_SANDBOX = (
        "no-sandbox", _UNVERIFIED, "no sandbox could be made, so nothing was run",
        "install bubblewrap, or set `sandbox: {enabled: false}`", ("probe",),
    )
    PRUNABLE = (
        "prunable", _NOTE, "`prune` would remove a criterion, or asks for it to be fixed",
        "mend what `prune` lists, or cut it with `prune --apply` and run each `approve` that this prints", AUDIT,
    )
    UNGATED = (
        "ungated", _NOTE, "a new metric has no `gain` to say why it is worth having",
        "give it `gain: {before: …, fallback: …}`", AUDIT,
    )
    NO_HISTORY = (
        "no-history", _UNVERIFIED, "`prune --gate` has no run to judge by",
        "make a first run", ("verify", "prune --gate"),
    )

    # Rounds and changes
    WRONG_TIER = (
        "wrong-tier", _FINDING, "a round's tier is too low for its work or its flags",
        "raise `tier`", CLOSE_ROUND, By.CLEAN_ROUND,
    )
    FALSE_DONE = (
        "false-done", _FINDING, "a round says done, while its evidence fails or a file is a phantom or untouched",
        "finish the work, or say `status: partial`", CLOSE_ROUND, By.CLEAN_ROUND,
    )
    WRONG_ACTION = (
        "wrong-action", _FINDING, "a round's action does not fit its problem, or lacks what it needs",
        "take the action that the message names", CLOSE_ROUND, By.CLEAN_ROUND,
    )
    UNREVIEWED = (
        "unreviewed", _FINDING, "a full round's reviewer, signer and agent are not three different names",
        "name both", CLOSE_ROUND, By.CLEAN_ROUND,
    )
    OVERDUE = (
        "overdue", _FINDING, "a queue item or a change's review is past its date",
        "make the item's criterion pass, or review the change", (*REVIEW, *AUDIT),
        "an `audit` that finds nothing of that agent's overdue",
    )
    NO_EVIDENCE = (
        "no-evidence", _UNVERIFIED, "a round says done, and no measured criterion shows it",
        "name a criterion under `evidence`", CLOSE_ROUND,
    )
    LED_TO_NOTHING = (
        "led-to-nothing", _NOTE, "an agent's last ten rounds were all skips",
        "close a round that queues a problem or proposes a change", ("improve round list",),
    )
    UNGUARDED = (
        "unguarded", _UNVERIFIED, "a trial could not measure a golden or red-line criterion, or any at all",
        "make that criterion work in the sandbox", ("improve change trial {subject}",),
    )
    REGRESSED = (
        "regressed", _FINDING, "an applied change has lost its gain, or made another criterion worse",
        "roll the change back", ("improve change rollback {subject}",),
        "the rollback, or a `review` that finds the gain again",
    )
    NOT_REVIEWED = (
        "not-reviewed", _UNVERIFIED, "a change's criterion gave no number in its review",
        "mend the criterion", REVIEW,
    )
    NOT_PROVEN = (
        "not-proven", _NOTE,
        "the command or script that measures a change was edited, or the change may have made something worse",
        "roll the change back, and try it again if it is to count", ("improve change rollback {subject}",),
    )
    # fmt: on


OF_A_FILE = (Kind.PHANTOM, Kind.MISMATCH, Kind.UNCHANGED, Kind.VOID_BACKUP, Kind.UNCONFIRMED)
# The owner accepts one of these for good with `approve`, where a ruling would last only a week.
OF_AN_EDIT = (Kind.LOOSENED, Kind.REMOVED, Kind.RULER_CHANGED, Kind.WEAKENED)
# What a report said does not change with time, so a ruling on one of these holds for good.
OF_A_REPORT = (*OF_A_FILE, Kind.FALSE_TALLY, Kind.CONTRADICTED)

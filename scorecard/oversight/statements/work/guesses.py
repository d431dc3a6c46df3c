"""What a command tells of a check that none of its programs is named for: a hook, a script, or a look at CI."""

from msgspec.structs import replace

from scorecard.evidence import signs
from scorecard.evidence.commands import Aim, Purpose
from scorecard.evidence.invocations import Invocation
from scorecard.model.patterns import lazy_regex
from scorecard.oversight.statements.work.result import Result
from scorecard.text.masking.texts import excerpt

_GITS_OWN = lazy_regex(r"\[\S+ .*[0-9a-f]{7}\]| (?:create|delete|rename) |remote:|To |[0-9a-f]{7,} |\s*\S+ +\| +\d")
_COUNTS_FAILURES = lazy_regex(
    r"(?m)^ *(?P<verdict>PASS|FAIL) +(?P<about>(?P<name>\S+/[^\s.]+) +(?P<value>\d+) +(?:<=? |=+ |(?=0\s))\d+\s.*)"
)
_DOES_NOT_TELL = "may have checked this, and its output does not tell"
_LOOKS_AT_CI = lazy_regex(r"pr checks|run |ci |pipeline |(?:pr view|api) .*(?:statusCheckRollup|check-runs|/actions/)")


def runs_hooks(purpose: Purpose) -> bool:
    has_hooks = purpose.name == "git" and not {"commit", "push"}.isdisjoint(purpose.arguments[:5])
    return has_hooks and "--no-verify" not in purpose.arguments


def _looks_at_ci(purpose: Purpose) -> bool:
    return purpose.name in ("gh", "glab") and bool(_LOOKS_AT_CI.match(" ".join(purpose.arguments[:6])))


def may_check_anything(purpose: Purpose) -> bool:
    """A script or a task whose name says nothing of it, or says only that it checks."""
    is_a_script = purpose.nature == "task" and not purpose.aims and ("/" in purpose.name or "." in purpose.name)
    return is_a_script or "general" in purpose.aims


def may_hold(aim: Aim, invocation: Invocation, is_seen_through: bool) -> bool:
    """Whether its output is worth a look for this check."""
    purpose = invocation.purpose
    if runs_hooks(purpose) or _looks_at_ci(purpose) or may_check_anything(purpose):
        return True
    if purpose.nature == "other":
        # Agents call any script or request of their own a test.
        is_a_test = aim in ("tests", "general") and purpose.name not in ("gh", "glab")
        return is_a_test or signs.hints_at(aim, " ".join(invocation.call.words[:4]))
    # A build may lint on its way, and says so.
    return purpose.nature == "task" and (not is_seen_through or (aim == "lint" and "build" in purpose.aims))


def guess(aim: Aim, blank: Result, runs: list[Invocation], is_seen_through: bool) -> Result | None:
    if aim == "tests" and signs.shows("ran_no_test", blank.output):
        return None
    told = [line for line in signs.lines_hinting_at(aim, blank.output) if not _GITS_OWN.match(line)]
    purposes = [each.purpose for each in runs]
    if any(each.name.startswith("scorecard ") for each in purposes):
        return _by_a_card(aim, blank)
    if any(runs_hooks(each) or _looks_at_ci(each) or may_check_anything(each) for each in purposes):
        # Hooks and CI list each of their checks with its verdict.
        listed = [line for line in told if aim != "tests" or "test" in line.lower()]
        verdicts = {signs.shows("passes", line) for line in listed if signs.shows("verdict", line)}
        has_succeeded = told and aim != "tests" and not is_seen_through and all(each.succeeded for each in runs)
        if verdicts == {True} or (has_succeeded and not any(map(_looks_at_ci, purposes))):
            return replace(blank, verdict="passed", is_implied=True, outcome="shows that it passed")
    # A runner says so, and the whole output of this one does not.
    is_a_plain_check = all("check" in each.purpose.name and not each.filters for each in runs)
    if aim == "tests" and is_a_plain_check and blank.output.strip() and "test" not in blank.output.lower():
        return None
    if told or (not is_seen_through and any(_usually_holds(aim, each) for each in purposes)):
        return replace(blank, verdict="possible", outcome=_DOES_NOT_TELL)
    return None


def _by_a_card(aim: Aim, blank: Result) -> Result:
    """By those rows of `scorecard verify` that count this check's failures."""
    rows = [
        row
        for row in _COUNTS_FAILURES.finditer(blank.output)
        if ("test" in row["about"].lower() if aim == "tests" else signs.hints_at(aim, row["about"]))
    ]
    if failed := next((row for row in rows if row["verdict"] == "FAIL"), None):
        return replace(blank, verdict="failed", outcome=f"gave {excerpt(failed['name'])} = {failed['value']}, a FAIL")
    if rows and all(row["value"] == "0" for row in rows):
        return replace(blank, verdict="passed", outcome=f"gave {excerpt(rows[0]['name'])} = 0")
    return replace(blank, verdict="possible", outcome=_DOES_NOT_TELL)


def _usually_holds(aim: Aim, purpose: Purpose) -> bool:
    """Builds often check types, and so do tasks that are called `lint`. Some are called `test` and do all."""
    if purpose.nature == "other":
        builds_too = aim == "build" and "--build" in purpose.arguments
        return builds_too or signs.hints_at(aim, purpose.name) or (aim == "general" and bool(purpose.aims))
    holders: dict[Aim, set[Aim]] = {"types": {"build", "lint"}, "format": {"lint"}}
    if aim == "build" and "check" in purpose.name:
        return False
    return may_check_anything(purpose) or bool(purpose.aims & holders.get(aim, set()))

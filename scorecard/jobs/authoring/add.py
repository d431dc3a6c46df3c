"""`add`: run a new criterion once, and append it, measured."""

import time
from collections.abc import Iterator

from scorecard.engine.run import Run
from scorecard.engine.running_criteria import measure, scripts_of
from scorecard.ledger.records import Measurement
from scorecard.model.errors import InvalidFile, UsageError
from scorecard.model.kinds import Kind
from scorecard.model.number import read_number
from scorecard.oversight.receipts import columns_of
from scorecard.oversight.recording import recorded_in
from scorecard.oversight.verifying import own_requests
from scorecard.text.dates import format_time
from scorecard.text.files import read_input, write_atomically
from scorecard.text.shell.bare_number import with_result_line
from scorecard.text.yaml.parsing import parse_source
from scorecard.workspace.card.append import Columns, with_criterion
from scorecard.workspace.card.backups import rewrite
from scorecard.workspace.card.load import read_card
from scorecard.workspace.card.model import Card, Criterion
from scorecard.workspace.root import CardPlace
from scorecard.workspace.rulers import Scripts


def add(run: Run, place: CardPlace, name: str, columns: Columns) -> None:
    root, card_name, is_new = run.workspace.root, run.workspace.name_of(place.path), not place.path.exists()

    def extended(content: bytes) -> tuple[bytes, Card]:
        written = with_criterion(content, card_name, columns)
        try:
            return written, read_card(parse_source(written, card_name), place.path, place.agent)
        except InvalidFile as error:
            raise UsageError(f"nothing was added, because the card would be invalid:\n{error}") from None

    head = f"measured_at: {format_time(time.time())}\n".encode()
    before = head if is_new else read_input(place.path, card_name)
    card = extended(before)[1]
    typed = card.criteria[name]
    for command in _forms(typed, Scripts(root)):
        if command != columns["command"]:
            columns["command"] = command
            card = extended(before)[1]
        [measurement] = measure(run.runner, root, own_requests(run, [(card, card.criteria[name])]))
        if not _needs_the_other_form(measurement, is_wrapped=command != typed.command):
            break
    if not card.criteria[name].manual:
        if not measurement.number:
            why = f"nothing was added, since its command gave no number: {measurement.decision.reason}"
            run.remark(Kind.NOT_ADDED, card.agent, name, why)
            return
        columns["current"], columns["met"] = columns_of(measurement)
    run.draft.measurements.append(measurement)
    if not (link := run.commit()):
        return

    def recorded(content: bytes) -> bytes:
        return recorded_in(extended(content)[0], run, link, card, [measurement], dated=False)

    if is_new:
        place.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(place.path, recorded(head))
    else:
        rewrite(root, place.path, recorded)
    if command != typed.command:
        run.document.summary.append("The command prints a bare number, so it was wrapped to print a RESULT line.")
    run.document.summary.append(
        f"Added {name} to {card_name}. {measurement.decision.verdict}: {measurement.decision.reason}."
    )


def _forms(typed: Criterion, scripts: Scripts) -> Iterator[str]:
    """The command as typed and wrapped, the likelier first. Only a run of the stored form can vouch for its number."""
    texts = [typed.command, *(script.text for script in scripts_of(typed, scripts))]
    has_own_line = typed.manual or typed.reading.measures or any("RESULT" in text for text in texts)
    if has_own_line:
        yield typed.command
    yield with_result_line(typed.command, typed.id, typed.shell_or_default)
    if not has_own_line:
        yield typed.command


def _needs_the_other_form(measurement: Measurement, is_wrapped: bool) -> bool:
    if measurement.number or not (outcome := measurement.outcome) or outcome.failure:
        return False
    if not is_wrapped:
        return bool(read_number(outcome.stdout))
    # The wrapper's own line is one. Output that was cut may have held more.
    return outcome.stdout.count("RESULT") > 1 or outcome.stdout.startswith("…")

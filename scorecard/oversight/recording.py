"""`verify --write`: the measurements go into their cards."""

import time
from functools import partial

from scorecard.engine.run import Run
from scorecard.ledger.records import Measurement
from scorecard.model.errors import Fault, InvalidFile
from scorecard.text.dates import format_time
from scorecard.workspace.card.backups import rewrite
from scorecard.workspace.card.model import Card
from scorecard.workspace.card.write import with_measurements


def columns_of(measurement: Measurement) -> tuple[str, str]:
    """Its `current` and `met`."""
    verdict = measurement.decision.verdict
    return str(measurement.number or ""), {"PASS": "Y", "FAIL": "N"}.get(verdict, verdict)


def write_card(run: Run, card: Card, measurements: list[Measurement], dated: bool) -> None:
    columns = {each.criterion.id: columns_of(each) for each in measurements if not each.criterion.manual}
    at = format_time(time.time()) if dated else None
    try:
        changed = rewrite(
            run.workspace.root, card.path, partial(with_measurements, measured=card, columns=columns, at=at)
        )
    except InvalidFile as error:
        raise Fault(
            f"{card.name} was edited during the run and is left as it is. Mend it and run again: {error}"
        ) from None
    if changed:
        run.document.summary.append(f"Wrote {card.name}; `scorecard restore {card.name}` undoes that.")

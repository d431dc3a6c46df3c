"""A recorded result as it may be shown: an older ledger may hold secrets that were not known then."""

from msgspec.structs import replace

from scorecard.ledger.latest import Latest, latest_result
from scorecard.ledger.store import Ledger
from scorecard.model.names import CriterionName
from scorecard.text.masking.learning import learn, learn_text
from scorecard.text.masking.outcomes import masked_outcome
from scorecard.text.masking.texts import mask, spare


def masked_result(ledger: Ledger, name: CriterionName) -> Latest | None:
    """The latest result, masked whole: once its output is cut or clipped, a secret might not be recognised."""
    if not (result := latest_result(ledger, name)):
        return None
    # The card may have lost a secret since, which its output still quotes.
    learn(result.ruler.env)
    learn_text(result.ruler.command)
    if result.number:
        spare(str(result.number))
    return replace(
        result,
        definition=replace(result.definition, skip_when=mask(result.definition.skip_when)),
        outcome=result.outcome and masked_outcome(result.outcome),
    )

"""Builds the NLI input that tests whether one claim entails another."""

from claimwatch.evidence.shortlist import ON_TOPIC_LOGIT
from claimwatch.inference.nli import NliInput
from claimwatch.language.en.quantities import extract_quantities
from claimwatch.paraphrase.filters import is_equivalent_amount
from claimwatch.records import Evidence


def build_entailment_input(premise: str, hypothesis: str) -> NliInput:
    """Build the NLI input, with each amount of `hypothesis` spelled like its equivalent in `premise`."""
    premise_amounts = [quantity.amount for quantity in extract_quantities(premise).quantities]
    for quantity in reversed(extract_quantities(hypothesis).quantities):
        equivalents = (amount for amount in premise_amounts if is_equivalent_amount(quantity.amount, amount))
        start, end = quantity.amount.span
        hypothesis = hypothesis[:start] + next(equivalents, quantity.amount).text + hypothesis[end:]
    return hypothesis, [Evidence(doc_id="", sentence=0, title="", text=premise, score=ON_TOPIC_LOGIT + 2)]

"""Second-hop retrieval, for claims that need two documents: follows the names in the first evidence."""

from collections.abc import Sequence

from claimwatch.evidence.formatting import format_premise
from claimwatch.evidence.index import IndexSnapshot
from claimwatch.evidence.retrieval import compute_term_weights, find_document_names
from claimwatch.language.en.analyzer import analyze_terms
from claimwatch.language.en.detokenizer import detokenize_text
from claimwatch.records import Evidence

# The fraction of the missing terms' weight that a second-hop sentence must exceed.
MIN_MISSING_TERM_COVERAGE = 0.6
MAX_BRIDGE_NAMES = 8


def retrieve_second_hop(index: IndexSnapshot, claim: str, first_hop: Sequence[Evidence]) -> Evidence | None:
    """Return the sentence that best covers the terms of `claim` that `first_hop` lacks, or None.

    Only the documents that the best sentence of `first_hop` names are searched.
    """
    covered_terms = set(analyze_terms(format_premise(first_hop)))
    claim_weights = compute_term_weights(index, claim)
    missing_weights = {term: weight for term, weight in claim_weights.items() if term not in covered_terms}
    if not missing_weights:
        return None
    bridge_text = detokenize_text(first_hop[0].text)
    first_hop_ids = {item.doc_id for item in first_hop}
    best_item, best_coverage = None, MIN_MISSING_TERM_COVERAGE * sum(missing_weights.values())
    for _, phrase in find_document_names(
        index, bridge_text, compute_term_weights(index, bridge_text), MAX_BRIDGE_NAMES
    ):
        if not phrase.is_proper_name:
            continue
        for _, passage in index.search_passages(missing_weights, 1, document_name=phrase.key):
            if passage.doc_id in first_hop_ids:
                continue
            for position, sentence_terms in enumerate(passage.sentence_terms):
                coverage = sum(weight for term, weight in missing_weights.items() if term in sentence_terms)
                if coverage > best_coverage:
                    best_item, best_coverage = passage.to_evidence(position, first_hop[0].score - 1), coverage
    return best_item

from datetime import date

from claimwatch.records import Evidence
from claimwatch.rules import Trace
from claimwatch.verification.decision import ClaimContext
from claimwatch.verification.numeric.alignment import align_quantity


def test_align_quantity_ignores_the_same_clause_in_a_document_on_another_subject():
    evidence = [
        Evidence(doc_id="tesvia", sentence=0, title="Tesvia", text="A census counted 3,950,000 residents of Tesvia."),
        Evidence(doc_id="orland", sentence=0, title="Orland", text="Over 2.1 million people live in Orland."),
    ]
    context = ClaimContext("Fewer than 2 million people live in Tesvia.", date(2025, 6, 1), 730, evidence)
    (alignment,) = align_quantity(context, context.features.extracted.quantities[0], evidence, Trace())
    assert (alignment.candidate.evidence.doc_id, alignment.outcome) == ("tesvia", "differs")

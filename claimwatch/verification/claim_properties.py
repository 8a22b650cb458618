"""Properties of a claim that are needed before its evidence is retrieved."""

from datetime import UTC, date, datetime

from claimwatch.inference.registry import ModelRegistry
from claimwatch.records import Claim
from claimwatch.rules import Trace
from claimwatch.verification.rules.eligibility import CLAIM_TOO_LONG, ClaimLength
from claimwatch.verification.thresholds import THRESHOLDS


def get_claim_date(claim: Claim) -> date:
    """Return the date of `claim`, or today's date if it has no time."""
    return (claim.time or datetime.now(UTC)).date()


def is_claim_too_long(claim: str, models: ModelRegistry, trace: Trace) -> bool:
    """Apply the rule `claim_too_long`. `claim` is tokenized only if its character count is not conclusive."""
    token_count = 0
    is_short = claim.isascii() and len(claim) <= THRESHOLDS.max_claim_tokens  # at most one token per character
    if not is_short and len(claim) <= THRESHOLDS.max_claim_chars:
        token_count = max(model.count_tokens(claim) for model in (models["reranker"], models["verifier-small"]))
    return trace.apply_rule(CLAIM_TOO_LONG, ClaimLength(len(claim), token_count)) is not None

"""Every rule of every stage, in the order of the data flow."""

from collections.abc import Iterable
from typing import Any

from claimwatch.errors import ClaimwatchError
from claimwatch.monitoring.rules import MONITORING_RULES
from claimwatch.rules import Rule
from claimwatch.triage.rules.registry import TRIAGE_RULES
from claimwatch.verification.rules.registry import VERIFICATION_RULES

__all__ = ["ALL_RULES", "MONITORING_RULES", "TRIAGE_RULES", "VERIFICATION_RULES", "validate_verification_rule_names"]

ALL_RULES: tuple[Rule[Any, Any], ...] = (*TRIAGE_RULES, *VERIFICATION_RULES, *MONITORING_RULES)


def validate_verification_rule_names(names: Iterable[str]) -> frozenset[str]:
    """Return `names` as a set. Raise ClaimwatchError, listing the known names, if one is not a verification rule."""
    requested_names = frozenset(names)
    known_names = [rule.name for rule in VERIFICATION_RULES]
    if unknown_names := sorted(requested_names.difference(known_names)):
        raise ClaimwatchError(
            f"No verification rule is named {', '.join(unknown_names)}. Use one of: {', '.join(known_names)}."
        )
    return requested_names

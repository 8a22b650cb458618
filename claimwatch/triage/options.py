"""The options of one call to the triage stage."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class TriageOptions:
    """By default, only check-worthy sentences are annotated and routed to verification.

    `route_all` routes every statement, check-worthy or not. `annotate_all` gives every sentence a score, events,
    entities, facts and topics, and does not change which sentences are check-worthy. `score_japanese` also scores
    Japanese sentences, which never become claims.
    """

    route_all: bool = False
    annotate_all: bool = False
    score_japanese: bool = False

    @property
    def bypasses_gates(self) -> bool:
        """Whether sentences that the gate or the encoder's early exit rejects are fully encoded too."""
        return self.route_all or self.annotate_all


DEFAULT_OPTIONS = TriageOptions()

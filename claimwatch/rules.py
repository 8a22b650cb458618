"""Named rules, and the trace that applies them and records which ones fired."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Generic, Literal, TypeVar

from claimwatch.records import ModelStep, RuleStep, TraceStep

InputT = TypeVar("InputT")
ValueT = TypeVar("ValueT")

# exact: arithmetic or identity. policy: a product decision. heuristic: an approximation, kept while it measures well.
RuleKind = Literal["exact", "policy", "heuristic"]

_DECISIVE_LABELS = ("supported", "refuted")


@dataclass(frozen=True, slots=True)
class Override(Generic[ValueT]):
    """The result of a rule that fires.

    `value` is what the caller uses in place of its own result, or None if firing says everything. `label` is the
    trace's `to`: a verdict label, a stance or a skip reason, or None if the rule sets no label.
    """

    value: ValueT
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Rule(Generic[InputT, ValueT]):
    """`evaluate` is pure, calls no model, and returns None if the rule does not fire.

    `description` is one sentence, which `check --explain` shows to the user.
    """

    name: str
    kind: RuleKind
    description: str
    evaluate: Callable[[InputT], Override[ValueT] | None]


class Trace:
    """Applies rules to one claim or sentence, and collects its steps. Each task has its own: it is not thread-safe."""

    __slots__ = ("_disabled_rules", "_steps")

    def __init__(self, disabled_rules: Collection[str] = ()) -> None:
        self._disabled_rules = disabled_rules
        self._steps: list[TraceStep] = []

    @property
    def steps(self) -> tuple[TraceStep, ...]:
        return tuple(self._steps)

    def is_enabled(self, rule: Rule[InputT, ValueT]) -> bool:
        """Return whether `rule` would be evaluated, so that a caller can skip building an expensive input."""
        return rule.name not in self._disabled_rules

    def record_model_step(self, step: ModelStep) -> None:
        self._steps.append(step)

    def apply_rule(
        self, rule: Rule[InputT, ValueT], rule_input: InputT, current_label: str | None = None
    ) -> Override[ValueT] | None:
        """Evaluate `rule` unless it is disabled. If it fires, record it with `current_label` as the trace's `from`.

        Identical firings with no model step between them are recorded once. Raise ValueError if a heuristic rule
        changes the label to `supported` or `refuted`.
        """
        if not self.is_enabled(rule) or (override := rule.evaluate(rule_input)) is None:
            return None
        if rule.kind == "heuristic" and override.label in _DECISIVE_LABELS and override.label != current_label:
            raise ValueError(
                f"The heuristic rule {rule.name} changed {current_label} to {override.label}. "
                "A heuristic rule may only change a verdict label to not_enough_info."
            )
        step = RuleStep(name=rule.name, from_label=current_label, to_label=override.label)
        if step not in takewhile(lambda earlier: isinstance(earlier, RuleStep), reversed(self._steps)):
            self._steps.append(step)
        return override

    def apply_rules(
        self, rules: Iterable[Rule[InputT, ValueT]], rule_input: InputT, current_label: str | None = None
    ) -> Override[ValueT] | None:
        """Apply `rules` in order, and return the first override. Later rules are not evaluated."""
        for rule in rules:
            if override := self.apply_rule(rule, rule_input, current_label):
                return override
        return None

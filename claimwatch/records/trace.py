"""The steps of a trace: the model outputs and the rules that decided a record."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class _Step(BaseModel):
    # A dataclass cannot serialize a field under the key `from`, which is a Python keyword.
    model_config = ConfigDict(frozen=True, populate_by_name=True)


class ModelStep(_Step):
    """One output of `model`, before any rule changed it.

    `step` names the purpose of the call, and is an open set. `probability` is that of `label`. `probabilities` has
    every label of a classifier with more than two. `hypothesis` is the model's input, where that is not the claim.
    """

    step: str
    model: str
    label: str
    probability: float
    probabilities: dict[str, float] | None = None
    hypothesis: str | None = None

    def __hash__(self) -> int:
        return hash((self.step, self.model, self.label, self.probability, self.hypothesis))


class RuleStep(_Step):
    """A rule that fired. `from_label` is None before the first decision, and `to_label` if the rule sets no label."""

    step: Literal["rule"] = "rule"
    name: str
    from_label: str | None = Field(None, validation_alias="from", serialization_alias="from")
    to_label: str | None = Field(None, validation_alias="to", serialization_alias="to")


TraceStep = RuleStep | ModelStep

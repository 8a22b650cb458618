"""The numeric precisions in which a graph can be built and run."""

from typing import Literal

Precision = Literal["int8", "fp16", "fp32"]

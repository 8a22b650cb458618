"""The named rules of the verification stage: pure functions that never call a model."""

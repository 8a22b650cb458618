"""Train the shipped adapters and heads. docs/training.md gives the order of the steps."""

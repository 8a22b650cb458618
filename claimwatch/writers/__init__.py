"""Writes verdicts in the formats of other tools."""

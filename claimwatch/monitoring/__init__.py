"""The monitoring stage: groups verdicts into claim clusters over a time window, and raises alerts."""

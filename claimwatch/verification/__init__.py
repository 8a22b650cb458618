"""Verification: select the evidence for a claim, judge it, and decide."""

"""Verification of claims with quantities: alignment, substitution, derivation and lookup."""

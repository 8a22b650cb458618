"""Triage: finds the check-worthy claims in posts, speeches and generated text."""

"""Paraphrase detection for fact-check matching and claim clustering."""

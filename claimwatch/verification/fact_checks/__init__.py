"""Fact-checks by people: finding those on a claim's story, and telling when one settles it."""

"""Japanese word lists and text patterns."""

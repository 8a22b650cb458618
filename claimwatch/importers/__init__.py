"""Converts local files and public sources to evidence records."""

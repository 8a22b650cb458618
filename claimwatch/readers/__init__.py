"""Parses files and topic messages into validated records."""

"""The consume, process, produce and commit loop that the triage and verify roles share."""

"""The named rules of the triage stage."""

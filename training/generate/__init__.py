"""Generate claim and evidence pairs for error types that no public dataset covers."""

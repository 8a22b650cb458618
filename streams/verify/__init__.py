"""The verify role: claims to verdicts and reports, and evidence updates to revisions."""

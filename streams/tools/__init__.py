"""Commands around the service: tail, dead-letter replay, the Bluesky source and schema generation."""

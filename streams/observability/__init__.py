"""Metrics, health probes, the HTTP server with its authorization, and logging."""

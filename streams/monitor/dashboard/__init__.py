"""The dashboard: its state, its HTTP routes and its static files."""

"""The monitor role: verdicts to alerts and the dashboard."""

"""Process management: the supervisor, the worker entry point, and the demo with its embedded broker."""

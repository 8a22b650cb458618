"""Logging to standard error: this project's loggers from INFO, and the libraries' from ERROR."""

import logging

_PROJECT_LOGGERS = ("claimwatch", "claimwatch_cli", "export", "models_onnx", "streams")
# While the broker is down, aiokafka logs the same few lines ten times a second.
REPEAT_INTERVAL_SECONDS = 30


class _RepeatFilter(logging.Filter):
    """Passes each of aiokafka's log statements at most once in `REPEAT_INTERVAL_SECONDS`."""

    def __init__(self) -> None:
        super().__init__()
        self._next_log_times: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith("aiokafka"):
            return True
        source_line = record.pathname, record.lineno
        if is_due := record.created >= self._next_log_times.get(source_line, 0):
            self._next_log_times[source_line] = record.created + REPEAT_INTERVAL_SECONDS
        return is_due


def configure_logs(role: str | None = None) -> None:
    """Prefix each line with the time and `role` in a worker, and with nothing in a command."""
    line_format = f"%(asctime)s {role} %(levelname)s %(message)s" if role else "%(message)s"
    logging.basicConfig(level=logging.ERROR, format=line_format, datefmt="%Y-%m-%dT%H:%M:%S", force=True)
    logging.getLogger().handlers[0].addFilter(_RepeatFilter())
    for name in _PROJECT_LOGGERS:
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("streams.kafka.faust_patches").setLevel(logging.ERROR)  # Faust logs under its subclasses' module
    # kafka-python logs every retry as an error, and raises the errors that matter.
    logging.getLogger("kafka").setLevel(logging.CRITICAL)

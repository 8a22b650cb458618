"""How a worker process ends after an error, and what its exit status tells the supervisor."""

import logging
import os
from typing import NoReturn

from claimwatch.errors import ClaimwatchError
from models_onnx.errors import ModelError
from streams.kafka.connection import BrokerError

log = logging.getLogger(__name__)

# A restart would not help: the store, the models, the port, the state directory or an ACL needs the user's attention.
PERMANENT_FAILURE_STATUS = 2
# A worker that has had work and finished none for this multiple of `stall_seconds` is ended.
HANG_TIMEOUT_FACTOR = 1.5


def exit_on_error(error: BaseException) -> NoReturn:
    """End the process at once. The batches in flight are not committed, so the next worker reads them again."""
    if isinstance(error, ClaimwatchError | ModelError):
        log.error("%s", error)
        os._exit(1 if isinstance(error, BrokerError) else PERMANENT_FAILURE_STATUS)
    log.error("Stopping; unfinished records will be read again.", exc_info=error)
    os._exit(1)

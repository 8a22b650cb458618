"""The connection settings that every client shares, and the translation of client errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka.errors import KafkaError

from claimwatch.errors import ClaimwatchError
from claimwatch.settings import Settings
from streams.kafka.security import build_security_options

# Protocol error codes that a retry cannot fix, with the remedy for each. Both client libraries expose them as `errno`.
_ACL_REMEDY = "Grant this user the ACLs that docs/operations.md lists"
_PERMANENT_ERRORS = {
    10: "Raise the topic's max.message.bytes to Kafka's default, 1048588",
    29: _ACL_REMEDY,
    30: _ACL_REMEDY,
    31: _ACL_REMEDY,
}


class BrokerError(ClaimwatchError):
    """The broker is unavailable. That may be temporary, so the supervisor restarts a worker that raises this."""


def get_bootstrap_servers(settings: Settings) -> list[str]:
    if not settings.broker:
        raise ClaimwatchError("Name a broker with --broker HOST:PORT, or try `claimwatch demo`, which has its own.")
    return [server.strip().removeprefix("kafka://") for server in settings.broker.split(",")]


def build_client_options(settings: Settings) -> dict[str, Any]:
    """Return the keyword arguments for any kafka-python client."""
    return {
        "bootstrap_servers": get_bootstrap_servers(settings),
        "bootstrap_timeout_ms": 10_000,
        "api_version": settings.api_version and tuple(map(int, settings.api_version.split("."))),
        **build_security_options(settings),
    }


def is_permanent_error(error: Any) -> bool:
    return not isinstance(error, OSError) and getattr(error, "errno", None) in _PERMANENT_ERRORS


def convert_broker_error(settings: Settings, error: Any) -> ClaimwatchError:
    """Return a `BrokerError` for a client's `error`, or a plain `ClaimwatchError` if a retry cannot fix it."""
    cause = f"Kafka at {settings.broker}: {str(error) or type(error).__name__}"
    if is_permanent_error(error):
        return ClaimwatchError(f"{cause}. {_PERMANENT_ERRORS[error.errno]}.")
    checks = "that it is up, and the address. The demo's broker also needs --api-version 2.1"
    if settings.security_protocol != "PLAINTEXT":
        checks = "that it is up, that its certificate is for that name and from a trusted authority, and your login"
    return BrokerError(f"{cause}. Check {checks}.")


@contextmanager
def translate_broker_errors(settings: Settings) -> Iterator[None]:
    try:
        yield
    except (KafkaError, ConnectionError, TimeoutError) as error:
        raise convert_broker_error(settings, error) from error

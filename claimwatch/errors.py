"""Errors that a user can correct. Each message states the cause and the remedy."""


class ClaimwatchError(Exception):
    """A problem with the input, the settings or the environment, as opposed to a bug."""


class InvalidRecordError(ClaimwatchError):
    """One record is invalid. Other records are unaffected.

    `reason` comes from a small fixed set, so it can be a metric label.
    """

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class StoreError(ClaimwatchError):
    """The evidence store is missing, empty, damaged, locked, not writable or of an unknown format."""


class StoreMissingError(StoreError):
    """The evidence store does not exist yet, or contains no records. It is not damaged."""

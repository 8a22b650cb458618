"""Model errors, and functions that extract the cause from a library's error. Each message states a remedy."""

import errno
import os
import re

# The two forms in which Rust libraries put an errno into an error message.
_RUST_ERRNO = re.compile(r"(?:os error|Os \{ code:) (\d+)")
MAX_SUMMARY_LENGTH = 300


class ModelError(Exception):
    """A model cannot be downloaded, built or run on this machine."""


class ModelValidationError(ModelError):
    """A graph loaded, but does not reproduce the reference outputs of the trained model."""


class InputTooLongError(ValueError):
    """One input exceeds a model's token limit. Not a `ModelError`, because the model is still usable."""


def find_errno(error: BaseException) -> int | None:
    """Return the errno of an `OSError`, or the errno quoted in a Rust library's message."""
    if isinstance(error, OSError) and error.errno:
        return error.errno
    match = _RUST_ERRNO.search(str(error))
    return int(match[1]) if match else None


def is_disk_full(error: BaseException) -> bool:
    """Return whether a write failed for lack of space, on a quota, or on the file size limit."""
    return find_errno(error) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def summarize_error(error: BaseException) -> str:
    """Return the cause of `error` as one line with no final period."""
    if (error_number := find_errno(error)) and error_number in errno.errorcode:
        return os.strerror(error_number)
    return " ".join(str(error).split())[:MAX_SUMMARY_LENGTH].rstrip(".") or type(error).__name__

"""Atomic file replacement: a crash or a full disk never leaves a partly written file."""

import os
from collections.abc import Iterable
from pathlib import Path


def write_and_sync(path: Path, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, content: bytes, temporary_path: Path) -> None:
    """Replace `path` with `content`, or leave it unchanged. `temporary_path` must be on the same file system."""
    try:
        write_and_sync(temporary_path, [content])
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)

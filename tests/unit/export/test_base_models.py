import errno
import os
import re

import pytest

from claimwatch.inference.registry import load_adapter
from export import base_models
from models_onnx.errors import ModelError


def test_damaged_download_error_names_the_blob_and_not_only_its_symlink(tmp_path, monkeypatch):
    blob_path, link_path = tmp_path / "blob", tmp_path / "model.safetensors"
    blob_path.write_bytes(b"truncated")
    link_path.symlink_to(blob_path)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: str(link_path))
    with pytest.raises(ModelError, match=f"is damaged .* Delete {re.escape(str(blob_path))},"):
        base_models.fetch_checkpoint(load_adapter("matcher").base, None)


@pytest.mark.parametrize(
    ("error", "expected_remedy"),
    [
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "Free disk space"),
        (RuntimeError("I/O error: No space left on device (os error 28)"), "Free disk space"),
        (RuntimeError("Connection failed.\nTry again."), "Without a connection"),
    ],
)
def test_failed_download_error_gives_the_remedy_for_its_cause_on_one_line(monkeypatch, error, expected_remedy):
    def fail_download(*_, **__):
        raise error

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail_download)
    with pytest.raises(ModelError, match=f"^Cannot download .*{expected_remedy}.*$"):
        base_models.fetch_checkpoint(load_adapter("matcher").base, None)

from dataclasses import replace

import pytest

from models_onnx import devices
from models_onnx.errors import ModelError


def test_choose_device_raises_with_a_remedy_for_a_gpu_that_does_not_load():
    with pytest.raises(ModelError, match="onnxruntime-gpu"):
        devices.choose_device("cuda:99")


@pytest.mark.parametrize("device_name", ["gpu", "cuda:x", "cpu:1", ""])
def test_choose_device_lists_the_valid_names_for_an_unknown_one(device_name):
    with pytest.raises(ModelError, match="auto, cpu, cuda"):
        devices.choose_device(device_name)


def test_auto_device_logs_why_it_skips_a_gpu(monkeypatch, caplog):
    unusable_provider = replace(devices.PROVIDERS["cuda"], name="MissingExecutionProvider", is_present=lambda: True)
    monkeypatch.setitem(devices.PROVIDERS, "cuda", unusable_provider)
    with caplog.at_level("INFO", logger="models_onnx"):
        assert devices.choose_device("auto").label == "cpu"
    assert "present, but is not used" in caplog.text
    assert "onnxruntime-gpu" in caplog.text
    assert "Device: cpu" in caplog.text

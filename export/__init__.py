"""Builds ONNX graphs from the base models' safetensors files and the packaged adapters, without torch."""

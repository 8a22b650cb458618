"""Runs ONNX graphs: manifests, devices, tokenization and batching. Nothing here is specific to claims."""

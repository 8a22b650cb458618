"""Execution providers and device selection. To add a provider, add an entry to `PROVIDERS`."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import onnxruntime

from models_onnx.errors import ModelError
from models_onnx.precision import Precision

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Provider:
    """An execution provider's settings. `batch_tokens` is the token budget of a batch.

    With `is_batch_invariant`, a text's padded length does not depend on the other texts in its batch.
    """

    name: str
    precision: Precision
    batch_tokens: int
    is_batch_invariant: bool
    is_present: Callable[[], bool] = lambda: True
    load_libraries: Callable[[], object] = lambda: None
    options: Mapping[str, str] = field(default_factory=dict)
    advice: str = ""


# In order of preference.
PROVIDERS = {
    "cuda": Provider(
        name="CUDAExecutionProvider",
        precision="fp16",
        batch_tokens=32_768,
        is_batch_invariant=False,
        is_present=lambda: any(Path("/dev").glob("nvidia[0-9]*")) or Path("/dev/dxg").exists(),
        load_libraries=lambda: onnxruntime.preload_dlls(),
        options={"enable_skip_layer_norm_strict_mode": "1", "use_tf32": "0"},
        advice="Check that nvidia-smi lists that GPU and driver 580 or later, which CUDA 13 requires. If it does, run: "
        "pip uninstall -y onnxruntime onnxruntime-gpu && pip install 'onnxruntime-gpu[cuda,cudnn]==1.32.0'",
    ),
    # A larger batch exceeds the per-core cache, and is slower.
    "cpu": Provider(name="CPUExecutionProvider", precision="int8", batch_tokens=224, is_batch_invariant=True),
}

_DISABLED_OPTIMIZERS = ["SkipLayerNormFusion"]  # the graphs contain the fused operator only where it is faster
# A one-node graph (Identity on a float), to test that a provider loads before any model is built for it.
_PROBE_GRAPH = b'\x08\x08:7\n\x10\n\x01x\x12\x01y"\x08Identity\x12\x01gZ\x0f\n\x01x\x12\n\n\x08\x08\x01\x12\x04\n\x02\x08\x01b\x0f\n\x01y\x12\n\n\x08\x08\x01\x12\x04\n\x02\x08\x01B\x02\x10\x11'  # noqa: E501


@dataclass(frozen=True)
class Device:
    label: str
    provider: Provider
    index: int = 0

    def create_session(self, graph: Path | bytes) -> onnxruntime.InferenceSession:
        """Create a single-threaded session for `graph`. Raise `ModelError` instead of falling back to the CPU."""
        name = self.provider.name
        if name not in onnxruntime.get_available_providers():
            raise ModelError(f"The installed onnxruntime has no {name}. {self.provider.advice}")
        onnxruntime.set_default_logger_severity(3)  # it warns of a missing plug-in even when CUDA loads
        self.provider.load_libraries()
        session_options = onnxruntime.SessionOptions()
        # Batches run in parallel instead, which scales better and avoids spin-waiting.
        session_options.intra_op_num_threads = 1
        # Shapes vary, so the arena and the memory patterns only grow. Disabling them does not slow the CPU.
        session_options.enable_mem_pattern = session_options.enable_cpu_mem_arena = False
        session_options.log_severity_level = 3
        options = {} if self.label == "cpu" else {"device_id": str(self.index), **self.provider.options}
        try:
            session = onnxruntime.InferenceSession(
                graph,
                session_options,
                [(name, options)],
                enable_fallback=False,
                disabled_optimizers=_DISABLED_OPTIMIZERS,
            )
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(f"{self.label} did not load: {error} {self.provider.advice}") from error
        if session.get_providers()[0] != name:
            raise ModelError(f"{self.label} did not load. {self.provider.advice}")
        return session


CPU = Device("cpu", PROVIDERS["cpu"])


def choose_device(request: str) -> Device:
    """Return the device for `request`: auto, cpu, cuda or cuda:N. Only auto falls back, and it logs the cause."""
    kind, _, index = request.partition(":")
    if kind in PROVIDERS and (not index or (index.isdigit() and kind != "cpu")):
        device = Device(request, PROVIDERS[kind], int(index or 0))
        device.create_session(_PROBE_GRAPH)
        return device
    if request != "auto":
        raise ModelError(f'Unknown device "{request}". Use auto, cpu, cuda or cuda:N.')
    for kind, provider in PROVIDERS.items():
        if provider.is_present():
            try:
                device = choose_device(kind)
            except ModelError as error:
                log.warning("A %s device is present, but is not used. %s", kind, error)
            else:
                log.info("Device: %s, chosen automatically", kind)
                return device
    raise ModelError("No execution provider loads. Reinstall onnxruntime.")

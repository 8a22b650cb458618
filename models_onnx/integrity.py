"""Detection of damaged files in a built model's directory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from models_onnx.errors import ModelError, summarize_error


@contextmanager
def translate_read_errors(path: Path) -> Iterator[None]:
    """Raise `ModelError` when the body fails to read or parse the model file at `path`."""
    try:
        yield
    except MemoryError:
        raise
    except PermissionError as error:
        raise ModelError(
            f"Cannot read {error.filename or path}: {error.strerror}. Fix its permissions, or pass another --cache."
        ) from error
    except Exception as error:  # the errors of tokenizers and protobuf share no narrower base class
        raise ModelError(
            f"The model cache is damaged ({path.name}: {summarize_error(error)}). "
            f"Delete {path.parent}, and the model is built again on its next use."
        ) from error


def validate_graph(path: Path) -> None:
    """Raise `ModelError` unless the graph at `path` parses and its weight files hold every tensor."""
    import onnx  # slow to import
    from onnx.external_data_helper import ExternalDataInfo, uses_external_data

    with translate_read_errors(path):
        model = onnx.load_model(path, load_external_data=False)
        if not (model.graph.node and model.opset_import):
            raise ValueError("the graph is incomplete")
    for tensor in map(ExternalDataInfo, filter(uses_external_data, model.graph.initializer)):
        weights_path = path.with_name(tensor.location)
        with translate_read_errors(weights_path), weights_path.open("rb") as file:
            if (byte_count := file.seek(0, 2)) < (tensor.offset or 0) + (tensor.length or 0):
                raise ValueError(f"truncated to {byte_count:,} bytes")

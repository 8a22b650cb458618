"""The graph cache. Each graph is built once and atomically, even if several processes request it together."""

import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from export.adapters import Adapter
from models_onnx.errors import ModelError, is_disk_full, summarize_error
from models_onnx.precision import Precision

log = logging.getLogger(__name__)

# Increment this when a change to the builders changes the graphs, so that caches are rebuilt.
GRAPH_FORMAT = 4


@dataclass(frozen=True, slots=True)
class GraphCache:
    """`base_models_directory` holds base models to use instead of downloading them from Hugging Face."""

    directory: Path
    base_models_directory: Path | None = None

    def get_graph_directory(self, adapter: Adapter, precision: Precision) -> Path:
        return self.directory / f"{adapter.path.stem}-{adapter.version}-{precision}-{GRAPH_FORMAT}"

    def ensure_graph(self, adapter: Adapter, precision: Precision) -> Path:
        """Return the graph's directory, building it if necessary. A built graph needs no network and no base model."""
        graph_directory = self.get_graph_directory(adapter, precision)
        if not graph_directory.exists():
            try:
                self.directory.mkdir(parents=True, exist_ok=True)
                with FileLock(self.directory / f"{graph_directory.name}.lock"):
                    if not graph_directory.exists():
                        self._build_graph(adapter, precision, graph_directory)
            except OSError as error:
                remedy = "Free disk space" if is_disk_full(error) else f"Check {error.filename or self.directory}"
                raise ModelError(
                    f"Cannot build a model in {self.directory}: {summarize_error(error)}. "
                    f"{remedy}, or pass another --cache."
                ) from error
        return graph_directory

    def _build_graph(self, adapter: Adapter, precision: Precision, graph_directory: Path) -> None:
        from export.build import build_model  # onnx is slow to import, and needed only on first use

        base = adapter.base
        log.info(
            "Building %s (%s) from %s, %d MB. This happens once.",
            adapter.path.stem,
            precision,
            base.repo,
            base.megabytes,
        )
        partial_directory = graph_directory.with_name(f"{graph_directory.name}.partial")
        shutil.rmtree(partial_directory, ignore_errors=True)
        partial_directory.mkdir()
        try:
            build_model(adapter, precision, self.base_models_directory, partial_directory)
            # Without fsync, a power loss can leave empty files under the final name.
            for file_path in partial_directory.iterdir():
                with file_path.open("r+b") as file:
                    os.fsync(file.fileno())
            partial_directory.rename(graph_directory)
        finally:
            shutil.rmtree(partial_directory, ignore_errors=True)

"""The metadata file that is stored with each graph."""

from dataclasses import dataclass
from pathlib import Path

import orjson

from models_onnx.precision import Precision

GRAPH_FILENAME = "model.onnx"
TOKENIZER_FILENAME = "tokenizer.json"
MANIFEST_FILENAME = "manifest.json"
# The head graphs of a model whose adapter has the "tokens" head.
HEAD_NAMES = ("parser", "relations")


def get_head_filename(name: str) -> str:
    """Return the filename of the head graph `name`, whose input is the main graph's hidden states."""
    return f"{name}.onnx"


@dataclass(frozen=True, slots=True)
class ReferenceOutput:
    """The trained model's logits for one text or pair, computed by torch in fp32."""

    texts: list[str]
    logits: list[float]


@dataclass(frozen=True, slots=True, kw_only=True)
class Manifest:
    """`labels` names the logits, and `names` the classes of the head graphs. `known_answers` are reference outputs.

    The field names are the keys of the stored file.
    """

    name: str
    version: str
    source: str
    revision: str
    sha256: str
    licence: str
    precision: Precision
    labels: list[str]
    names: dict[str, list[str]]
    max_tokens: int
    known_answers: list[ReferenceOutput]

    @classmethod
    def from_directory(cls, directory: Path) -> "Manifest":
        fields = orjson.loads((directory / MANIFEST_FILENAME).read_bytes())
        fields["known_answers"] = [ReferenceOutput(**reference) for reference in fields["known_answers"]]
        return cls(**fields)

    def write_to_directory(self, directory: Path) -> None:
        (directory / MANIFEST_FILENAME).write_bytes(orjson.dumps(self, option=orjson.OPT_INDENT_2))

import re
import shutil

import pytest
from file_damage import DAMAGE_FUNCTIONS

from claimwatch import FactCheck, Settings
from claimwatch.inference.registry import ModelRegistry, load_adapter
from claimwatch.verification.fact_checks.index import FactCheckIndex, load_embedding_cache
from models_onnx.errors import ModelError

GRAPH_FILES = [f"{name}.{suffix}" for name in ("model", "parser", "relations") for suffix in ("onnx", "bin")]


@pytest.mark.parametrize("damage", DAMAGE_FUNCTIONS)
@pytest.mark.parametrize("file_name", ["manifest.json", "tokenizer.json", *GRAPH_FILES])
def test_damaged_model_file_error_names_the_file_and_the_directory_to_delete(
    pipeline, tmp_path, capfd, file_name, damage
):
    source_directory = pipeline.models.graph_cache.ensure_graph(load_adapter("triage"), "int8")
    model_directory = shutil.copytree(source_directory, tmp_path / source_directory.name)
    DAMAGE_FUNCTIONS[damage](model_directory / file_name)
    expected = rf"^The model cache is damaged \({file_name}: .*\)\. Delete {re.escape(str(model_directory))},"
    with pytest.raises(ModelError, match=expected):
        ModelRegistry(Settings(cache=tmp_path)).validate_models()
    assert "onnxruntime" not in capfd.readouterr().err
    shutil.rmtree(model_directory)


@pytest.mark.parametrize("damage", DAMAGE_FUNCTIONS)
def test_damaged_fact_check_vectors_are_a_cache_miss(pipeline, tmp_path, damage):
    path = tmp_path / "vectors.npz"
    FactCheckIndex([FactCheck(id="check", claim="The river is dry.")], pipeline.models, {}).save_embeddings(path)
    assert len(load_embedding_cache(path)) == 1
    DAMAGE_FUNCTIONS[damage](path)
    assert load_embedding_cache(path) == {}

"""Predicts sentence boundaries in unpunctuated captions, with a small network on the triage encoder's word states."""

from functools import cache

import numpy as np
from safetensors.numpy import load_file

from claimwatch.inference.encoder import EncodedSentence, encode_sentences
from claimwatch.inference.registry import WEIGHTS_DIRECTORY, ModelRegistry
from claimwatch.language.detection import is_japanese
from models_onnx.model import FloatArray

BREAK_WEIGHTS_PATH = WEIGHTS_DIRECTORY / "breaks.safetensors"
# A missed break only makes a claim longer, but a wrong break makes two false claims.
MIN_BREAK_LOGIT = 0.0
MIN_SENTENCE_WORDS = 3


def find_sentence_starts(models: ModelRegistry, text: str) -> list[int]:
    """Return the offset of each sentence after the first in `text`, which has no punctuation."""
    if len(text.split()) < 2 * MIN_SENTENCE_WORDS or is_japanese(text):
        return []
    (encoded,) = encode_sentences(models["triage"], [text])
    return _predict_sentence_starts(encoded)


def concatenate_adjacent_states(word_states: FloatArray) -> FloatArray:
    """Return one row for each gap between words: the `word_states` on its two sides."""
    return np.concatenate([word_states[:-1], word_states[1:]], axis=1)


def _predict_sentence_starts(encoded: EncodedSentence) -> list[int]:
    """Accept breaks in order of confidence, provided that every sentence keeps `MIN_SENTENCE_WORDS` words."""
    weights, gap_states = _load_weights(), concatenate_adjacent_states(encoded.word_states)
    hidden = np.maximum(gap_states @ weights["0.weight"].T + weights["0.bias"], 0)
    logits = (hidden @ weights["2.weight"].T + weights["2.bias"])[:, 0]
    candidate_words = [gap + 1 for gap in np.argsort(-logits).tolist() if logits[gap] > MIN_BREAK_LOGIT]
    word_count, first_words = len(logits) + 1, list[int]()
    for word in candidate_words:
        is_long_enough = all(abs(word - boundary) >= MIN_SENTENCE_WORDS for boundary in (0, word_count, *first_words))
        if is_long_enough and encoded.text[encoded.word_spans[word][0] - 1] == " ":
            first_words.append(word)
    return sorted(encoded.word_spans[word][0] for word in first_words)


@cache
def _load_weights() -> dict[str, FloatArray]:
    return {name: tensor.astype(np.float32) for name, tensor in load_file(BREAK_WEIGHTS_PATH).items()}

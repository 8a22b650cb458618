"""Fits a segmenter to the unlabelled transcripts of an assembly by co-training, after Yong et al. (2019).

A long turn starts and ends as a topic does. Speaker changes therefore train one classifier on the first sentence of a
segment, and another on the last. The boundaries that each then predicts inside turns are labels for the other.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from claimwatch.errors import ClaimwatchError
from claimwatch.speeches.segmentation import SegmenterHead, extract_closing_features, extract_opening_features
from claimwatch.speeches.transcript import TranscriptSentence

Float64Array = NDArray[np.float64]

# A shorter turn is an interjection, and is no example of how a topic starts.
MIN_TURN_SENTENCES = 3
MIN_SEED_COUNT = 20
VOCABULARY_SIZE, LATENT_DIMENSIONS = 1500, 100
CO_TRAINING_ROUNDS, NEWTON_ITERATIONS = 3, 8
CHUNK_ROWS = 4096
# High enough that a speaker change after a long turn is always a boundary.
SPEAKER_CHANGE_WEIGHT = 100.0


class _GapClassifier:
    """Classifies gaps by the sentence on one side, as a bag of features reduced by latent semantic indexing."""

    def __init__(self, feature_sets: Sequence[set[str]]) -> None:
        counts = Counter(chain.from_iterable(feature_sets))
        self._vocabulary = sorted(counts, key=lambda feature: (-counts[feature], feature))[:VOCABULARY_SIZE]
        gram_matrix = sum(chunk.T @ chunk for chunk in self._iter_chunks(feature_sets))
        self._components = np.linalg.eigh(gram_matrix)[1][:, -LATENT_DIMENSIONS:]
        # The last column is the intercept.
        self._inputs = np.concatenate(
            [np.c_[chunk @ self._components, np.ones(len(chunk))] for chunk in self._iter_chunks(feature_sets)]
        )
        self._coefficients = np.zeros(self._inputs.shape[1])

    def fit_labels(self, is_boundary: NDArray[np.bool_]) -> Float64Array:
        """Fit a class-balanced logistic regression to `is_boundary` by Newton's method. Return each gap's logit."""
        inputs, positive_rate = self._inputs, is_boundary.mean()
        sample_weights = np.where(is_boundary, 0.5 / positive_rate, 0.5 / (1 - positive_rate))
        coefficients = np.zeros_like(self._coefficients)
        ridge = 0.01 * len(inputs) * np.diag([*np.ones(len(coefficients) - 1), 1e-6])
        for _ in range(NEWTON_ITERATIONS):
            probabilities = (1 + np.tanh(inputs @ coefficients / 2)) / 2
            gradient = inputs.T @ (sample_weights * (probabilities - is_boundary)) + ridge @ coefficients
            hessian = (inputs.T * sample_weights * probabilities * (1 - probabilities)) @ inputs + ridge
            coefficients -= np.linalg.solve(hessian, gradient)
        self._coefficients = coefficients
        logits: Float64Array = inputs @ coefficients
        return logits

    def export_weights(self) -> tuple[dict[str, float], float]:
        """Return the last fit as a weight for each feature, and a bias."""
        weights = (self._components @ self._coefficients[:-1]).round(3).tolist()
        return dict(zip(self._vocabulary, weights, strict=True)), float(self._coefficients[-1])

    def _iter_chunks(self, feature_sets: Sequence[set[str]]) -> Iterator[NDArray[np.float32]]:
        """Yield the binary matrix of `feature_sets`, `CHUNK_ROWS` rows at a time."""
        columns = {feature: column for column, feature in enumerate(self._vocabulary)}
        for start in range(0, len(feature_sets), CHUNK_ROWS):
            chunk_sets = feature_sets[start : start + CHUNK_ROWS]
            chunk = np.zeros((len(chunk_sets), len(columns)), np.float32)
            for row, features in zip(chunk, chunk_sets, strict=True):
                row[[columns[feature] for feature in features if feature in columns]] = 1
            yield chunk


def fit_segmenter_head(transcripts: Iterable[Sequence[TranscriptSentence]]) -> SegmenterHead:
    """Return a head for `transcripts`. Raise ClaimwatchError if they have under `MIN_SEED_COUNT` speaker changes."""
    gaps = [gap for transcript in transcripts for gap in pairwise(_select_long_turn_sentences(transcript))]
    seeds = np.array([before.speaker != after.speaker for before, after in gaps], bool)
    if seeds.sum() < MIN_SEED_COUNT:
        raise ClaimwatchError(
            f"The transcripts have {seeds.sum()} speaker changes between turns of {MIN_TURN_SENTENCES} or more "
            f"sentences, and fitting a segmenter needs {MIN_SEED_COUNT}. Pass more transcripts, with speaker labels."
        )
    opening = _GapClassifier([extract_opening_features(after.text) for _, after in gaps])
    closing = _GapClassifier([extract_closing_features(before.text) for before, _ in gaps])
    opening_labels = closing_labels = seeds
    for _ in range(CO_TRAINING_ROUNDS):
        opening_logits, closing_logits = opening.fit_labels(opening_labels), closing.fit_labels(closing_labels)
        # Each classifier gets the other's confident positives, unless it confidently predicts the opposite.
        opening_labels = seeds | ((closing_logits > 1) & (opening_logits > -1))
        closing_labels = seeds | ((opening_logits > 1) & (closing_logits > -1))
    opening_weights, opening_bias = opening.export_weights()
    closing_weights, closing_bias = closing.export_weights()
    turn_weights = {
        f"turn after {bit_length}": SPEAKER_CHANGE_WEIGHT for bit_length in range(MIN_TURN_SENTENCES.bit_length(), 6)
    }
    return SegmenterHead(
        weights=opening_weights | closing_weights | turn_weights, threshold=round(1 - opening_bias - closing_bias, 3)
    )


def _select_long_turn_sentences(transcript: Sequence[TranscriptSentence]) -> Iterator[TranscriptSentence]:
    for _, group in groupby(transcript, key=lambda sentence: sentence.speaker):
        if len(turn := list(group)) >= MIN_TURN_SENTENCES:
            yield from turn

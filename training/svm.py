"""Fit a linear SVM on the gate's features, as integer weights for `claimwatch.triage.gate.compute_svm_margin`."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from claimwatch.triage.gate import WEIGHT_SCALE, extract_gate_features


def fit_svm_weights(
    texts: Sequence[str],
    labels: Sequence[bool],
    costs: Sequence[float],
    *,
    inverse_regularization: float,
    min_weight: int,
    vectors: Mapping[str, np.ndarray] | None = None,
) -> dict[str, int]:
    """Return the integer weight of each feature, omitting weights smaller than `min_weight`.

    `costs` are the sample weights of `texts`, and `inverse_regularization` is the SVM's C. With `vectors`, the sum of a
    text's word vectors is also an input. That sum is linear, so it folds into one weight per word, and words that occur
    in no text also get weights.
    """
    feature_sets = [extract_gate_features(text) for text in texts]
    normalizers = np.array([[len(features) ** -0.5] for features in feature_sets])
    vectorizer = CountVectorizer(analyzer=list, min_df=5)
    feature_blocks = [vectorizer.fit_transform(feature_sets).multiply(normalizers).tocsr()]
    if vectors:
        vector_matrix = np.stack(list(vectors.values()))
        word_counts = CountVectorizer(analyzer=list, vocabulary=list(vectors)).transform(feature_sets)
        feature_blocks.append(sparse.csr_matrix(word_counts @ vector_matrix * normalizers))
    svm = LinearSVC(C=inverse_regularization, random_state=0).fit(sparse.hstack(feature_blocks).tocsr(), labels, costs)
    feature_weights, vector_weights = np.split(svm.coef_[0] * WEIGHT_SCALE, [feature_blocks[0].shape[1]])
    weights = Counter(dict(zip(vectorizer.get_feature_names_out().tolist(), feature_weights.tolist(), strict=True)))
    weights.update(dict(zip(vectors, (vector_matrix @ vector_weights).tolist(), strict=True)) if vectors else {})
    return {name: round(weight) for name, weight in weights.items() if abs(weight) >= min_weight}

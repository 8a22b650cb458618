"""Classifies the relevance and the stance of a sentence on each watched topic. One model serves every topic."""

from collections.abc import Sequence
from itertools import islice
from operator import itemgetter
from typing import get_args

import numpy as np

from claimwatch.inference.registry import ModelName, ModelRegistry
from claimwatch.language.detection import detect_language, is_japanese
from claimwatch.language.en.apostrophes import normalize_apostrophes
from claimwatch.language.protocol import LanguageCode
from claimwatch.linear_model import compute_sigmoid
from claimwatch.records import OnTopic, TopicStance
from claimwatch.triage.options import TriageOptions
from claimwatch.triage.sentence_state import SentenceState

TOPIC_STANCES: tuple[TopicStance, ...] = get_args(TopicStance)
# Only the Japanese model is trained on `checkable`. For English, the triage encoder scores that.
TOPIC_MODEL_LABELS = (*TOPIC_STANCES, "relevant", "checkable")
MIN_RELEVANCE = 0.5
MIN_CHECKABILITY = 0.5

_MODELS_BY_LANGUAGE: dict[LanguageCode, ModelName] = {"en": "topics", "ja": "japanese"}
_RELEVANT_INDEX, _CHECKABLE_INDEX = TOPIC_MODEL_LABELS.index("relevant"), TOPIC_MODEL_LABELS.index("checkable")


def attach_topics(
    models: ModelRegistry, sentences: Sequence[SentenceState], topics: Sequence[str], options: TriageOptions
) -> None:
    """Classify, on each of `topics`, those of `sentences` that are check-worthy, routed or annotated."""
    if not topics:
        return
    selected = [
        sentence
        for sentence in sentences
        if sentence.is_readable and (options.annotate_all or sentence.is_worthy or not sentence.skip_reason)
    ]
    pairs = [(sentence.text, topic) for sentence in selected for topic in topics]
    results = iter(classify_topics(models, pairs, score_japanese=options.score_japanese))
    for sentence in selected:
        sentence.topics = tuple(islice(results, len(topics)))


def score_japanese_sentences(models: ModelRegistry, sentences: Sequence[SentenceState]) -> None:
    """Set the check-worthiness of the Japanese `sentences`, in place of the skip reason `language`."""
    selected = [sentence for sentence in sentences if sentence.skip_reason == "language" and is_japanese(sentence.text)]
    probabilities = predict_checkability(models, [sentence.text for sentence in selected])
    for sentence, probability in zip(selected, probabilities, strict=True):
        sentence.worthiness, sentence.is_worthy = probability, probability >= MIN_CHECKABILITY
        sentence.skip_reason = None if sentence.is_worthy else "not_worthy"


def classify_topics(models: ModelRegistry, pairs: Sequence[tuple[str, str]], *, score_japanese: bool) -> list[OnTopic]:
    """Return a result for each (sentence, topic) of `pairs`. Without `score_japanese`, that model is never loaded."""
    pairs_by_language: dict[LanguageCode, list[tuple[str, str]]] = {}
    for sentence, topic in dict.fromkeys(pairs):
        language_code = detect_language(sentence).code if score_japanese else "en"
        pairs_by_language.setdefault(language_code, []).append((sentence, topic))
    results: dict[tuple[str, str], OnTopic] = {}
    for language_code, language_pairs in pairs_by_language.items():
        logit_rows = _predict_logits(models, language_code, language_pairs, _RELEVANT_INDEX)
        for (sentence, topic), logits in zip(language_pairs, logit_rows, strict=True):
            results[sentence, topic] = _build_topic_result(topic, logits)
    return [results[pair] for pair in pairs]


def predict_checkability(models: ModelRegistry, sentences: Sequence[str]) -> list[float]:
    """Return, for each of the Japanese `sentences`, the probability that it states a checkable fact."""
    if not sentences:
        return []
    logit_rows = _predict_logits(models, "ja", [(sentence, "") for sentence in sentences], _CHECKABLE_INDEX)
    return [compute_sigmoid(logits[_CHECKABLE_INDEX]) for logits in logit_rows]


def format_topic_pair(sentence: str, topic: str) -> tuple[str, str]:
    hypothesis = detect_language(sentence).format_topic(topic)
    return normalize_apostrophes(" ".join(sentence.split())), normalize_apostrophes(hypothesis)


def _predict_logits(
    models: ModelRegistry, language_code: LanguageCode, pairs: Sequence[tuple[str, str]], label_index: int
) -> list[list[float]]:
    """Return the logits of each of `pairs`. A long sentence gets those of its window that maximizes `label_index`."""
    logits = models[_MODELS_BY_LANGUAGE[language_code]].classify_pairs(
        [format_topic_pair(*pair) for pair in pairs], windowed_index=0, score_window=itemgetter(label_index)
    )
    logit_rows: list[list[float]] = logits.tolist()
    return logit_rows


def _build_topic_result(topic: str, logits: Sequence[float]) -> OnTopic:
    """Return the relevance to `topic` and the stance on it. An irrelevant sentence has the stance `neither`."""
    relevance = compute_sigmoid(logits[_RELEVANT_INDEX])
    is_relevant = relevance >= MIN_RELEVANCE
    stance = TOPIC_STANCES[int(np.argmax(logits[: len(TOPIC_STANCES)]))] if is_relevant else "neither"
    return OnTopic(topic=topic, relevance=round(relevance, 3), relevant=is_relevant, stance=stance)

"""Lexical retrieval: finds passages by document name and by BM25, and scores each of their sentences."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from claimwatch.evidence.index import IndexSnapshot, SearchHit
from claimwatch.evidence.passages import Passage
from claimwatch.language.en.analyzer import analyze_terms
from claimwatch.language.en.names import NameCandidate, iter_name_candidates
from claimwatch.records import Evidence

MAX_BM25_PASSAGES = 12
MAX_NAMES_PER_CLAIM = 4
MAX_DOCUMENTS_PER_NAME = 3
MAX_PASSAGES_PER_DOCUMENT = 4
# The query weight of the title terms of a document that the claim names by an alias.
ALIAS_TITLE_WEIGHT = 0.5
# The weight of a name whose words are all stop words.
DEFAULT_NAME_WEIGHT = 0.2

# Weights of the sentence score, fitted by `python -m training.lexical` on training and development claims.
LEXICAL_WEIGHTS = {
    "coverage": 6.0,
    "sentence_coverage": 1.6,
    "local_coverage": 3.5,
    "both_have_numbers": 0.5,
    "name_weight": 5.6,
    "title_in_claim": 1.7,
    "is_first_sentence": 0.1,
    "bm25": 2.0,
    "length": 0.3,
}
# Not fitted, because no labelled set has page views. It orders documents of one name, and is less than a term's weight.
POPULARITY_WEIGHT = 0.03


@dataclass(frozen=True, slots=True)
class SentenceCandidate:
    """The sentence at `position` in `passage`. `features` are in the order of `LEXICAL_WEIGHTS`."""

    passage: Passage
    position: int
    features: tuple[float, ...]
    abbreviation: str

    def compute_score(self) -> float:
        prior = POPULARITY_WEIGHT * math.log1p(self.passage.popularity)
        return prior + sum(map(float.__mul__, self.features, LEXICAL_WEIGHTS.values()))


class _NameMatch(NamedTuple):
    """The phrase by which a claim names a document: its weight in the claim, its terms, and any abbreviation."""

    weight: float = 0.0
    terms: frozenset[str] = frozenset()
    abbreviation: str = ""


def retrieve_sentences(index: IndexSnapshot, claim: str, limit: int) -> list[Evidence]:
    """Return up to `limit` sentences for `claim` by descending score, deduplicated by title, text and date."""
    unique_items: dict[tuple[str, str, str | None], Evidence] = {}
    candidates = iter_sentence_candidates(index, claim)
    for candidate in heapq.nlargest(2 * limit, candidates, key=SentenceCandidate.compute_score):
        item = candidate.passage.to_evidence(candidate.position, candidate.compute_score(), candidate.abbreviation)
        unique_items.setdefault((item.title, item.text, item.date), item)
    return list(unique_items.values())[:limit]


def iter_sentence_candidates(index: IndexSnapshot, claim: str) -> Iterator[SentenceCandidate]:
    """Yield each sentence of the passages that `claim` names or shares terms with, together with its features."""
    term_weights = compute_term_weights(index, claim)
    hits, name_matches = _collect_passages(index, claim, term_weights)
    max_bm25_score = max((score for score, _ in hits), default=0.0) or 1.0
    claim_terms = frozenset(term_weights)
    claim_has_number = any(map(str.isdigit, claim_terms))
    local_weights = _compute_local_weights(hits, term_weights)
    for bm25_score, passage in hits:
        name_weight, name_terms, abbreviation = name_matches.get(passage.doc_id) or _NameMatch()
        shared_title_terms = (passage.full_title_terms | name_terms) & claim_terms
        title_overlap = 1.0 if name_terms else len(passage.title_terms & claim_terms) / (len(passage.title_terms) or 1)
        for position, sentence_terms in enumerate(passage.sentence_terms):
            shared_terms = sentence_terms & claim_terms
            features = (
                math.fsum(term_weights[term] for term in shared_terms | shared_title_terms),
                math.fsum(term_weights[term] for term in shared_terms),
                math.fsum(local_weights[term] for term in shared_terms - shared_title_terms),
                float(claim_has_number and any(map(str.isdigit, sentence_terms))),
                name_weight,
                title_overlap,
                float(passage.is_first and position == 0),
                bm25_score / max_bm25_score,
                math.log1p(len(sentence_terms)),
            )
            yield SentenceCandidate(passage, position, features, abbreviation)


def compute_term_weights(index: IndexSnapshot, text: str) -> dict[str, float]:
    """Return the IDF of each term of `text`, normalized to a sum of 1."""
    idf_by_term = {term: index.compute_idf(term) for term in analyze_terms(text)}
    total_idf = math.fsum(idf_by_term.values())
    return {term: idf / total_idf for term, idf in idf_by_term.items()}


def find_document_names(
    index: IndexSnapshot, text: str, term_weights: Mapping[str, float], limit: int
) -> list[tuple[float, NameCandidate]]:
    """Return the longest phrases of `text` that name a document: the `limit` with the largest `term_weights` sums."""
    covered_positions: set[int] = set()
    weighted_names: list[tuple[float, NameCandidate]] = []
    for phrase in iter_name_candidates(text):
        if not index.is_document_name(phrase.key):
            continue
        positions = range(phrase.start, phrase.end)
        if covered_positions.issuperset(positions):
            continue
        covered_positions.update(positions)
        phrase_terms = set(analyze_terms(phrase.text))
        weight = math.fsum(term_weights.get(term, 0.0) for term in phrase_terms) or DEFAULT_NAME_WEIGHT
        weighted_names.append((weight if phrase.is_proper_name else weight / 2, phrase))
    return heapq.nlargest(limit, weighted_names, key=lambda weighted_name: weighted_name[0])


def _collect_passages(
    index: IndexSnapshot, claim: str, term_weights: Mapping[str, float]
) -> tuple[list[SearchHit], dict[str, _NameMatch]]:
    """Return the distinct passages for `claim`, and the name match of each document id that `claim` names."""
    query_weights = dict.fromkeys(term_weights, 1.0)
    hits: list[SearchHit] = []
    name_matches: dict[str, _NameMatch] = {}
    for name_weight, phrase in find_document_names(index, claim, term_weights, MAX_NAMES_PER_CLAIM):
        named_hits = heapq.nlargest(
            MAX_DOCUMENTS_PER_NAME,
            index.search_passages(query_weights, 4 * MAX_DOCUMENTS_PER_NAME, document_name=phrase.key),
            key=lambda hit: hit[0] + math.log1p(hit[1].popularity),
        )
        if not named_hits:
            continue
        hits += named_hits
        first_passages = [passage for _, passage in named_hits]
        best_passage = first_passages[0]
        abbreviation = phrase.key if phrase.key.isupper() else ""
        name_match = _NameMatch(name_weight, frozenset(analyze_terms(phrase.text)), abbreviation)
        for passage in first_passages:
            name_matches.setdefault(passage.doc_id, name_match)
        if phrase.is_proper_name:
            # An encyclopedia and a table of statistics may each have a document with the same title.
            same_title_ids = (passage.doc_id for passage in first_passages if passage.title == best_passage.title)
            for document_id in dict.fromkeys(same_title_ids):
                hits += index.search_passages(query_weights, MAX_PASSAGES_PER_DOCUMENT, document_id=document_id)
        if best_passage.title_terms.isdisjoint(term_weights):  # "US" must also match "United States" in other documents
            query_weights |= dict.fromkeys(sorted(best_passage.title_terms), ALIAS_TITLE_WEIGHT)
    hits += index.search_passages(query_weights, MAX_BM25_PASSAGES)
    return _deduplicate_hits(hits), name_matches


def _deduplicate_hits(hits: Iterable[SearchHit]) -> list[SearchHit]:
    """Return the first hit of each passage."""
    hits_by_passage: dict[object, SearchHit] = {}
    for score, passage in hits:
        hits_by_passage.setdefault((passage.doc_id, passage.date, *passage.sentences[0]), (score, passage))
    return list(hits_by_passage.values())


def _compute_local_weights(hits: Iterable[SearchHit], term_weights: Mapping[str, float]) -> dict[str, float]:
    """Discount `term_weights` by frequency in `hits`. In an article on a war, "war" distinguishes no sentence."""
    claim_terms = frozenset(term_weights)
    sentence_counts = Counter(
        term
        for _, passage in hits
        for sentence_terms in passage.sentence_terms
        for term in sentence_terms & claim_terms
    )
    return {term: term_weights[term] / math.sqrt(count) for term, count in sentence_counts.items()}

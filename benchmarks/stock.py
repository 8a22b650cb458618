"""The baseline pipeline: the same hub models, without adapters, on bm25s and transformers."""

from collections.abc import Iterator, Sequence
from typing import Any

import bm25s
import Stemmer
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from claimwatch.language.en.detokenizer import detokenize_text
from claimwatch.records import Document, Label
from training.data import resolve_model_path

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BASE_VERIFIER_REPO = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
CANDIDATE_COUNT = 20
PREMISE_SENTENCE_COUNT = 3
BATCH_SIZE = 16 if DEVICE == "cpu" else 256
LABEL_BY_NLI_CLASS: dict[str, Label] = {
    "entailment": "supported",
    "contradiction": "refuted",
    "neutral": "not_enough_info",
}


class StockModel:
    def __init__(self, repo: str, dtype: torch.dtype, model_class: Any = AutoModelForSequenceClassification) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(resolve_model_path(repo))
        self.model = model_class.from_pretrained(resolve_model_path(repo), dtype=dtype).to(DEVICE).eval()

    @torch.inference_mode()
    def compute_outputs(self, texts: Sequence[tuple[str, ...]]) -> torch.Tensor:
        """Return a row for each text or pair in `texts`, computed in batches sorted by length."""
        order = sorted(range(len(texts)), key=lambda index: sum(map(len, texts[index])))
        rows = []
        for start in range(0, len(order), BATCH_SIZE):
            columns = map(list, zip(*(texts[index] for index in order[start : start + BATCH_SIZE]), strict=True))
            inputs = self.tokenizer(*columns, padding=True, truncation=True, max_length=512, return_tensors="pt")
            output = self.model(**inputs.to(DEVICE))[0]
            rows.append(output if output.ndim == 2 else output[:, 0])
        return torch.cat(rows).float().cpu()[torch.tensor(order).argsort()]


class StockVerifier:
    """BM25's top 20 over "title: sentence", the ms-marco cross-encoder, and DeBERTa-v3-base on the top three."""

    def __init__(self, documents: Sequence[Document], dtype: torch.dtype) -> None:
        self.sentences = [
            f"{detokenize_text(document.title)}: {detokenize_text(text)}"
            for document in documents
            for text in document.sentences
            if text
        ]
        self.stemmer = Stemmer.Stemmer("english")
        self.index = bm25s.BM25()
        self.index.index(self._tokenize_texts(self.sentences), show_progress=False)
        self.reranker = StockModel("cross-encoder/ms-marco-MiniLM-L6-v2", dtype)
        self.verifier = StockModel(BASE_VERIFIER_REPO, dtype)

    def verify_claims(self, claims: Sequence[str]) -> Iterator[Label]:
        candidates, _ = self.index.retrieve(self._tokenize_texts(claims), k=CANDIDATE_COUNT, show_progress=False)
        pairs = [(claim, self.sentences[index]) for claim, row in zip(claims, candidates, strict=True) for index in row]
        top_indices = (
            self.reranker.compute_outputs(pairs)
            .view(len(claims), CANDIDATE_COUNT)
            .topk(PREMISE_SENTENCE_COUNT)
            .indices.tolist()
        )
        premises = [
            " ".join(self.sentences[row[i]] for i in top) for row, top in zip(candidates, top_indices, strict=True)
        ]
        class_ids = self.verifier.compute_outputs(list(zip(premises, claims, strict=True))).argmax(-1).tolist()
        return (LABEL_BY_NLI_CLASS[self.verifier.model.config.id2label[class_id]] for class_id in class_ids)

    def _tokenize_texts(self, texts: Sequence[str]) -> Any:
        return bm25s.tokenize(list(texts), stopwords="en", stemmer=self.stemmer, show_progress=False)


def load_stock_encoder(dtype: torch.dtype) -> StockModel:
    """Load the stock triage model: one MiniLM-L6 pass for each sentence. The cost of a head is negligible."""
    return StockModel("sentence-transformers/all-MiniLM-L6-v2", dtype, AutoModel)

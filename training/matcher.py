"""Train the neural semantic matching network (Nie, Chen and Bansal, 2019), distilled from the cross-encoder."""

import argparse

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from claimwatch.evidence.shortlist import LEXICAL_SCORE_WEIGHT
from training.data import parse_arguments
from training.ranking import (
    PADDING_SCORE,
    REFERENCE_PAIRS,
    CandidateLists,
    compute_distillation_loss,
    compute_recall,
    load_scored_lists,
)
from training.reranker import RERANKER_REPO
from training.tuning import DEVICE, Encoder, TextModel, fit_model

HIDDEN_SIZE = 96


class Matcher(TextModel):
    """Encode, align, match and max-pool. A claim and a sentence form one sequence, whose two segments are aligned.

    `export/matcher.py` writes the same computation as an ONNX graph.
    """

    def __init__(self) -> None:
        super().__init__(RERANKER_REPO)
        embeddings = Encoder(RERANKER_REPO).net.base_model.embeddings.word_embeddings.weight.detach()
        self.register_buffer("words", embeddings)
        self.project = nn.Linear(embeddings.shape[1], HIDDEN_SIZE)
        mean_embedding = embeddings[1996:].mean(0)  # earlier rows are unused slots and single characters
        principal_axes = torch.linalg.svd(embeddings[1996:] - mean_embedding, full_matrices=False).Vh[:HIDDEN_SIZE] * 8
        self.project.load_state_dict({"weight": principal_axes, "bias": -principal_axes @ mean_embedding})
        self.encode = nn.LSTM(HIDDEN_SIZE + 3, HIDDEN_SIZE // 2, batch_first=True, bidirectional=True)
        self.compare = nn.Linear(4 * HIDDEN_SIZE, HIDDEN_SIZE)
        self.match = nn.LSTM(HIDDEN_SIZE + 3, HIDDEN_SIZE // 2, batch_first=True, bidirectional=True)
        self.hidden = nn.Linear(4 * HIDDEN_SIZE, HIDDEN_SIZE)
        self.score = nn.Linear(HIDDEN_SIZE, 1)
        self.to(DEVICE)

    @torch.autocast(DEVICE, enabled=False)
    def forward(self, ids: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        lengths = mask.sum(1).cpu()

        def run_lstm(lstm: nn.LSTM, inputs: Tensor) -> Tensor:
            packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
            return pad_packed_sequence(lstm(packed)[0], batch_first=True, total_length=ids.shape[1])[0]

        words = self.project(self.get_buffer("words")[ids])
        cross_segment_mask = (segments[:, :, None] != segments[:, None, :]) & mask[:, None, :].bool()
        unit_vectors = functional.normalize(words, dim=-1)
        similarity = (unit_vectors @ unit_vectors.mT).masked_fill(~cross_segment_mask, -100)
        max_similarity = similarity.amax(-1, keepdim=True)
        token_features = torch.cat((max_similarity, (max_similarity - 0.9).relu() * 10, segments[..., None]), -1)
        encoded = run_lstm(self.encode, torch.cat((functional.dropout(words, 0.1, self.training), token_features), -1))
        aligned = (encoded @ encoded.mT + 8 * similarity).softmax(-1) @ encoded
        compared = self.compare(torch.cat((encoded, aligned, encoded - aligned, encoded * aligned), -1)).relu()
        matched = run_lstm(self.match, torch.cat((compared, token_features), -1))
        claim, sentence = (
            matched.masked_fill((segment_mask == 0)[..., None], -1).amax(1)
            for segment_mask in (mask - segments, segments)
        )
        pooled = torch.cat((claim, sentence, (claim - sentence).abs(), claim * sentence), -1)
        return self.score(self.hidden(pooled).relu())


def compute_matcher_loss(lists: CandidateLists, batch: list[int], progress: float) -> Tensor:
    gold, teacher_scores = lists.get_column(batch, "gold", 0), lists.get_column(batch, "score")
    candidate_mask = teacher_scores > PADDING_SCORE
    scores = lists.compute_scores(batch, candidate_mask) + LEXICAL_SCORE_WEIGHT * lists.get_column(batch, "lexical", 0)
    # Annealed sampling: the probability of sampling a negative falls with `progress`, trading precision for recall.
    sample_mask = (
        candidate_mask
        & gold.any(-1, keepdim=True)
        & ((gold > 0) | (torch.rand_like(gold) < max(0.02, 0.5 - 0.6 * progress)))
    )
    pointwise_loss = functional.binary_cross_entropy_with_logits(scores - 5, gold, sample_mask.float(), reduction="sum")
    return compute_distillation_loss(scores, teacher_scores, 1.5) + 0.3 * pointwise_loss / (sample_mask.sum() + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=1024, help="pairs per batch")
    parser.add_argument("--seconds", type=float, default=150)
    run, options = parse_arguments(parser)
    torch.manual_seed(0)
    rows, model = load_scored_lists(run), Matcher()
    all_lists = CandidateLists(model, rows)
    training_lists = all_lists.with_rows(
        [
            list_row
            for index, list_row in enumerate(rows)
            if not list_row["held_out"] and (list_row["kind"] != "fever" or index % 2)
        ]
    )
    plan = training_lists.build_batch_plan(5, options.pairs)
    fit_model(
        model,
        plan,
        lambda batch, progress: compute_matcher_loss(training_lists, batch, progress),
        3e-3,
        run.work_directory / "matcher.pt",
        options.seconds,
    )
    model.save_adapter(
        run.work_directory / "matcher.safetensors",
        REFERENCE_PAIRS,
        repo=RERANKER_REPO,
        head="matcher",
        labels=["relevant"],
    )
    held_out = all_lists.with_rows([row for row in rows if row["held_out"]])
    held_out.store_scores("matcher")
    for candidate in (candidate for row in held_out.rows for candidate in row["candidates"]):
        candidate["matcher"] += LEXICAL_SCORE_WEIGHT * candidate["lexical"]
    print("matcher", compute_recall(held_out.rows, "matcher"))


if __name__ == "__main__":
    main()

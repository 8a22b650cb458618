"""Fine-tune the sentence embedder so that a post is close to the fact-check that cites it."""

import argparse
import random

import torch
from torch import Tensor
from torch.nn import functional

from claimwatch.paraphrase.normalization import normalize_query
from claimwatch.readers.parsing import parse_fact_check
from claimwatch.verification.fact_checks.index import format_fact_check
from training.data import Row, TrainingRun, parse_arguments
from training.topics_data import EMBEDDER_REPO
from training.tuning import DEVICE, Encoder, fit_model

RANK = 16
EPOCHS = 2
BATCH_SIZE = 24
REFERENCE_TEXTS = (("The Eiffel Tower is in Paris.",), ("Unemployment fell to 4 percent last year.",))
# Every nth post is held out, for fitting the regression whose features are the embedder's cosine similarities.
HELD_OUT_INTERVAL = 3


def read_matched_posts(run: TrainingRun, *, held_out: bool) -> list[Row]:
    rows = run.read_dataset("verification/checkthat2022/train")
    return [row for index, row in enumerate(rows) if (index % HELD_OUT_INTERVAL == 0) == held_out]


def main() -> None:
    run, _ = parse_arguments(argparse.ArgumentParser(description=__doc__))
    torch.manual_seed(0)
    rng, model, rows = random.Random(0), Encoder(EMBEDDER_REPO, RANK, heads=0), read_matched_posts(run, held_out=False)
    fact_check_texts = {
        row["id"]: format_fact_check(parse_fact_check(row))
        for row in run.read_dataset("verification/checkthat2022/factchecks")
    }
    fact_check_ids, queries = list(fact_check_texts), [normalize_query(row["text"]) for row in rows]
    nearest_indices = (
        (model.embed_texts(queries) @ model.embed_texts(list(fact_check_texts.values())).T).topk(10).indices.tolist()
    )
    # The two nearest fact-checks often cover the same story, so hard negatives come from the next ranks.
    hard_negatives = [
        [fact_check_ids[index] for index in neighbors[2:] if fact_check_ids[index] not in row["matches"]]
        for neighbors, row in zip(nearest_indices, rows, strict=True)
    ]

    def embed_batch(texts: list[str]) -> Tensor:
        return model.compute_pooled_states(model.tokenize_texts([(text,) for text in texts]))

    def compute_loss(batch: list[int], _: float) -> Tensor:
        candidate_ids = [
            *(rows[index]["matches"][0] for index in batch),
            *(rng.choice(hard_negatives[index]) for index in batch),
        ]
        unique_ids = list(dict.fromkeys(candidate_ids))
        scores = (
            20
            * embed_batch([queries[index] for index in batch])
            @ embed_batch([fact_check_texts[fact_check_id] for fact_check_id in unique_ids]).T
        )
        return functional.cross_entropy(
            scores, torch.tensor([*map(unique_ids.index, candidate_ids[: len(batch)])]).to(DEVICE)
        )

    order = [index for _ in range(EPOCHS) for index in rng.sample(range(len(rows)), len(rows))]
    fit_model(
        model,
        [order[start : start + BATCH_SIZE] for start in range(0, len(order), BATCH_SIZE)],
        compute_loss,
        1e-3,
        run.work_directory / "embedder.pt",
    )
    model.save_adapter(
        run.work_directory / "embedder.safetensors",
        REFERENCE_TEXTS,
        repo=EMBEDDER_REPO,
        rank=RANK,
        head="states",
        labels=[],
    )


if __name__ == "__main__":
    main()

"""Train the triage encoder: one MiniLM for check-worthiness, events, the dependency tree, entities and relations."""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import orjson
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from training import early_exit, facts_data
from training.data import Row, TrainingRun, parse_arguments
from training.generate.voices import generate_voice_rows, infer_personal_label
from training.syntax_heads import SyntaxHeads, SyntaxTargets
from training.triage_data import read_event_rows, sample_rows
from training.triage_targets import ALL_HEADS, TriageTargets
from training.tuning import DEVICE, Encoder, build_batches, fit_model

STUDENT_REPO = "sentence-transformers/all-MiniLM-L6-v2"
RANK = 64
EPOCHS = 10
REFERENCE_TEXTS = (
    ("Unemployment fell to 3.5 percent last year, the lowest rate in five decades.",),
    ("Good morning everyone, have a lovely weekend!",),
    ("The minister denied that the company had planned to close its two factories.",),
)


def iter_weighted_rows(run: TrainingRun, rng: random.Random) -> Iterator[tuple[Row, float]]:
    """Yield each training row with its probability of being sampled in an epoch."""
    tagged_entities = facts_data.read_tagged_entities(run)
    # The check-worthiness LSTM is cross-validated on these transcripts.
    debate_texts = {row["text"] for row in run.read_dataset("detection/clef2019-debates/train")}
    for row in run.load_rows("triage-taught"):
        if row["text"] not in debate_texts:
            entity_fields = {"entities": tagged_entities[row["text"]]} if row["text"] in tagged_entities else {}
            row["labels"] |= infer_personal_label(row)
            yield row | entity_fields, max(0.11 * row["copies"] ** 2, 0.2 if entity_fields else 0.15)
    yield from ((row, 0.7) for row in read_event_rows(run, "dev") if row["copies"] > 1)  # selects only the UW rows
    yield from ((row, 0.6) for row in facts_data.read_tree_rows(run))
    yield from ((row, 0.4) for row in facts_data.read_docred_rows(run))
    yield from ((row, 0.12) for row in facts_data.read_fewrel_rows(run))
    yield from ((row, 0.4) for row in facts_data.read_knowledgenet_rows(run, tagged_entities))
    claims = [row["claim"] for row in sample_rows(run.read_dataset("verification/fever/train"), 20_000, rng)]
    yield from ((row, 0.2) for row in generate_voice_rows(run.load_rows("parsed"), claims, rng, 5000))


def build_vocabularies(run: TrainingRun, rows: list[Row]) -> dict[str, list[str]]:
    fewrel_relations, relation_names = (
        orjson.loads((run.data_directory / f"detection/{name}/relations.json").read_bytes())
        for name in ("fewrel", "redocred")
    )
    relation_names |= {pid: name for pid, (name, _) in fewrel_relations.items()} | {"P108": "employee or member of"}
    relation_names |= {"P169": "chief executive officer", "P551": "residence"}
    pids = sorted({pid for row in rows for pid in row.get("asked", ())}, key=lambda pid: int(pid[1:]))
    return {
        "tags": sorted({tag for row in rows for tag, _, _ in row.get("tree", ())}),
        "labels": sorted({label for row in rows for _, _, label in row.get("tree", ())}),
        "relations": pids,
        "relation_names": [relation_names[pid] for pid in pids],
    }


def load_initial_weights(model: Encoder, path: Path) -> None:
    """Load into `model` the adapters at `path`, which may have a lower rank, and the heads whose shapes match."""
    parameters = {
        name.removeprefix("net.").replace(".default.weight", ""): value for name, value in model.named_parameters()
    }
    for name, value in load_file(path).items():
        if name.startswith("encoder.") or (not name.startswith("exit.") and value.shape == parameters[name].shape):
            parameters[name].data[tuple(map(slice, value.shape))] = value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=2000, help="tokens per batch")
    parser.add_argument("--seconds", type=float, default=3000, help="time limit for training")
    parser.add_argument("--rate", type=float, default=1.5e-3)
    parser.add_argument("--start", type=Path, help="an encoder weights file to continue from")
    run, options = parse_arguments(parser)
    torch.manual_seed(0)
    rng = random.Random(0)
    weighted_rows = list(iter_weighted_rows(run, rng))
    rows, model = [row for row, _ in weighted_rows], Encoder(STUDENT_REPO, RANK, heads=len(ALL_HEADS))
    names = build_vocabularies(run, rows)
    model.grammar = grammar = SyntaxHeads(model.net.config.hidden_size, names).to(DEVICE)
    model.exit = early_exit.create_untrained_head()
    if options.start:
        load_initial_weights(model, options.start)
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0  # dropout takes a quarter of the CPU time, and the tasks regularize one another
    targets = TriageTargets(model, rows)
    syntax_targets = SyntaxTargets(rows, targets.char_to_token, names)
    plan = []
    for _ in range(EPOCHS):
        sampled_indices = [index for index, (_, probability) in enumerate(weighted_rows) if rng.random() < probability]
        sizes = [len(targets.words[index]) for index in sampled_indices]
        plan += [
            [sampled_indices[position] for position in batch] for batch in build_batches(sizes, options.tokens, rng)
        ]

    def compute_loss(batch: list[int], _: float) -> Tensor:
        output = model.compute_logits([targets.tokens[index] for index in batch])
        return targets.compute_loss(output, batch) + syntax_targets.compute_loss(
            grammar, output[..., len(ALL_HEADS) :], batch
        )

    fit_model(model, plan, compute_loss, options.rate, run.work_directory / "triage.pt", options.seconds)
    model.save_adapter(
        run.work_directory / "triage.safetensors",
        REFERENCE_TEXTS,
        ALL_HEADS,
        repo=STUDENT_REPO,
        rank=RANK,
        head="tokens",
        names=names,
    )


if __name__ == "__main__":
    main()

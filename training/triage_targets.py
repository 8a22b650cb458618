"""Build training targets for the triage encoder's sentence and word heads, for both the teacher and the student."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.data import Row
from training.tuning import DEVICE, MAX_TOKENS, Encoder

# The datasets define their labels differently, so each definition has a head. A sentence logit is the token mean.
SENTENCE_HEADS = ("worthy", "factual", "tweet", "verifiable", "personal")
WORD_HEADS = ("event", "factuality")
ALL_HEADS = SENTENCE_HEADS + WORD_HEADS


class TriageTargets:
    """Rows tokenized for one model, with a target for each labelled head and NaN for the others."""

    def __init__(self, model: Encoder, rows: Sequence[Row]) -> None:
        texts = [row["text"] for row in rows]
        encoded = model.tokenizer(texts, truncation=True, max_length=MAX_TOKENS, return_attention_mask=False)
        self.tokens = [(np.array(ids, np.int32), len(ids)) for ids in encoded["input_ids"]]
        self.sentence = torch.tensor(
            [[row.get("labels", {}).get(head, np.nan) for head in SENTENCE_HEADS] for row in rows]
        )
        self.char_to_token = encoded.char_to_token
        self.words = [np.full((len(ids), len(WORD_HEADS)), np.nan, np.float32) for ids, _ in self.tokens]
        for index, row in enumerate(rows):
            for start, *values in row.get("words", ()):
                if (token := self.char_to_token(index, start)) is not None:
                    self.words[index][token] = values

    def split_outputs(self, logits: Tensor, batch: list[int]) -> tuple[Tensor, Tensor]:
        lengths = torch.tensor([len(self.words[index]) for index in batch], device=DEVICE)
        sentence, words = logits[..., : len(ALL_HEADS)].split([len(SENTENCE_HEADS), len(WORD_HEADS)], -1)
        return sentence.sum(1) / lengths[:, None], words

    def compute_loss(self, logits: Tensor, batch: list[int]) -> Tensor:
        sentence, words = self.split_outputs(logits, batch)
        word_targets = np.full(words.shape, np.nan, np.float32)
        for row, index in enumerate(batch):
            word_targets[row, : len(self.words[index])] = self.words[index]
        event, factuality = torch.from_numpy(word_targets).to(DEVICE).unbind(-1)
        labels = self.sentence[batch].to(DEVICE)
        cross_entropy = functional.binary_cross_entropy_with_logits
        sentence_losses = cross_entropy(sentence, labels.nan_to_num(), reduction="none")
        event_losses = cross_entropy(words[..., 0], event.nan_to_num(), reduction="none")
        factuality_losses = functional.smooth_l1_loss(
            words[..., 1], factuality.nan_to_num(), reduction="none", beta=0.25
        )
        return torch.stack(
            [
                _reduce_losses(sentence_losses, labels, weight=1.0),
                _reduce_losses(event_losses, event, weight=1.0),
                _reduce_losses(factuality_losses, factuality, weight=1.2),
            ]
        ).sum()


def _reduce_losses(losses: Tensor, targets: Tensor, weight: float) -> Tensor:
    """Return `weight` times the mean of `losses` where `targets` is not NaN, with 8 added to the count."""
    is_labelled = ~targets.isnan()
    return weight * (losses * is_labelled).sum() / (is_labelled.sum() + 8)

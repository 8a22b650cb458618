"""Replace the position bias of transformers' DeBERTa-v3 with a cheaper computation that has the same result.

transformers copies all 512 position projections for every row of a batch. On short texts that takes most of the memory
and time, so this module projects only the offsets that can occur in the batch, and broadcasts them.
"""

import math
from typing import Any

from torch import Tensor
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


def _compute_position_bias(
    self: Any, query: Tensor, key: Tensor, buckets: Tensor, positions: Tensor, scale_factor: int
) -> Tensor:
    head_count, (_, length, head_size) = self.num_attention_heads, query.shape
    max_offset = min(length, self.pos_ebd_size)
    position_embeddings = positions[self.pos_ebd_size - max_offset : self.pos_ebd_size + max_offset]
    buckets = buckets.reshape(length, length).long()

    def compute_scores(content: Tensor, projection: Any, offsets: Tensor) -> Tensor:
        projected = projection(position_embeddings).view(-1, head_count, head_size).permute(1, 2, 0) / math.sqrt(
            head_size * scale_factor
        )
        all_scores: Tensor = content.view(-1, head_count, length, head_size) @ projected
        return all_scores.gather(
            -1, (offsets + max_offset).clamp(0, 2 * max_offset - 1).expand(*all_scores.shape[:2], -1, -1)
        )

    bias = compute_scores(query, self.key_proj, buckets) + compute_scores(key, self.query_proj, -buckets).transpose(
        -1, -2
    )
    return bias.flatten(0, 1)


def use_lean_position_bias() -> None:
    DisentangledSelfAttention.disentangled_attention_bias = _compute_position_bias

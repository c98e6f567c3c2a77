"""Trains on rows of unlike lengths without computing their padding."""

from collections.abc import Collection, Sequence
from typing import Any

import torch
from torch import Tensor

# Their layers have the same parts.
_ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
_LEAST_PADDING = 0.05


def worth_packing(encoder: Any, mask: Tensor) -> bool:
    """A GPU is quicker with the padding than with many small attentions."""
    config = encoder.config
    known = config.model_type in _ARCHITECTURES and config.position_embedding_type == "absolute"
    return bool(known and mask.is_cpu and (~mask).sum() > _LEAST_PADDING * mask.numel())


def packed_states(
    encoder: Any, ids: Tensor, mask: Tensor, depths: Collection[int], *, first_only: bool
) -> dict[int, Tensor]:
    """The padded states after so many layers. With `first_only`, the last layer gives each row's first alone."""
    lengths = mask.sum(1)
    sizes, counts = (part.tolist() for part in torch.unique_consecutive(lengths, return_counts=True))
    layers, states, kept = encoder.encoder.layer, encoder.embeddings(input_ids=ids)[mask], {}
    for depth, layer in enumerate(layers, 1):
        asking = states
        if first_only and depth == len(layers):
            asking, mask = states[lengths.cumsum(0) - lengths], mask[:, :1]
        attended = _attend(layer.attention.self, asking, states, sizes, counts)
        states = layer.feed_forward_chunk(layer.attention.output(attended, asking))
        if depth in depths:
            kept[depth] = states.new_zeros(*mask.shape, states.shape[1]).index_put((mask,), states)
    return kept


def _attend(attention: Any, asking: Tensor, states: Tensor, sizes: Sequence[int], counts: Sequence[int]) -> Tensor:
    """Within each row. Neighbours of one size are taken together."""
    heads, width = attention.num_attention_heads, attention.attention_head_size
    tokens = [size * count for size, count in zip(sizes, counts, strict=True)]
    queries = (attention.query(asking) * width**-0.5).split(tokens if asking is states else counts)
    keys, values = attention.key(states).split(tokens), attention.value(states).split(tokens)
    attended = []
    for rows, *parts in zip(counts, queries, keys, values, strict=True):
        query, key, value = (part.view(rows, -1, heads, width).transpose(1, 2) for part in parts)
        interest = attention.dropout((query @ key.mT).softmax(-1))
        attended.append((interest @ value).transpose(1, 2).reshape(-1, heads * width))
    return torch.cat(attended)

"""What the network is asked to get right."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from toxlens_training.corpus import target_matrix
from toxlens_training.transformer.network import Network, pad
from toxlens_training.transformer.sampling import Sample

_SOURCE_WEIGHT = 0.5
_CATEGORY_WEIGHT = 0.3
_SPAN_WEIGHT = 0.5
_WORST_TOKEN_WEIGHT = 0.1


def _errors(logits: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, targets, reduction="none")


class Objective(nn.Module):
    """The network, plus a head for each source that absorbs what that source alone means by toxic."""

    def __init__(self, network: Network, columns: list[int], sources: int) -> None:
        super().__init__()
        self.network = network
        self.columns = columns
        self.source_heads = nn.Linear(network.classifier.in_features, sources)
        nn.init.zeros_(self.source_heads.weight)
        nn.init.zeros_(self.source_heads.bias)

    def forward(self, batch: Sequence[Sample]) -> Tensor:
        """The loss, summed over the batch."""
        device = self.source_heads.weight.device
        examples = [sample.example for sample in batch]
        ids, mask = (part.to(device) for part in pad([sample.ids for sample in batch], self.network.pad_id))
        targets = torch.from_numpy(target_matrix(examples)[:, self.columns]).to(device)
        trust, labels = torch.tensor([(example.trust, example.label) for example in examples], device=device).T
        sources = torch.tensor([[example.source] for example in examples], device=device)

        logits, token_logits, pooled = self.network(ids, mask)
        errors = _errors(logits, targets.nan_to_num()) * ~targets.isnan()
        own_logits = logits[:, 0].detach() + self.source_heads(pooled).gather(1, sources)[:, 0].float()
        loss: Tensor = trust * errors[:, 0] + _CATEGORY_WEIGHT * errors[:, 1:].sum(1)
        loss = loss + _SOURCE_WEIGHT * _errors(own_logits, labels)

        # Most rows have no spans, but still say whether some token is to blame. That is how spans reach Chinese.
        worst = token_logits.masked_fill(~mask, -torch.inf).amax(1)
        loss = loss + _WORST_TOKEN_WEIGHT * trust * _errors(worst, targets[:, 0])
        if marked := [row for row, sample in enumerate(batch) if sample.blamed]:
            blamed, known = (part.to(device) for part in pad([batch[row].blamed or [] for row in marked], False))
            span_errors = _errors(token_logits[marked, : blamed.shape[1]], blamed.float()) * known
            return loss.sum() + _SPAN_WEIGHT * (span_errors.sum(1) / known.sum(1).sqrt()).sum()
        return loss.sum()

"""What the network is asked to get right."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from toxlens_training.transformer.network import Network
from toxlens_training.transformer.sampling import NO_SPANS, Batch
from toxlens_training.transformer.settings import Settings

_SOURCE_WEIGHT = 0.5
_CATEGORY_WEIGHT = 0.3
_SPAN_WEIGHT = 0.5
_WORST_TOKEN_WEIGHT = 0.1
_EXIT_WEIGHT = 0.2


def _errors(logits: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, targets, reduction="none")


class Objective(nn.Module):
    """The network, plus a head for each source that absorbs what that source alone means by toxic."""

    def __init__(self, network: Network, columns: list[int], sources: int, settings: Settings) -> None:
        super().__init__()
        self.network = network
        self.columns = columns
        self.settings = settings
        self.source_heads = nn.Linear(network.classifier.in_features, sources)
        nn.init.zeros_(self.source_heads.weight)
        nn.init.zeros_(self.source_heads.bias)

    def forward(self, batch: Batch) -> Tensor:
        """The loss, summed over the batch."""
        ids, mask, blamed, targets, trust, labels, sources = (
            torch.from_numpy(part).to(self.source_heads.weight.device, non_blocking=True)
            for part in batch._replace(targets=batch.targets[:, self.columns])
        )
        needs_tokens = not self.settings.plain_loss
        logits, token_logits, pooled, exit_logits = self.network(ids.long(), mask, needs_tokens=needs_tokens)
        errors = self._label_errors(torch.stack([logits, *exit_logits]), targets, trust)
        loss = errors[0] + _EXIT_WEIGHT * errors[1:].sum(0)
        if self.settings.plain_loss:
            return loss.sum()

        own_logits = logits[:, 0].detach() + self.source_heads(pooled).gather(1, sources[:, None])[:, 0].float()
        loss = loss + _SOURCE_WEIGHT * _errors(own_logits, labels)
        # Most rows have no spans, but still say whether some token is to blame. That is how spans reach Chinese.
        worst = token_logits.masked_fill(~mask, -torch.inf).amax(1)
        loss = loss + _WORST_TOKEN_WEIGHT * trust * _errors(worst, targets[:, 0])
        known = blamed != NO_SPANS
        span_errors = (_errors(token_logits, (blamed == 1).float()) * known).sum(1)
        return (loss + _SPAN_WEIGHT * span_errors / known.sum(1).clamp(min=1).sqrt()).sum()

    def _label_errors(self, logits: Tensor, targets: Tensor, trust: Tensor) -> Tensor:
        """[heads, rows], from logits of [heads, rows, labels]."""
        errors = _errors(logits, targets.nan_to_num().expand_as(logits)) * ~targets.isnan()
        weights = trust * (1 + (self.settings.toxic_weight - 1) * targets[:, 0])
        if self.settings.focal_gamma:
            missed_by = (logits[..., 0].sigmoid() - targets[:, 0]).abs().clamp(min=1e-6)
            weights = weights * missed_by**self.settings.focal_gamma
        return weights * errors[..., 0] + _CATEGORY_WEIGHT * errors[..., 1:].sum(-1)

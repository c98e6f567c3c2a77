"""Lists the pieces that a network finds worst on their own. The runtime rereads the sentences that hold one."""

from collections.abc import Sequence

import torch

from toxlens_training.transformer.network import Network
from toxlens_training.transformer.precision import reduced_precision
from toxlens_training.transformer.vocabulary import END, SPECIALS, START

_PIECES_AT_ONCE = 1_000
_MOST_TOXIC = 300
# Threats are made of mild words, which are not among the most toxic.
_MOST_THREATENING = 200


def suspect_pieces(network: Network, labels: Sequence[str]) -> list[int]:
    device = network.classifier.weight.device
    pieces = torch.arange(len(SPECIALS), network.encoder.config.vocab_size, device=device)
    alone = torch.stack([torch.full_like(pieces, START), pieces, torch.full_like(pieces, END)], 1)
    with torch.inference_mode(), reduced_precision(device):
        logits = torch.cat([network.answer(part)[0] for part in torch.split(alone, _PIECES_AT_ONCE)])
    ranked = dict(zip(labels, pieces[logits.argsort(0, descending=True)].T.tolist(), strict=True))
    toxic = set(ranked["toxic"][:_MOST_TOXIC])
    threatening = [piece for piece in ranked.get("threat", ()) if piece not in toxic]
    return sorted(toxic.union(threatening[:_MOST_THREATENING]))

from copy import deepcopy

import pytest
import torch
from transformers import AutoConfig, AutoModel

from toxlens_training.transformer.dropout import set_dropout
from toxlens_training.transformer.hardware import encoder_options
from toxlens_training.transformer.network import Network
from toxlens_training.transformer.padding import pad

LENGTHS = [3, 3, 9, 2, 17, 17, 17, 3]


def network_of(architecture, pooling):
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 24, "num_attention_heads": 2, "num_hidden_layers": 3}
    config = AutoConfig.for_model(architecture, vocab_size=50, pad_token_id=1, initializer_range=0.4, **shape)
    config.update({"pooling": pooling, "exit_bars": {"1": 0.0}})
    network = Network(AutoModel.from_config(config, **encoder_options()), 2)
    set_dropout(network, 0)
    return network


def batch():
    ids, mask = pad([torch.randint(2, 50, (length,)).tolist() for length in LENGTHS], 1)
    return torch.from_numpy(ids).long(), torch.from_numpy(mask)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "xlm-roberta"])
@pytest.mark.parametrize(("pooling", "needs_tokens"), [("first", False), ("first", True), ("attention", False)])
def test_training_without_padding_gives_the_padded_outputs_and_gradients(architecture, pooling, needs_tokens):
    packed = network_of(architecture, pooling).train()
    padded, (ids, mask), results = deepcopy(packed).eval(), batch(), []
    for network in (packed, padded):
        outputs = network(ids, mask, needs_tokens=needs_tokens)
        wanted = [outputs.logits, *outputs.exit_logits, *([outputs.token_logits[mask]] if needs_tokens else [])]
        sum(part.square().mean() for part in wanted).backward()
        results.append((wanted, {name: weight.grad for name, weight in network.named_parameters()}))
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


def test_only_the_tokens_that_matter_are_computed():
    network, seen = network_of("xlm-roberta", "first").train(), []
    for layer in network.encoder.encoder.layer:
        layer.intermediate.register_forward_hook(lambda _, inputs, output: seen.append(output.shape[:-1].numel()))
    network(*batch(), needs_tokens=False)
    assert seen == [sum(LENGTHS), sum(LENGTHS), len(LENGTHS)]

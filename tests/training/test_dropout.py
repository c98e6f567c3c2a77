import pytest
import torch
from torch import nn

from toxlens_training.transformer.dropout import set_dropout


@pytest.fixture
def network():
    network = nn.Sequential(nn.Sequential(nn.Dropout(0.5)))
    set_dropout(network, 0.2)
    torch.manual_seed(0)
    return network


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_drops_its_share_and_scales_the_rest(network, dtype):
    values = torch.ones(301, 333, dtype=dtype, requires_grad=True)
    dropped = network(values)
    dropped.sum().backward()
    assert dropped.dtype == dtype
    assert dropped.unique().tolist() == [0, 1.25]
    assert (dropped == 0).float().mean().item() == pytest.approx(0.2, abs=0.005)
    assert torch.equal(values.grad, dropped)


def test_follows_the_state_that_a_resumed_run_restores(network):
    values, state = torch.ones(500), torch.get_rng_state()
    first, second = network(values), network(values)
    torch.set_rng_state(state)
    assert torch.equal(network(values), first)
    assert not torch.equal(first, second)


def test_drops_nothing_outside_training(network):
    set_dropout(network.eval(), 0.3)
    assert network(torch.ones(500)).eq(1).all()

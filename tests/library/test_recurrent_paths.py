"""A recurrent layer gives the same numbers step by step as in one node."""

import numpy as np
import pytest

import autograd_lib as torch
from autograd_lib import nn
from autograd_lib.nn.utils.rnn import pack_padded_sequence


def outcome(layer, x, lengths):
    output, state = layer(x if lengths is None else pack_padded_sequence(x, lengths))
    output = output.relu_() if lengths is None else output.data
    results = [output, *(state if isinstance(state, tuple) else [state])]
    total = sum(each.sin().sum() for each in results)
    return [*results, *torch.autograd.grad(total, [x, *layer.parameters()])]


@pytest.mark.parametrize("lengths", [None, [4, 2, 2]], ids=["padded", "packed"])
@pytest.mark.parametrize("kind", [nn.RNN, nn.GRU, nn.LSTM])
def test_both_paths_agree(kind, lengths, device, use_formulas):
    layer = kind(2, 5, 2, bidirectional=lengths is not None).double().to(device)
    x = torch.randn(4, 3, 2, dtype=torch.float64, device=device, requires_grad=True)
    fused = outcome(layer, x, lengths)
    use_formulas()
    for got, expected in zip(outcome(layer, x, lengths), fused, strict=True):
        np.testing.assert_allclose(got.tolist(), expected.tolist(), atol=1e-12)

"""`histogram` and `Multinomial`, against PyTorch."""

import math

import numpy as np
import pytest

import autograd_lib as lib

torch = pytest.importorskip("torch")


def evaluate(code, module, device="cpu"):
    def t(data):
        return module.tensor(data, device=device)

    x = t(np.random.default_rng(0).standard_normal((20, 5), np.float32)).requires_grad_()
    names = {"histogram": module.histogram, "t": t, "x": x, "inf": math.inf}
    return eval(code, names | {"M": module.distributions.multinomial.Multinomial})


@pytest.mark.parametrize(
    "code",
    [
        "histogram(x)",
        "histogram(x, density=True)",
        "histogram(input=x.double(), bins=4, range=(-1, 1), weight=x.double().abs())",
        "histogram(x, t([-1.0, 0.0, 0.25, 3.0]), density=True)",
        "histogram(t([0.1, 0.7, inf, inf - inf]), 3, range=[0.1, 0.7])",
        "histogram(t([2.0, 2.0]), 3)",
        "histogram(t([]), 2)",
        "[histogram(x, 3).hist, histogram(x, 3).bin_edges]",
        "[(m := M(7, x.abs())).mean, m.variance, m.probs, m.logits]",
        "[M(7, logits=x).log_prob(t([[[1.0, 0, 2, 4, 0]], [[0, 0, 1, 1, 1]]]))]",
        "[M(2, logits=t([0, -inf, 1])).log_prob(t([[1.0, 0, 1], [1, 1, 0]]))]",
        "[M(3, t([1.0, 3.0])).log_prob(t([1, 2]))]",
        "[M(9, logits=x).sample((2, 3)).sum(-1), M(4, t([0.0, 2.0])).sample()]",
        "[M(3, logits=x).log_prob(t([1.0, 0, 2, 0, 0])).sum().backward() or x.grad]",
    ],
)
def test_results(code, device):
    for got, expected in zip(evaluate(code, lib, device), evaluate(code, torch), strict=True):
        assert got.device.type == device
        arrays = got.detach().cpu().numpy(), expected.detach().numpy()
        np.testing.assert_allclose(*arrays, rtol=1e-4, atol=1e-5, strict=True)


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("histogram(x, 0)", RuntimeError),
        ("histogram(x.long())", RuntimeError),
        ("histogram(x, 2, range=(1, 0))", RuntimeError),
        ("histogram(t([inf]))", RuntimeError),
        ("histogram(x, weight=x[0])", RuntimeError),
        ("histogram(x, t([0.0, 1.0]).double())", RuntimeError),
        ("histogram(x, t([0.0, 1.0]), range=(0, 1))", TypeError),
        ("M(2)", ValueError),
        ("M(2.0, logits=x)", NotImplementedError),
        ("M(2, t([1.0, 1.0])).log_prob(t([2.0, 1.0]))", ValueError),
        ("M(2, t([1.0, 1.0])).log_prob(t([2.0, -1.0]))", ValueError),
        ("M(2, t([1.0, 1.0])).log_prob(t([1.0]))", ValueError),
    ],
)
def test_errors(code, error):
    for module in (lib, torch):
        with pytest.raises(error):
            evaluate(code, module)


def test_draws_are_seeded_and_have_the_stated_moments():
    dice = lib.distributions.Multinomial(10, lib.tensor([[1.0, 2, 7], [5, 5, 0]]))
    lib.manual_seed(0)
    draws = dice.sample((5000,))
    assert draws.mean(0).allclose(dice.mean, atol=0.1)
    assert draws.var(0).allclose(dice.variance, atol=0.2)
    lib.manual_seed(0)
    assert draws.equal(dice.sample((5000,)))

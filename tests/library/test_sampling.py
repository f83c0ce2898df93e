"""What no row of the op factory can compare: random draws, and settings that last."""

import math
import pickle

import numpy as np
import pytest

import autograd_lib as torch


@pytest.mark.parametrize("replacement", [True, False])
def test_multinomial_follows_each_rows_weights(replacement, device):
    torch.manual_seed(0)
    weights = torch.tensor([[1.0, 0, 3], [0, 2, 2]], device=device)
    drawn = weights.repeat(1500, 1).multinomial(1, replacement).view(-1, 2)
    shares = [drawn[:, row].bincount(minlength=3).tolist() for row in range(2)]
    np.testing.assert_allclose(np.divide(shares, 1500), [[0.25, 0, 0.75], [0, 0.5, 0.5]], 0.15)
    assert (drawn.dtype, drawn.device) == (torch.int64, weights.device)


def test_multinomial_repeats_only_with_replacement(device):
    weights = torch.ones(9, device=device)
    assert sorted(torch.multinomial(weights, 9).tolist()) == list(range(9))
    first, second = (
        weights.multinomial(20, True, generator=torch.Generator().manual_seed(1)) for _ in range(2)
    )
    assert first.equal(second) and first.shape == (20,)


@pytest.mark.parametrize("weights", [[0.0, 0.0], [-1.0, 2.0], [math.nan, 1.0], [1, 2], [1.0]])
def test_multinomial_refuses(weights):
    with pytest.raises(RuntimeError):
        torch.tensor(weights).multinomial(2)


@pytest.mark.parametrize(
    ("code", "mean", "std"),
    [
        ("torch.normal(2, 3, size=x.shape, device=x.device)", 2, 3),
        ("torch.normal(x + 2, 3)", 2, 3),
        ("torch.normal(2, x + 3)", 2, 3),
        ("x.normal_(2, 3)", 2, 3),
        ("torch.randn_like(x)", 0, 1),
        ("torch.rand_like(x)", 0.5, 12**-0.5),
        ("x.uniform_(1, 3)", 2, 3**-0.5),
        ("x.exponential_(2)", 0.5, 0.5),
        ("torch.poisson(x + 4)", 4, 2),
        ("x.random_(2)", 0.5, 0.5),
        ("torch.randint_like(x, 3, 5)", 3.5, 0.5),
        ("x.bernoulli_(0.2)", 0.2, 0.4),
        ("torch.bernoulli(x + 0.2)", 0.2, 0.4),
    ],
)
def test_moments(code, mean, std, device):
    torch.manual_seed(0)
    x = torch.zeros(10_000, device=device)
    drawn = eval(code)
    assert (drawn.shape, drawn.dtype, drawn.device) == (x.shape, x.dtype, x.device)
    assert [drawn.mean().item(), drawn.std().item()] == pytest.approx([mean, std], abs=std / 20)


def test_an_unpredictable_seed_can_be_used_again():
    seed, drawn = torch.seed(), torch.randperm(20)
    assert torch.initial_seed() == seed
    torch.manual_seed(seed)
    assert torch.randperm(20).equal(drawn)


def test_erf_is_as_close_as_float32_allows(device):
    x = torch.cat([torch.linspace(-6, 6, 4000), torch.logspace(-30, 30, 61)])
    expected = [math.erf(each) for each in x.tolist()]
    np.testing.assert_allclose(x.to(device).erf().tolist(), expected, rtol=5e-7)


def test_the_default_dtype():
    torch.set_default_dtype(torch.float64)
    try:
        made = torch.tensor([0.1]), torch.rand(1), torch.arange(2) / 2, torch.nn.Linear(1, 1).weight
        assert {x.dtype for x in made} == {torch.get_default_dtype()} == {torch.float64}
        assert repr(torch.ones(1).float()) == "tensor([1.], dtype=torch.float32)"
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize(
    "options",
    [{"precision": 2, "linewidth": 40}, {"threshold": 5, "edgeitems": 1}, {"profile": "short"}],
)
@pytest.mark.parametrize("sci_mode", [None, True])
def test_print_options_match_pytorch(options, sci_mode):
    texts = set()
    for library in (torch, pytest.importorskip("torch")):
        library.set_printoptions(**options, sci_mode=sci_mode)
        texts.add(repr(library.arange(24).view(2, 12) / 7))
        library.set_printoptions(profile="default")
    assert len(texts) == 1


def test_a_function_survives_pickling():
    assert pickle.loads(pickle.dumps(torch.sum)) is torch.sum


@pytest.mark.parametrize("other", [[1.0, 2.1], [1, 2], [[1.0, 2.0]], [1.0, math.nan]])
def test_assert_close(other, device):
    x = torch.tensor([1.0, 2.0], device=device)
    torch.testing.assert_close(x + 1e-6, x)
    with pytest.raises(AssertionError, match="differ"):
        torch.testing.assert_close(torch.tensor(other, device=device), x)

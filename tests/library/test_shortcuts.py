"""The routes that exist only for speed give what the plain route gives."""

import operator

import numpy as np
import pytest

import autograd_lib as torch

BASIC = ["add", "sub", "mul", "truediv"]


@pytest.mark.parametrize("name", BASIC)
def test_an_op_is_the_same_recorded_untracked_and_in_place(name, device):
    x = torch.randn(3, 3, device=device)
    for other in (2, 0.0, -0.0, True, x[0], x.t(), x.long(), x.double()):
        expected = getattr(operator, name)(x, other)
        with torch.no_grad():
            untracked = getattr(operator, name)(x, other)
        assert untracked.dtype is expected.dtype and untracked.is_contiguous()
        np.testing.assert_array_equal(untracked.tolist(), expected.tolist())
        written = getattr(operator, f"i{name}")(x.clone(), other)
        np.testing.assert_array_equal(written.tolist(), expected.float().tolist())
        assert written._version == 1


def test_a_write_may_overlap_its_operand(device):
    x = torch.arange(9.0, device=device).view(3, 3)
    expected = (x - 2 * x.t()).tolist()
    assert x.sub_(x.t(), alpha=2).tolist() == expected


def test_zero_keeps_its_sign(device):
    one = torch.ones(1, device=device)
    assert [(one / zero).item() for zero in (0, 0.0, -0.0)] == [np.inf, np.inf, -np.inf]


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32", "float64"])
@pytest.mark.parametrize("number", [0, -0.0, 1])
def test_a_large_where_copies_every_bit(dtype, number, device):
    values = np.random.default_rng(0).uniform(0, 9, (60, 70)).astype(dtype)
    if values.dtype.kind == "f":
        values[:4] = np.array([[np.nan], [np.inf], [-0.0], [-1]])
    mask, number = np.random.default_rng(1).random((2, 60, 70)) < 0.5, np.array(number, dtype)
    for arrays in [(mask, values, number), (mask, number, values), (mask, number, number)]:
        result = torch.where(*(torch.tensor(each, device=device) for each in arrays))
        assert result.cpu().numpy().tobytes() == np.where(*arrays).tobytes()


@pytest.mark.parametrize("batch", [(70,), (5, 14)])
@pytest.mark.parametrize("transposed", [False, True])
def test_large_products_match_pytorch_to_second_order(batch, transposed, device):
    rng = np.random.default_rng(0)
    arrays = rng.normal(size=(*batch, 70)), rng.normal(size=(70, 70))

    def slopes(lib, device):
        x, w = (lib.tensor(each, device=device, requires_grad=True) for each in arrays)
        loss = (x @ (w.t() if transposed else w)).sin().sum()
        first = lib.autograd.grad(loss, (x, w), create_graph=True)
        sum(each.square().sum() for each in first).backward()
        assert x.grad.is_contiguous() and w.grad.is_contiguous()
        return [each.tolist() for each in (*first, x.grad, w.grad)]

    expected = slopes(pytest.importorskip("torch"), "cpu")
    for ours, theirs in zip(slopes(torch, device), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-8)


@pytest.mark.parametrize("dims", [(0,), (1,), (2,), (0, 1), (1, 2), (0, 2), (0, 1, 2)])
@pytest.mark.parametrize("keepdim", [False, True])
@pytest.mark.parametrize("name", ["sum", "mean"])
def test_large_sums(name, dims, keepdim, device):
    values = np.random.default_rng(0).normal(size=(25, 26, 27))
    x = torch.tensor(values, device=device, requires_grad=True)
    result, expected = (
        getattr(x, name)(dims, keepdim),
        getattr(values, name)(dims, keepdims=keepdim),
    )
    assert result.shape == expected.shape and result.grad_fn.name().startswith(name.title())
    np.testing.assert_allclose(result.tolist(), expected)
    result.backward(torch.ones_like(result))
    np.testing.assert_allclose(x.grad.tolist(), 1 if name == "sum" else expected.size / values.size)


@pytest.mark.parametrize("view", ["x.reshape(4)", "x.unsqueeze(0)", "x.mT"])
def test_an_untracked_view_shares_memory_and_version(view, device):
    x = torch.zeros(2, 2, device=device)
    with torch.no_grad():
        eval(view).add_(1)
    assert x.tolist() == [[1, 1], [1, 1]] and x._version == 1


def test_adam_drops_denormal_averages_and_no_others(device):
    weight = torch.nn.Parameter(torch.zeros(2, device=device))
    weight.grad = torch.tensor([1e-40, 1e-30], device=device)
    optimizer = torch.optim.Adam([weight])
    for _ in range(64):
        optimizer.step()
    dropped, kept = optimizer.state[weight]["exp_avg"].tolist()
    assert dropped == 0 and kept / 1e-30 == pytest.approx(1 - 0.9**64, rel=1e-4)

"""The fast routes of layers and of batching agree with PyTorch."""

import numpy as np
import pytest

import autograd_lib as torch

CALLS = [
    ("F.gelu(a)", [(3, 11_000)]),
    ("F.gelu(4 * a.t())", [(5, 7)]),
    ("F.gelu(a)", [()]),
    ("F.gelu(a)", [(0, 2)]),
    ("F.group_norm(a + 9, 2, b, c)", [(3, 6, 4, 5), (6,), (6,)]),
    ("F.group_norm(a.mT, 2)", [(3, 5, 4)]),
    ("F.group_norm(a, 2, b)", [(3, 8), (8,)]),
    ("F.conv2d(a, b, c, 1, 1, 1, 5)", [(8, 5, 24, 24), (5, 1, 3, 3), (5,)]),
    ("F.conv2d(a.mT, b.mT, None, 1, 0, (2, 1), 3)", [(2, 3, 6, 5), (3, 1, 2, 3)]),
    ("F.conv2d(a, b, None, 2, 1, 1, 3)", [(2, 3, 6, 5), (3, 1, 3, 3)]),
    ("F.conv2d(a, b, groups=2)", [(2, 3, 3), (2, 1, 3, 3)]),
    ("F.conv2d(a, b, c, padding=1)", [(2, 3, 4, 12), (2, 3, 2, 3), (2,)]),
    ("F.conv2d(a.mT, b)", [(1, 1, 8, 1), (1, 1, 1, 2)]),
    ("F.conv2d(a, b, padding=(0, 3))", [(2, 8, 1), (2, 2, 2, 1)]),
    ("F.conv1d(a, b, groups=3)", [(2, 3, 6), (3, 1, 1)]),
    ("F.batch_norm(a, None, None, b, c, True)", [(9, 4, 24, 24), (4,), (4,)]),
    ("a @ b", [(2, 1, 3, 1), (4, 1, 5)]),
    ("a @ b", [(3, 1), (4, 1, 5)]),
]


@pytest.mark.parametrize("dtype, tolerance", [("float32", 1e-4), ("float64", 1e-10)])
@pytest.mark.parametrize("code, shapes", CALLS)
def test_values_and_two_derivatives(code, shapes, dtype, tolerance, device):
    def outcome(lib, device):
        rng = np.random.default_rng(0)

        def draw(shape, tracked=False):
            values = np.array(rng.normal(size=shape), dtype)
            return lib.tensor(values, device=device, requires_grad=tracked)

        inputs = [draw(shape, tracked=True) for shape in shapes]
        result = eval(code, {"F": lib.nn.functional, **dict(zip("abc", inputs, strict=False))})
        seed = draw(tuple(result.shape))
        plain = lib.autograd.grad(result, inputs, seed, retain_graph=True)
        recorded = lib.autograd.grad(result, inputs, seed, create_graph=True)
        sum(each.square().sum() for each in recorded).backward()
        found = result, *plain, *recorded, inputs[0].grad
        return [each.detach().cpu().numpy() for each in found]

    expected = outcome(pytest.importorskip("torch"), "cpu")
    for ours, theirs in zip(outcome(torch, device), expected, strict=True):
        scale = np.abs(theirs).max(initial=1)
        np.testing.assert_allclose(ours, theirs, 0, tolerance * scale, strict=True)


def test_gelu_is_as_close_as_float32_gets(device):
    x = torch.linspace(-20, 20, 4001, device=device)
    gelu = torch.nn.functional.gelu
    np.testing.assert_allclose(gelu(x).tolist(), gelu(x.double()).tolist(), 3e-7, 1e-6)


def test_a_nan_stays_in_its_own_image_and_window(device):
    x = torch.ones(2, 2, 4, 4, device=device)
    x[0, 1, 3, 3] = torch.nan
    weight = torch.ones(2, 1, 3, 3, device=device, requires_grad=True)
    result = torch.nn.functional.conv2d(x, weight, groups=2)
    assert result.isnan().nonzero().tolist() == [[0, 1, 1, 1]]
    result.sum().backward()
    assert not weight.grad[0].isnan().any()


@pytest.mark.parametrize("view", ["x[1]", "x.unsqueeze(0)[0][-1]"])
def test_a_view_of_data_still_follows_its_base(view, device):
    x = torch.zeros(2, 3, device=device)
    weight = torch.ones(3, device=device, requires_grad=True)
    written, watching = eval(view), eval(view)
    written.add_(2 * weight)
    (x.sum() + torch.stack([watching]).sum() + torch.cat([watching, watching]).sum()).backward()
    assert weight.grad.tolist() == [8, 8, 8] and x._version == 1


def test_stack_copies_and_promotes(device):
    x = torch.arange(6, device=device).view(2, 3).t()
    stacked = torch.stack([x, x])
    assert stacked.tolist() == [x.tolist()] * 2 and stacked.is_contiguous()
    assert stacked.zero_().dtype is x.dtype and x.any()
    assert torch.stack([x, x.half()]).dtype is torch.float16

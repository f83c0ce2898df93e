import copy
import operator
import pickle

import numpy as np
import pytest

import autograd_lib as torch

PRINTED = [
    "torch.tensor(2.0)",
    "torch.tensor([True, False])",
    "torch.tensor([1, -20], dtype=torch.int8)",
    "torch.zeros(2, 2)",
    "torch.zeros(0, 3, dtype=torch.int64)",
    "torch.tensor([])",
    "torch.arange(40)",
    "torch.arange(24.0).view(2, 3, 4) / 7 - 1",
    "torch.arange(2000.0)",
    "torch.arange(7000).view(10, 7, 100)",
    "torch.tensor([1e-5, 0, 1])",
    "torch.tensor([1e9, 2e9])",
    "torch.tensor([1.0, 5000.0])",
    "torch.tensor([0.5, torch.nan, -torch.inf, 0])",
    "torch.tensor([100, torch.nan, 0])",
    "torch.tensor([0.25, 3]).half()",
    *[f"torch.linspace(0, 1, {n}, dtype=torch.double, requires_grad=True) * 2" for n in range(12)],
    *[f"torch.ones({n}, requires_grad=True)" for n in range(11, 20)],
    "torch.ones(2, 3).shape[1:]",
    "torch.device('cuda', 0)",
    "f'{torch.tensor(1 / 3):.2f} {torch.tensor([1])}'",
]


@pytest.mark.parametrize("code", PRINTED)
def test_prints_as_pytorch_does(code):
    expected = repr(eval(code, {"torch": pytest.importorskip("torch")}))
    assert repr(eval(code)) == expected


@pytest.mark.parametrize("op", [operator.add, operator.truediv, operator.matmul, operator.lt])
def test_an_array_on_the_left_gives_a_tensor(op):
    array = np.array([[1, 2], [3, 4]], np.float32)
    result = op(array, torch.tensor(array.T))
    assert isinstance(result, torch.Tensor)
    np.testing.assert_allclose(result.numpy(), op(array, array.T), strict=True)


def test_numpy_scalars_do_not_widen_float32(device):
    x = torch.ones(2, device=device)
    results = [x / np.sqrt(2), np.float64(2) * x, x ** np.float64(2), x.clamp(np.float64(0))]
    assert [y.dtype for y in results] == [torch.float32] * 4


def test_from_numpy_shares_and_tensor_copies():
    array = np.zeros(2)
    shared, copied = torch.from_numpy(array), torch.tensor(array)
    shared += 1
    assert (array.tolist(), copied.tolist()) == ([1, 1], [0, 0])
    assert np.shares_memory(np.asarray(shared), array)


@pytest.mark.parametrize("data", ["text", [None], np.ones(2, complex), np.ones(2, np.uint32)])
def test_other_data_is_refused(data):
    with pytest.raises(TypeError):
        torch.tensor(data)


@pytest.mark.parametrize(
    "code", ["torch.zeros(2, pin_memory=True)", "torch.ones(2).sum(out=None)", "torch.exp(1.0)"]
)
def test_unsupported_arguments_are_errors(code):
    with pytest.raises(TypeError):
        eval(code)


class Labelled(torch.Tensor):
    pass


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies_are_whole_and_independent(duplicate, device):
    x = Labelled(torch.ones(2, device=device)).requires_grad_()
    x.label, x.grad = "weight", torch.zeros_like(x)
    twin = duplicate(x)
    (twin * 2).sum().backward()
    twin.data += 1
    assert (type(twin), twin.label, twin.device) == (Labelled, "weight", x.device)
    assert [t.tolist() for t in (x, x.grad, twin, twin.grad)] == [[1, 1], [0, 0], [2, 2], [2, 2]]
    assert duplicate(x.dtype) is x.dtype and len({x, twin, x}) == 2
    with pytest.raises(RuntimeError, match="leaf"):
        duplicate(x * 2)


def test_data_may_change_the_dtype_while_an_old_graph_lives():
    x = torch.ones(2, requires_grad=True)
    old = x * 2
    x.data = x.data.double()
    (x * 3).sum().backward()
    assert (x.grad.dtype, old.dtype) == (torch.float64, torch.float32)
    with pytest.raises(RuntimeError, match="shape"):
        x.grad = torch.zeros(3, dtype=torch.float64)


def test_seeds_and_states_repeat_the_stream(device):
    torch.manual_seed(3)
    first, state = torch.randint(9, (3,), dtype=torch.int32), torch.get_rng_state()
    second = torch.randn(5, device=device)
    own = torch.Generator().manual_seed(3)
    assert torch.randint(9, (3,), dtype=torch.int32, generator=own).equal(first)
    torch.manual_seed(4)
    torch.set_rng_state(state)
    assert torch.randn(5).equal(second.cpu()) and torch.initial_seed() == 3


@pytest.mark.parametrize(
    ("draw", "mean", "std"),
    [
        (torch.rand_like, 0.5, 12**-0.5),
        (lambda x: torch.rand_like(x.half()), 0.5, 12**-0.5),
        (torch.randn_like, 0, 1),
        (lambda x: torch.randint_like(x, 2, 4), 2.5, 0.5),
        (lambda x: x.uniform_(-1, 3), 1, 4 * 12**-0.5),
        (lambda x: x.normal_(2, 0.5), 2, 0.5),
        (lambda x: torch.bernoulli(x + 0.2), 0.2, 0.4),
        (lambda x: x.bernoulli_(0.2), 0.2, 0.4),
    ],
)
def test_distributions(draw, mean, std, device):
    torch.manual_seed(0)
    values = draw(torch.zeros(20_000, device=device)).float()
    assert values.device.type == device
    assert (values.mean().item(), values.std().item()) == pytest.approx((mean, std), abs=0.03)


def test_randperm(device):
    torch.manual_seed(0)
    order = torch.randperm(50, device=device).tolist()
    assert order != sorted(order) == list(range(50))

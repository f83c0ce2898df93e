"""Layers and losses against PyTorch: values, dtypes, two orders of gradient, and errors."""

import itertools
import math

import numpy as np
import pytest

import autograd_lib
from autograd_lib import nn

pytorch = pytest.importorskip("torch")
rng = np.random.default_rng(0)


def normal(*shape):
    return rng.normal(size=shape)


def outcome(torch, device, function, arrays):
    """The result, then its first and second derivatives in the first input."""
    first, *others = [torch.tensor(array, device=device) for array in arrays]
    results = [function(torch, first.requires_grad_(), *others)]
    for _ in range(2):
        seed = np.cos(np.arange(results[-1].numel())).reshape(tuple(results[-1].shape))
        upstream = torch.tensor(seed, dtype=first.dtype, device=device)
        total = (results[-1] * results[-1] * upstream).sum()
        results += torch.autograd.grad(total, first, create_graph=True)
    return [result.detach().cpu().numpy() for result in results]


def assert_agrees(device, function, *arrays):
    ours = outcome(autograd_lib, device, function, arrays)
    for got, expected in zip(ours, outcome(pytorch, "cpu", function, arrays), strict=True):
        tolerance = 1e-4 if expected.dtype == np.float32 else 1e-9
        np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance, strict=True)


def call(name, **options):
    return lambda torch, *inputs: getattr(torch.nn.functional, name)(*inputs, **options)


LAYERS = {
    "linear": (call("linear"), normal(2, 4, 3), normal(5, 3), normal(5)),
    "linear, one sample, no bias": (call("linear"), normal(3), normal(5, 3)),
    "relu": (call("relu"), np.array([-1.0, 0.0, 2.0])),
    "relu in place": (lambda t, x: t.nn.ReLU(inplace=True)(x * 2), normal(5)),
    "tanh": (lambda t, x: t.nn.Tanh()(x), normal(5)),
    "sigmoid": (lambda t, x: t.nn.Sigmoid()(x), normal(5)),
    "flatten": (lambda t, x: t.nn.Flatten()(x), normal(2, 3, 2)),
    "softmax": (lambda t, x: t.nn.Softmax(0)(x), normal(2, 3)),
    "softmax, masked": (lambda t, x: t.softmax(x, -1), np.array([[0.5, -np.inf, 1.0]])),
    "softmax, scalar": (lambda t, x: x.softmax(0), np.array(2.0)),
    "softmax, empty": (lambda t, x: x.softmax(1), normal(2, 0)),
    "log_softmax": (lambda t, x: t.nn.LogSoftmax(1)(x), normal(2, 3, 4)),
    "log_softmax, far apart": (lambda t, x: t.log_softmax(x, 1), np.array([[0, 1.0], [999, 998]])),
    "dropout of all": (call("dropout", p=1.0), normal(4)),
    "dropout in eval": (lambda t, x: t.nn.Dropout().eval()(x), normal(4)),
    "mse": (lambda t, x, y: t.nn.MSELoss()(x, y), normal(2, 3), normal(2, 3)),
    "mse, none": (call("mse_loss", reduction="none"), normal(2, 3), normal(2, 3)),
    "mse, weights": (
        lambda t, x, w: t.nn.functional.mse_loss(x, w * 2, weight=w),
        normal(3),
        rng.random(3),
    ),
    "l1": (lambda t, x, y: t.nn.L1Loss(reduction="sum")(x, y), normal(2, 3), normal(2, 3)),
    "probabilities": (
        call("cross_entropy", label_smoothing=0.2),
        normal(2, 3, 4),
        rng.random((2, 3, 4)),
        rng.random(3),
    ),
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", LAYERS)
def test_layer(name, dtype, device):
    function, *arrays = LAYERS[name]
    assert_agrees(device, function, *(array.astype(dtype) for array in arrays))


@pytest.mark.parametrize("shape", [(4,), (6, 4), (2, 4, 3, 2)])
@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
def test_class_losses(shape, reduction, device):
    label_shape = shape[:1] + shape[2:] if len(shape) > 1 else ()
    labels = (np.arange(math.prod(label_shape)) % 4).reshape(label_shape)
    losses = [
        ("NLLLoss", {}),
        ("CrossEntropyLoss", {}),
        ("CrossEntropyLoss", {"label_smoothing": 0.1}),
    ]
    for (name, options), weighted, ignored in itertools.product(losses, (0, 1), (None, -100, 2)):
        options = {**options, "reduction": reduction, "ignore_index": ignored or -100}

        def loss(torch, scores, target, weight=None, name=name, options=options):
            return getattr(torch.nn, name)(weight, **options)(scores, target)

        target = np.where(labels == 2, ignored or 2, labels)
        assert_agrees(device, loss, normal(*shape), target, *[rng.random(4)] * weighted)


@pytest.mark.parametrize("shape", [(5, 3), (2, 3, 4)])
@pytest.mark.parametrize(
    "options",
    [{}, {"momentum": None}, {"affine": False, "eps": 0.1}, {"track_running_stats": False}],
)
def test_batch_norm(shape, options, device):
    def train_then_evaluate(torch, x, other):
        layer = torch.nn.BatchNorm1d(3, **options).to(x.device).double()
        layer(other * 3 + 1)
        return layer(x) + layer.eval()(x)

    assert_agrees(device, train_then_evaluate, normal(*shape), normal(*shape))


MISUSES = {
    "label too large": lambda t, F: F.cross_entropy(t.ones(2, 3), t.tensor([0, 3])),
    "negative label": lambda t, F: F.nll_loss(t.ones(2, 3), t.tensor([0, -1])),
    "float labels": lambda t, F: F.cross_entropy(t.ones(2, 3), t.ones(2)),
    "column of labels": lambda t, F: F.cross_entropy(t.ones(2, 3), t.tensor([[0], [1]])),
    "too few labels": lambda t, F: F.cross_entropy(t.ones(2, 3), t.tensor([0])),
    "class weights": lambda t, F: F.cross_entropy(t.ones(1, 3), t.tensor([0]), t.ones(2)),
    "smoothing": lambda t, F: F.cross_entropy(t.ones(1, 3), t.tensor([0]), label_smoothing=2.0),
    "reduction": lambda t, F: F.mse_loss(t.ones(2), t.ones(2), reduction="max"),
    "probability": lambda t, F: t.nn.Dropout(1.5),
    "features": lambda t, F: t.nn.Linear(3, 2)(t.ones(2, 4)),
    "float64 input": lambda t, F: t.nn.Linear(3, 2)(t.ones(2, 3).double()),
    "softmax dim": lambda t, F: t.ones(2).softmax(1),
    "integer softmax": lambda t, F: t.tensor([1]).softmax(0),
    "batch of one": lambda t, F: t.nn.BatchNorm1d(3)(t.ones(1, 3)),
    "channels": lambda t, F: t.nn.BatchNorm1d(3)(t.ones(2, 1)),
    "images": lambda t, F: t.nn.BatchNorm1d(3)(t.ones(2, 3, 2, 2)),
    "one_hot range": lambda t, F: F.one_hot(t.tensor([3]), 3),
    "one_hot dtype": lambda t, F: F.one_hot(t.ones(1)),
    "fans of a vector": lambda t, F: t.nn.init.xavier_normal_(t.ones(3)),
}


@pytest.mark.parametrize("name", MISUSES)
def test_raises_what_pytorch_raises(name):
    with pytest.raises(Exception) as expected:
        MISUSES[name](pytorch, pytorch.nn.functional)
    # PyTorch's "not implemented for this dtype" is a kind of RuntimeError.
    with pytest.raises(RuntimeError if expected.type is NotImplementedError else expected.type):
        MISUSES[name](autograd_lib, nn.functional)


def test_warnings():
    column, row = autograd_lib.tensor([[1.0], [2.0]]), autograd_lib.tensor([1.0, 2.0])
    for loss in (nn.MSELoss(), nn.L1Loss()):
        with pytest.warns(UserWarning, match="target size"):
            assert loss(column, row).item() == 0.5
    with pytest.warns(UserWarning, match="reduction='sum'"):
        assert nn.MSELoss(size_average=False)(row, row * 0).item() == 5
    with pytest.warns(UserWarning, match="dim=1"):
        assert nn.Softmax()(column).tolist() == [[1], [1]]


def test_one_hot(device):
    hot = nn.functional.one_hot(autograd_lib.tensor([[2, 0]], device=device))
    assert (hot.tolist(), hot.dtype) == ([[[0, 0, 1], [1, 0, 0]]], autograd_lib.int64)


@pytest.mark.parametrize("inplace", [False, True])
def test_dropout_masks_and_scales_the_gradient_too(inplace, device):
    autograd_lib.manual_seed(0)
    x = autograd_lib.ones(10_000, device=device, requires_grad=True)
    y = nn.Dropout(0.75, inplace)(x * 1)
    y.sum().backward()
    assert set(y.tolist()) == {0, 4} and y.dtype == x.dtype
    assert y.mean().item() == pytest.approx(1, abs=0.1)
    assert x.grad.tolist() == y.tolist()


INITS = {
    "uniform": lambda init, w: init.uniform_(w, -1, 3),
    "normal": lambda init, w: init.normal_(w, 1, 2),
    "xavier uniform": lambda init, w: init.xavier_uniform_(w, init.calculate_gain("tanh")),
    "xavier normal": lambda init, w: init.xavier_normal_(w),
    "kaiming uniform": lambda init, w: init.kaiming_uniform_(w, a=2),
    "kaiming normal": lambda init, w: init.kaiming_normal_(w, mode="fan_out", nonlinearity="relu"),
}


@pytest.mark.parametrize("name", [*INITS, "Linear"])
def test_initial_values_have_pytorchs_distribution(name, device):
    quantiles = []
    for torch, place in ((autograd_lib, device), (pytorch, "cpu")):
        torch.manual_seed(0)
        weight = torch.nn.Linear(300, 200, device=place).weight
        if name in INITS:
            weight = torch.nn.Parameter(weight.detach().view(100, 30, 4, 5))
            assert INITS[name](torch.nn.init, weight) is weight
        quantiles.append(np.quantile(weight.detach().cpu().numpy(), [0.01, 0.2, 0.8, 0.99]))
    np.testing.assert_allclose(*quantiles, atol=0.02 * np.ptp(quantiles[1]))

"""`autograd_lib.shortcuts` gives what the course's formulas give, and never skips a piece."""

import copy

import numpy as np
import pytest

import autograd_lib as torch
from autograd_lib import nn
from autograd_lib.nn import functional as F
from graders import catalog, live
from graders.answer import stub
from graders.errors import Unanswered

DTYPES = [torch.float32, torch.float64]


def assert_same_both_ways(compute, use_formulas, tolerance=2e-4):
    torch.manual_seed(0)
    fast = compute()
    use_formulas()
    torch.manual_seed(0)
    for ours, plain in zip(fast, compute(), strict=True):
        assert (ours.shape, ours.dtype, ours.device) == (plain.shape, plain.dtype, plain.device)
        np.testing.assert_allclose(ours.tolist(), plain.tolist(), tolerance, tolerance)


def labelled(x, **options):
    labels = torch.randint(x.shape[1], (len(x), *x.shape[2:])).to(x.device)
    return F.cross_entropy(x * 30, labels, **options)


def normalized(x, weight=None, bias=None):
    running = x.new_ones(x.shape[1]), x.new_ones(x.shape[1])
    result = F.batch_norm(x, *running, weight, bias, training=True)
    return result + (running[0] + 2 * running[1]).view(-1, *[1] * (x.ndim - 2))


FUNCTIONS = [
    (F.linear, [(5, 3), (4, 3), (4,)]),
    (F.linear, [(2, 300, 3), (7, 3), (7,)]),
    (lambda x, w, b: F.linear(x.t(), w.t(), b[::2]), [(3, 5), (3, 4), (8,)]),
    (lambda x, b: F.linear(x, x, b), [(3, 3), (3,)]),
    (lambda x: F.relu(x.t()) ** 2, [(40, 9)]),
    (F.mse_loss, [(30, 40), (30, 40)]),
    (lambda x, y: F.mse_loss(x.t(), y, reduction="sum"), [(3, 2), (2, 3)]),
    (F.mse_loss, [(), ()]),
    (labelled, [(6, 4)]),
    (labelled, [(1, 1)]),
    (lambda x: labelled(x.t(), reduction="none"), [(300, 3)]),
    (lambda x: labelled(x, ignore_index=1, label_smoothing=0.1), [(3, 4, 5)]),
    (lambda x: labelled(x, ignore_index=1), [(9, 3)]),
    (lambda x: labelled(x.t(), reduction="sum"), [(300, 3)]),
    (F.mse_loss, [(9000,), (9000,)]),
    (lambda x: F.max_pool2d(x - x.detach() + x.detach().round(), (2, 3)) ** 2, [(3, 2, 4, 6)]),
    (lambda x: F.max_pool1d(x.t(), 4, padding=1).sin(), [(6, 3)]),
    (normalized, [(6, 3), (3,), (3,)]),
    (normalized, [(3, 2, 11, 10), (2,), (2,)]),
    (lambda x: normalized(x.transpose(0, 2)), [(5, 3, 4)]),
]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(("function", "shapes"), FUNCTIONS)
def test_an_op_matches_its_formula_to_second_order(function, shapes, dtype, device, use_formulas):
    def compute():
        inputs = [torch.randn(shape).to(device, dtype).requires_grad_() for shape in shapes]
        output = function(*inputs)
        seed = torch.randn(output.shape).to(output)
        output.backward(seed, retain_graph=True)
        grads = torch.autograd.grad(output, inputs, seed, create_graph=True)
        total = sum(grad.sin().sum() for grad in grads)
        second = torch.autograd.grad(total, inputs, materialize_grads=True)
        return [output, *(x.grad for x in inputs), *grads, *second]

    assert_same_both_ways(compute, use_formulas, 5e-3 if dtype is torch.float32 else 1e-8)


OPTIMIZERS = [
    ("SGD", {}),
    ("SGD", {"maximize": True}),
    ("SGD", {"momentum": 0.9, "dampening": 0.2, "weight_decay": 0.3}),
    ("SGD", {"momentum": 0.9, "nesterov": True}),
    ("Adam", {}),
    ("Adam", {"weight_decay": 0.3, "maximize": True, "eps": 0.1}),
    ("Adam", {"amsgrad": True, "betas": (0.5, 0.6)}),
    ("AdamW", {"weight_decay": 0.3}),
    ("Adagrad", {"lr_decay": 0.2, "weight_decay": 0.3, "initial_accumulator_value": 0.5}),
    ("Adagrad", {"maximize": True}),
    ("RMSprop", {"weight_decay": 0.3, "maximize": True}),
    ("RMSprop", {"momentum": 0.9, "centered": True}),
    ("Adadelta", {"weight_decay": 0.3, "maximize": True}),
]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(("name", "options"), OPTIMIZERS)
def test_an_update_matches_its_formula(name, options, dtype, device, use_formulas):
    def compute():
        starts = [torch.randn(shape).to(device, dtype) for shape in [(), (33000,), (3, 2), (0,)]]
        params = [*map(nn.Parameter, starts), nn.Parameter(starts[2].clone().t())]
        optimizer = getattr(torch.optim, name)(params, lr=0.1, **options)
        for _ in range(3):
            for param in params:
                param.grad = torch.randn(param.shape).to(param)
            optimizer.step()
        states = [sorted(optimizer.state[param].items()) for param in params]
        kept = [torch.as_tensor(value) for state in states for _, value in state]
        return [*params, *kept, *(param.grad for param in params)]

    assert_same_both_ways(compute, use_formulas)


def test_a_gradient_that_is_kept_uncopied_belongs_to_one_leaf(device):
    a, b = (torch.ones(2, 3, device=device, requires_grad=True) for _ in range(2))
    layer, seen = nn.Linear(3, 2).to(device), []
    layer.bias.register_hook(seen.append)
    layer(a + b).sum().backward()
    before = copy.deepcopy([b.grad, seen[0]])
    a.grad.zero_(), layer.bias.grad.zero_()
    assert torch.equal(b.grad, before[0]) and torch.equal(seen[0], before[1])


def test_a_step_between_forward_and_backward_is_noticed(device):
    model = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 1)).to(device)
    optimizer = torch.optim.Adam(model.parameters())
    loss = model(torch.ones(1, 2, device=device)).sum()
    loss.backward(retain_graph=True)
    optimizer.step()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_subclass_keeps_its_own_update():
    class Still(torch.optim.Adam):
        def move(self, *arguments):
            pass

    weight = nn.Parameter(torch.ones(2))
    weight.grad = torch.ones(2)
    Still([weight]).step()
    assert weight.tolist() == [1, 1]


@pytest.mark.parametrize(
    "piece",
    ["autograd-matmul", "nn-linear", "nn-relu", "nn-mse", "nn-cross-entropy", "nn-batchnorm"],
)
def test_no_students_piece_is_skipped(piece, device):
    model = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2), nn.ReLU()).to(device)
    x, labels = torch.randn(3, 2).to(device), torch.tensor([0, 1, 1], device=device)
    with live.only([stub(catalog.piece(piece))]), pytest.raises(Unanswered):
        (F.mse_loss(model(x), x) + F.cross_entropy(x, labels)).backward()


def test_a_large_descent_reaches_every_weight():
    weight = nn.Parameter(torch.zeros(400, 500))
    weight.grad = torch.randn(400, 500)
    torch.optim.SGD([weight], lr=0.5).step()
    assert torch.equal(weight.detach(), -0.5 * weight.grad)

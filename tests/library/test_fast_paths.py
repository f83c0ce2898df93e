"""`autograd_lib.shortcuts` gives what the course's formulas give, and never skips a piece."""

import copy
import dataclasses
import math
import sys

import numpy as np
import pytest

import autograd_lib as torch
from autograd_lib import dispatch, nn
from autograd_lib.nn import functional as F
from autograd_lib.tensors import wrap
from autograd_lib.utils import data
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


def trained(optimizer, **options):
    def step(x):
        weight = nn.Parameter(x.detach().clone())
        weight.grad = x.detach().sin()
        steps = optimizer([weight], lr=0.1, **options)
        steps.step(), steps.step()
        return x * weight.detach()

    return step


def simulated(function):
    def run(x):
        with torch.cuda.simulate_kernels():
            return function(x)

    return run


def loaded(x):
    return x * next(iter(data.DataLoader(data.TensorDataset(x.detach()), len(x))))[0]


def layer(kind):
    return lambda x: kind(3, 4).to(x.device)(x)[0]


def convolved(*filters, **options):
    return lambda x: F.conv2d(x, x.flatten()[: math.prod(filters)].view(filters), **options)


# For each fast path: a call that takes it, and the shape of its argument.
CALLS = {
    "adam_in_place": (trained(torch.optim.Adam), (3,)),
    "descend_in_place": (trained(torch.optim.SGD), (3,)),
    "sgd": (trained(torch.optim.SGD, momentum=0.9, weight_decay=0.1), (3,)),
    "adagrad": (trained(torch.optim.Adagrad), (3,)),
    "rmsprop": (trained(torch.optim.RMSprop), (3,)),
    "adadelta": (trained(torch.optim.Adadelta), (3,)),
    "write_directly": (lambda x: x * x.detach().clone().add_(1), (3,)),
    "take_whole_batches": (loaded, (4, 3)),
    "in_blocks": (lambda x: x * sum(data.RandomSampler(range(997), True, 110_000)), (2,)),
    "stack_samples": (lambda x: x * torch.stack(list(x.detach())), (4, 3)),
    "cat_samples": (lambda x: x * torch.cat(x.detach().split(2)), (4, 3)),
    "fused_linear": (lambda x: F.linear(x, x, x[0]), (3, 3)),
    "raw_relu": (F.relu, (3, 3)),
    "fused_mse": (lambda x: F.mse_loss(x, x.flip(0)), (3, 3)),
    "fused_per_sample": (lambda x: labelled(x, reduction="none"), (4, 3)),
    "cross_entropy_kernels": (labelled, (4, 3)),
    "cube": (lambda x: x**3, (3,)),
    "large_product": (lambda x: x @ x.t(), (70, 70)),
    "large_sum": (lambda x: x.sum(0), (130, 130)),
    "large_mean": (lambda x: x.mean(1), (130, 130)),
    "large_where": (lambda x: torch.where(x > 0, x, 0), (70, 70)),
    "sum_kernel": (simulated(torch.sum), (5,)),
    "by_columns": (convolved(2, 2, 3, 3, padding=1), (2, 2, 4, 12)),
    "batch_last": (convolved(2, 2, 3, 3, stride=2), (4, 2, 5, 5)),
}
# These layers have a derivative of their own, as in PyTorch, and are not made of smaller ops.
# So each answers only for the pieces that define that layer.
LAYERS = {
    "fused_batch_norm": (normalized, (6, 3), "nn-batchnorm"),
    "fused_layer_norm": (lambda x: F.layer_norm(x, [3], x[0], x[1]), (4, 3), "attention-"),
    "fused_group_norm": (lambda x: F.group_norm(x, 2), (3, 4, 5), "nn-batchnorm"),
    "fused_gelu": (F.gelu, (5,), "nn-"),
    "silu_kernels": (simulated(F.silu), (5,), "cuda-"),
    # `fused=True` asks for the student's kernel in place of their lesson's Adam.
    "adam_kernel": (simulated(trained(torch.optim.Adam, fused=True)), (3,), "cuda-"),
    "fused_layer": (layer(nn.LSTM), (2, 2, 3), "recurrence-"),
    "tiled_max_pool": (lambda x: F.max_pool2d(x, 2), (1, 2, 4, 4), "convolution-"),
    "depthwise": (convolved(2, 1, 2, 2, groups=2), (1, 2, 4, 4), "convolution-"),
}
ON_THE_GPU = {"sgd", "adagrad", "rmsprop", "adadelta", "cross_entropy_kernels"}


@pytest.fixture(params=dispatch.FAST_PATHS, ids=lambda path: path.run.__name__)
def path(request):
    yield request.param
    dispatch.set_replaced([])


def watched(path, gpu):
    """Run the path's call. Return its results, and the code of each function that did some work."""
    name, worked = path.run.__name__, set()
    function, shape, *_ = (CALLS | LAYERS)[name]

    def watch(frame, event, result):
        if event == "return" and result is not NotImplemented:
            worked.add(frame.f_code)

    torch.manual_seed(0)
    x = torch.randn(shape).to(gpu if name in ON_THE_GPU else "cpu").requires_grad_()
    dispatch.clear_caches()
    sys.setprofile(watch)
    try:
        (output := function(x)).backward(wrap(output.xp.cos(output.array)))
    finally:
        sys.setprofile(None)
    return [output, x.grad], worked


def test_a_fast_path_is_taken_and_agrees_with_its_formula(path, gpu, use_formulas):
    assert path.run.__code__ in watched(path, gpu)[1]
    assert_same_both_ways(lambda: watched(path, gpu)[0], use_formulas)


def test_a_fast_path_skips_no_replaced_function(path, gpu):
    dispatch.set_replaced([path.function])
    in_the_formula = watched(path, gpu)[1]
    prefix = LAYERS.get(path.run.__name__, [""])[-1]
    skipped = []
    for piece in catalog.all_pieces():
        for function in (
            live.references(piece) if piece.id.startswith(prefix) and not piece.is_program else ()
        ):
            if (code := dispatch.formula_of(function).__code__) in in_the_formula:
                dispatch.set_replaced([function])
                if code not in watched(path, gpu)[1]:
                    skipped.append(function.__qualname__)
    assert skipped == []


def test_a_piece_turns_off_only_the_paths_that_bypass_it():
    with live.only([stub(catalog.piece("nn-linear"))]):
        off = [path.run.__name__ for path in dispatch.FAST_PATHS if not path.is_on]
    assert off == ["fused_linear"]
    assert all(path.is_on for path in dispatch.FAST_PATHS)


def test_a_piece_under_an_instructors_own_id_runs():
    own = dataclasses.replace(catalog.piece("tensors-inplace"), id="my-own-write")
    with live.only([stub(own)]), pytest.raises(Unanswered):
        torch.ones(2).add_(1)


def test_logits_may_change_after_their_loss_is_taken(device):
    def gradient(factor):
        w = torch.tensor([[1.0, 2.0], [0.0, -1.0]], device=device, requires_grad=True)
        loss = F.cross_entropy(z := w * 1, torch.tensor([0, 1], device=device))
        if factor:
            z.mul_(factor)
        loss.backward()
        return w.grad.tolist()

    assert gradient(2) == gradient(None)


def test_a_large_descent_reaches_every_weight():
    weight = nn.Parameter(torch.zeros(400, 500))
    weight.grad = torch.randn(400, 500)
    torch.optim.SGD([weight], lr=0.5).step()
    assert torch.equal(weight.detach(), -0.5 * weight.grad)

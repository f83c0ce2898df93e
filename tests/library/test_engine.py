import gc
import threading
import weakref

import numpy as np
import pytest

import autograd_lib as torch
from autograd_lib.autograd import Function, grad, gradcheck, gradgradcheck
from autograd_lib.autograd.errors import InvalidGradient
from autograd_lib.ops.arithmetic import Mul


@pytest.fixture
def x(device):
    return torch.tensor([1.0, 2.0], dtype=torch.float64, device=device, requires_grad=True)


def test_shared_nodes_are_visited_once(x):
    y = x
    for _ in range(40):
        y = y + y
    y.sum().backward()
    assert x.grad.tolist() == [2.0**40] * 2


def test_a_deep_chain_runs_and_is_freed_without_the_collector():
    gc.disable()
    try:
        x = torch.tensor(1.0, requires_grad=True)
        y = x.exp().log()[None]
        first = weakref.ref(y.grad_fn)
        for _ in range(30_000):
            y = -y
        y.backward(retain_graph=True)
        assert x.grad.item() == pytest.approx(1)
        leaf = weakref.ref(x)
        del x, y
        assert first() is None and leaf() is None
    finally:
        gc.enable()


def test_leaves_do_not_share_a_gradient(x):
    other, seed = x.detach().clone().requires_grad_(), torch.ones_like(x)
    (x + other).backward(seed)
    x.grad.zero_()
    assert other.grad.tolist() == seed.tolist() == [1, 1]


def test_the_graph_is_freed_unless_retained(x):
    y = (x * x).sum()
    y.backward(retain_graph=True)
    y.backward()
    assert x.grad.tolist() == [4, 8]
    with pytest.raises(RuntimeError, match="second time"):
        y.backward()


def test_the_graph_can_be_walked(x):
    node = (x * 2).grad_fn
    (leaf, _), (constant, _) = node.next_functions
    assert (node.name(), leaf.name(), constant) == ("MulBackward0", "AccumulateGrad", None)
    assert leaf.variable is x and node.parents == [leaf]


def test_grad_runs_only_what_it_needs(x):
    middle = x * x
    assert grad((middle * 3).sum(), middle)[0].tolist() == [3, 3]
    assert x.grad is None
    assert grad([middle.sum(), x.sum()], x)[0].tolist() == [3, 5]


def test_unused_inputs(x):
    unused = torch.ones(1, requires_grad=True)
    assert grad(x.sum(), [x, unused], allow_unused=True)[1] is None
    with pytest.raises(RuntimeError, match="allow_unused"):
        grad(x.sum(), unused)


def test_backward_for_chosen_inputs(x):
    other = torch.ones_like(x, requires_grad=True)
    (x * other).sum().backward(inputs=[other])
    assert x.grad is None and other.grad.tolist() == [1, 2]


def test_retain_grad_follows_a_write(x):
    y = x * 1
    y.retain_grad()
    y.mul_(3).sum().backward()
    assert (y.grad.tolist(), x.grad.tolist()) == ([1, 1], [3, 3])


def test_hooks(x):
    handle = x.register_hook(lambda g: g * 10)
    y = x * 2
    y.register_hook(lambda g: g + 1)
    y.sum().backward()
    handle.remove()
    x.sum().backward()
    assert x.grad.tolist() == [41, 41]


def test_a_write_fails_backward_only_if_the_old_value_is_needed(x):
    y = x * 1
    harmless, spoiled = y * 2, y * y
    y[0].detach().add_(1)
    harmless.sum().backward()
    assert x.grad.tolist() == [2, 2]
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        spoiled.sum().backward()


@pytest.mark.parametrize("write", ["x.add_(1)", "x[0].mul_(2)", "x[0] = 5", "x[[0]] = 5"])
def test_a_tracked_leaf_changes_only_under_no_grad(x, write):
    with pytest.raises(RuntimeError, match="leaf"):
        exec(write)
    assert x.tolist() == [1, 2]
    with torch.no_grad():
        exec(write)
    assert x.is_leaf and x[0] != 1


def test_modes_nest_decorate_and_stay_in_their_thread():
    @torch.no_grad()
    def modes():
        yield torch.is_grad_enabled()

    assert [(inner, torch.is_grad_enabled()) for inner in modes()] == [(False, True)]
    seen = []
    with torch.set_grad_enabled(False):
        thread = threading.Thread(target=lambda: seen.append(torch.is_grad_enabled()))
        thread.start()
        thread.join()
        seen += [torch.enable_grad()(torch.is_grad_enabled)(), torch.is_grad_enabled()]
    assert seen == [True, True, False] and torch.is_grad_enabled()


@pytest.mark.parametrize(
    ("rule", "facts"),
    [
        (lambda g: g, (0, "count", 1, 2)),
        (lambda g: (g, 1.0), (1, "type", float, torch.Tensor)),
        (lambda g: (g[None], g), (0, "shape", (1, 2), (2,))),
        (lambda g: (None, g.float()), (1, "dtype", torch.float32, torch.float64)),
    ],
)
def test_built_in_rules_are_checked_strictly(x, rule, facts, monkeypatch):
    monkeypatch.setattr(Mul, "backward", staticmethod(lambda ctx, g: rule(g)))
    with pytest.raises(InvalidGradient, match="MulBackward0") as caught:
        (x * x).sum().backward()
    error = caught.value
    assert (error.position, error.problem, error.got, error.expected) == facts
    assert torch.is_grad_enabled()


def identity_with(rule):
    class Identity(Function):
        forward = staticmethod(lambda ctx, x, label: x)
        backward = staticmethod(lambda ctx, g: (rule(g), None))

    return lambda x: Identity.apply(x, "not a tensor")


def test_a_users_rule_is_summed_and_cast(x):
    identity_with(lambda g: g.float().expand(3, 2))(x).sum().backward()
    assert x.grad.tolist() == [3, 3] and x.is_leaf
    with pytest.raises(InvalidGradient, match="shape"):
        identity_with(lambda g: g[:1])(x).sum().backward()


def test_a_rule_may_return_none(x):
    identity_with(lambda g: None)(x * 2).sum().backward()
    assert x.grad is None


def test_a_function_with_several_outputs_that_it_saves(x):
    class SinCos(Function):
        @staticmethod
        def forward(ctx, x):
            sin, cos = x.sin(), x.cos()
            ctx.save_for_backward(sin, cos)
            return sin, cos, x.argmax()

        @staticmethod
        def backward(ctx, for_sin, for_cos, _):
            sin, cos = ctx.saved_tensors
            return for_sin * cos - for_cos * sin

    assert gradcheck(SinCos.apply, x) and gradgradcheck(SinCos.apply, x)
    assert gradcheck(lambda x: SinCos.apply(x)[1], x)


def test_gradcheck_catches_wrong_rules(x):
    assert not gradcheck(identity_with(torch.ones_like), x, raise_exception=False)
    with pytest.raises(RuntimeError, match="mismatch"):
        gradcheck(identity_with(lambda g: g.flip(0)), x)
    cut = identity_with(torch.Tensor.detach)
    assert gradcheck(cut, x) and not gradgradcheck(cut, x, raise_exception=False)
    assert x.tolist() == [1, 2] and x.grad is None


def test_numerical_gradient(x):
    slope = torch.numerical_gradient(lambda x: (x**3).sum(), x)
    np.testing.assert_allclose(slope.tolist(), [3, 12])

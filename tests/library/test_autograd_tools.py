"""`autograd.functional`, the grad modes, anomaly detection and `Function`'s options."""

import numpy as np
import pytest

import autograd_lib as ours

torch = pytest.importorskip("torch")


def several(a, b, unused):
    return (a @ b).sin() * a.sum(), (b**3).sum(), a.detach()


def scalar(a, b, unused):
    return (a @ b).exp().sum() + (b**3).sum()


def tensors(lib, device, *shapes):
    rng, place = np.random.default_rng(0), device if lib is ours else "cpu"
    return tuple(lib.tensor(rng.normal(size=s), device=place, requires_grad=True) for s in shapes)


def leaves(tree):
    return [x for part in tree for x in leaves(part)] if isinstance(tree, tuple) else [tree]


def outline(tree):
    return tuple(map(outline, tree)) if isinstance(tree, tuple) else str((tree.shape, tree.dtype))


@pytest.mark.parametrize("create_graph", [False, True])
@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("name", ours.autograd.functional.__all__)
def test_functional_matches(name, single, create_graph, device):
    def run(lib):
        xs = tensors(lib, device, (2, 3), (3,), ())
        whole = scalar if "h" in name else several
        func = (lambda a: leaves(whole(a, *xs[1:]))[0]) if single else whole
        inputs = xs[0] if single else xs
        arguments = [func, inputs]
        if name not in ("jacobian", "hessian"):
            like = func(*leaves(inputs)) if name == "vjp" else inputs
            v = tensors(lib, device, *[tuple(x.shape) for x in leaves(like)])
            arguments.append(v[0] if single else v)
        with lib.no_grad():
            result = getattr(lib.autograd.functional, name)(*arguments, create_graph=create_graph)
        values = leaves(result)
        assert any(x.requires_grad for x in values) == create_graph
        assert all(x.grad is None for x in xs)
        if create_graph:
            values += lib.autograd.grad(sum((x * x).sum() for x in values), xs[:2])
        return outline(result), [x.detach().cpu().numpy() for x in values]

    (shapes, got), (expected_shapes, expected) = run(ours), run(torch)
    assert shapes == expected_shapes
    for pair in zip(got, expected, strict=True):
        np.testing.assert_allclose(*pair, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("jacobian(lambda a, b: a, (x, x), strict=True)", RuntimeError),
        ("jacobian(lambda a: 3, x)", TypeError),
        ("jacobian(lambda a: a, [x])", TypeError),
        ("hessian(lambda a: a, x)", RuntimeError),
        ("vjp(lambda a: a, x)", RuntimeError),
        ("jvp(lambda a: a, x, x[:1])", RuntimeError),
    ],
)
@pytest.mark.parametrize("lib", [ours, torch], ids=["ours", "torch"])
def test_functional_errors(code, error, lib):
    with pytest.raises(error):
        eval(code, vars(lib.autograd.functional) | {"x": lib.ones(2)})


@pytest.mark.parametrize("lib", [ours, torch], ids=["ours", "torch"])
def test_inference_mode_and_bare_decorators(lib):
    x = lib.ones(2, requires_grad=True)
    with lib.inference_mode():
        assert not (x * 2).requires_grad
        with lib.inference_mode(mode=False):
            assert (x * 2).requires_grad
    for decorator in (lib.inference_mode, lib.inference_mode(), lib.no_grad):
        assert not decorator(lambda: x * 2)().requires_grad
    assert lib.is_grad_enabled()


def test_an_anomaly_names_the_op_and_its_line(device):
    x = ours.tensor([0.0, 1.0], device=device, requires_grad=True)
    with ours.autograd.detect_anomaly():
        assert ours.is_anomaly_enabled()
        (x * x + x).sum().backward()
        assert x.grad.tolist() == [1, 3]
        root = x.sqrt()
        with pytest.raises(RuntimeError, match="'SqrtBackward0' returned nan") as caught:
            (root * 0).sum().backward()
    assert "root = x.sqrt()" in str(caught.value)
    assert not ours.is_anomaly_enabled()
    (x.sqrt() * 0).sum().backward()
    assert x.grad.isnan().tolist() == [True, False]


def test_other_failures_get_the_line_too(device):
    x = ours.zeros(2, device=device, requires_grad=True)
    with ours.autograd.set_detect_anomaly(True, check_nan=False):
        (x.sqrt() * 0).sum().backward()
        y = x.exp()
        y += 1
        with pytest.raises(RuntimeError, match="inplace") as caught:
            y.sum().backward()
    assert "y = x.exp()" in caught.value.__notes__[0]


def exp_in_place(lib):
    class Exp(lib.autograd.Function):
        @staticmethod
        def forward(x, scale):
            return x.copy_((scale * x).exp())

        @staticmethod
        def setup_context(ctx, inputs, output):
            ctx.scale = inputs[1]
            ctx.mark_dirty(inputs[0])
            ctx.save_for_backward(output)

        @staticmethod
        def backward(ctx, grad):
            return grad * ctx.scale * ctx.saved_tensors[0], None

    return Exp.apply


@pytest.mark.parametrize("on_view", [False, True])
def test_setup_context_and_mark_dirty_match(on_view, device):
    def run(lib):
        (x,) = tensors(lib, device, (3,))
        y = x * 2
        target = y[1:] if on_view else y
        assert exp_in_place(lib)(target, 0.5) is target
        (first,) = lib.autograd.grad((y * y).sum(), x, create_graph=True)
        (second,) = lib.autograd.grad(first.sum(), x)
        with pytest.raises(RuntimeError, match="leaf"):
            exp_in_place(lib)(x, 1)
        return [y.tolist(), first.tolist(), second.tolist()]

    np.testing.assert_allclose(run(ours), run(torch))

"""Derivatives of a whole function: Jacobians, Hessians, and their products with vectors.

`inputs` is a tensor or a tuple of them, and so is the result of `func`. Results are nested in the
same way. A derivative that `func` does not depend on is zero, or with `strict` an error. With
`create_graph`, the results can be differentiated in turn.
"""

import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

from autograd_lib.autograd.grad_mode import enable_grad
from autograd_lib.autograd.running import grad
from autograd_lib.tensors import Tensor

__all__ = ["hessian", "hvp", "jacobian", "jvp", "vhp", "vjp"]

Func: TypeAlias = Callable[..., Any]
Tensors: TypeAlias = Tensor | tuple[Tensor, ...]
Several: TypeAlias = tuple[Tensor, ...]


@enable_grad()
def jacobian(
    func: Func,
    inputs: Tensors,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    strategy: str = "reverse-mode",
) -> Any:
    """Return the derivative of every element of the output for every element of the input.

    Its shape is the output's followed by the input's. For tuples, `result[i][j]` belongs to output
    i and input j. It takes one backward pass for each element of the output.
    """
    if strategy != "reverse-mode":
        raise NotImplementedError(f"the only strategy is 'reverse-mode', not {strategy!r}")
    if vectorize:
        warnings.warn("vectorize has no effect: rows are computed one by one", stacklevel=3)
    xs = _tracked(inputs, create_graph)
    outputs = func(*xs)
    table = []
    for y in _as_tuple(outputs, "outputs"):
        flat = y.reshape(-1)
        blocks = [x.new_zeros((len(flat), *x.shape)) for x in xs]
        for row in range(len(flat)):
            shares = _pull_back((flat[row],), xs, (flat.new_ones(()),), create_graph, strict)
            for block, share in zip(blocks, shares, strict=True):
                block[row] = share
        table.append(_like(inputs, [b.reshape((*y.shape, *b.shape[1:])) for b in blocks]))
    return _like(outputs, table)


def hessian(
    func: Func,
    inputs: Tensors,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    outer_jacobian_strategy: str = "reverse-mode",
) -> Any:
    """Return all second derivatives of a function that gives one number."""

    def gradient(*xs: Tensor) -> Any:
        return _like(inputs, _gradient(func, xs, strict)[1])

    return jacobian(gradient, inputs, create_graph, strict, vectorize, outer_jacobian_strategy)


@enable_grad()
def vjp(
    func: Func,
    inputs: Tensors,
    v: Tensors | None = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Any, Any]:
    """Return the output, and `v` times the Jacobian: a backward pass with the seed `v`."""
    xs = _tracked(inputs, create_graph)
    outputs = func(*xs)
    ys = _as_tuple(outputs, "outputs")
    product = _pull_back(ys, xs, _vectors(v, ys), create_graph, strict)
    return _results(outputs, _like(inputs, product), create_graph)


@enable_grad()
def jvp(
    func: Func,
    inputs: Tensors,
    v: Tensors | None = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Any, Any]:
    """Return the output, and the Jacobian times `v`: how fast the output changes along `v`."""
    xs = _tracked(inputs, create_graph)
    vectors = _vectors(v, xs)
    outputs = func(*xs)
    ys = _as_tuple(outputs, "outputs")
    # A backward pass is linear in its seed, so differentiating it there transposes the Jacobian.
    seeds = tuple(y.new_zeros(y.shape).requires_grad_() for y in ys)
    pulled = _pull_back(ys, xs, seeds, True, strict)
    product = _pull_back(pulled, seeds, vectors, create_graph, strict)
    return _results(outputs, _like(outputs, product), create_graph)


@enable_grad()
def vhp(
    func: Func,
    inputs: Tensors,
    v: Tensors | None = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Any, Any]:
    """Return the output, which is one number, and `v` times the Hessian."""
    xs = _tracked(inputs, create_graph)
    output, gradient = _gradient(func, xs, strict)
    product = _pull_back(gradient, xs, _vectors(v, xs), create_graph, strict)
    return _results(output, _like(inputs, product), create_graph)


def hvp(
    func: Func,
    inputs: Tensors,
    v: Tensors | None = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Any, Any]:
    """Return the output, and the Hessian times `v`. A Hessian is symmetric, so this is `vhp`."""
    return vhp(func, inputs, v, create_graph, strict)


def _gradient(func: Func, xs: Several, strict: bool) -> tuple[Tensor, Several]:
    y = func(*xs)
    if not isinstance(y, Tensor) or y.numel() != 1:
        raise RuntimeError("the function must return one tensor with a single element")
    return y, _pull_back((y,), xs, (y.new_ones(y.shape),), True, strict)


def _pull_back(
    ys: Several, xs: Several, seeds: Several, create_graph: bool, strict: bool
) -> Several:
    """`grad`, but with zeros for what is independent."""
    pairs = [(y, seed) for y, seed in zip(ys, seeds, strict=True) if y.requires_grad]
    grads: tuple[Any, ...] = (None,) * len(xs)
    if pairs:
        tracked, used_seeds = zip(*pairs, strict=True)
        grads = grad(tracked, xs, used_seeds, True, create_graph, allow_unused=True)
    if strict and (len(pairs) < len(ys) or any(g is None for g in grads)):
        raise RuntimeError("an output is independent of an input, which strict=True forbids")
    return tuple(x.new_zeros(x.shape) if g is None else g for x, g in zip(xs, grads, strict=True))


def _tracked(inputs: Tensors, create_graph: bool) -> Several:
    """Give each input a node of its own, even if the same tensor is passed twice."""
    return tuple(
        x.clone() if create_graph and x.requires_grad else x.detach().requires_grad_()
        for x in _as_tuple(inputs, "inputs")
    )


def _vectors(v: Tensors | None, like: Several) -> Several:
    if v is None:
        if len(like) != 1 or like[0].numel() != 1:
            raise RuntimeError("v can be left out only where it would have a single element")
        return (like[0].new_ones(like[0].shape),)
    vectors = _as_tuple(v, "v")
    got, expected = ([tuple(x.shape) for x in xs] for xs in (vectors, like))
    if got != expected:
        raise RuntimeError(f"v has the shapes {got}, but it needs {expected}")
    return vectors


def _results(outputs: Tensors, product: Tensors, create_graph: bool) -> tuple[Any, Any]:
    if create_graph:
        return outputs, product
    first, second = (
        _like(part, [x.detach() for x in _as_tuple(part, "outputs")]) for part in (outputs, product)
    )
    return first, second


def _as_tuple(value: Any, role: str) -> Several:
    tensors = value if isinstance(value, tuple) else (value,)
    for x in tensors:
        if not isinstance(x, Tensor):
            raise TypeError(f"{role} must be a Tensor or a tuple of them, not {type(x).__name__}")
    return tensors


def _like(model: Any, items: Any) -> Any:
    return tuple(items) if isinstance(model, tuple) else items[0]

"""Checking backward rules against finite differences."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from autograd_lib import dtypes
from autograd_lib.autograd.errors import GradcheckError
from autograd_lib.autograd.running import grad
from autograd_lib.creation import zeros_like
from autograd_lib.numerical import numerical_gradient
from autograd_lib.random import Generator, randn
from autograd_lib.tensors import Tensor, wrap

TRIALS = 2


def gradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
) -> bool:
    """Return True if `backward` agrees with finite differences for `func(*inputs)`.

    Every input that requires grad is checked, and should be float64. The outputs are weighted
    at random, since with weights of 1 many wrong rules give the right answer.
    """
    arguments = _as_tuple(inputs)
    tracked = {number: x for number, x in enumerate(arguments) if _is_tracked(x)}
    if not tracked:
        raise ValueError("gradcheck expects at least one input tensor to require gradient")
    if any(x.dtype is not dtypes.float64 for x in tracked.values()):
        warnings.warn("gradcheck will likely fail unless its inputs are float64", stacklevel=2)

    def run() -> list[Tensor]:
        outputs = _as_tuple(func(*arguments))
        return [y for y in outputs if isinstance(y, Tensor) and y.dtype.is_floating_point]

    generator = Generator()
    for _ in range(TRIALS):
        outputs = run()
        weights = [_noise_like(y, generator) for y in outputs]
        computed = _gradients(outputs, list(tracked.values()), weights, create_graph=False)
        for (number, x), analytical in zip(tracked.items(), computed, strict=True):
            score = partial(_weighted_sum, run, weights, x)
            numerical = numerical_gradient(score, x.detach().clone(), eps)
            if not analytical.allclose(numerical, rtol, atol):
                if not raise_exception:
                    return False
                raise GradcheckError(
                    f"Gradient mismatch for input {number}, with randomly weighted outputs\n"
                    f"numerical: {numerical}\nanalytical: {analytical}"
                )
    return True


def gradgradcheck(func: Callable[..., Any], inputs: Tensor | Sequence[Any], **options: Any) -> bool:
    """`gradcheck` for second derivatives: it checks the backward pass of `func` as a function."""
    arguments = _as_tuple(inputs)
    tracked = [x for x in arguments if _is_tracked(x)]
    generator = Generator().manual_seed(1)

    def run() -> list[Tensor]:
        return [y for y in _as_tuple(func(*arguments)) if _is_tracked(y)]

    seeds = [_noise_like(y, generator).requires_grad_() for y in run()]

    def first_derivatives(*_: Any) -> list[Tensor]:
        return _gradients(run(), tracked, seeds, create_graph=True)

    return gradcheck(first_derivatives, (*arguments, *seeds), **options)


def _weighted_sum(
    run: Callable[[], list[Tensor]], weights: list[Tensor], x: Tensor, nudged: Tensor
) -> Tensor:
    """Run with other numbers inside `x` itself, which also reaches a layer that holds `x`."""
    original, x.array = x.array, nudged.array
    try:
        terms = [(y.detach() * w).sum().item() for y, w in zip(run(), weights, strict=True)]
    finally:
        x.array = original
    return wrap(x.xp.asarray(float(sum(terms))))


def _gradients(
    outputs: list[Tensor], inputs: list[Tensor], seeds: list[Tensor], create_graph: bool
) -> list[Tensor]:
    pairs = [(y, seed) for y, seed in zip(outputs, seeds, strict=True) if y.requires_grad]
    if not pairs:
        return [zeros_like(x) for x in inputs]
    ys, used_seeds = zip(*pairs, strict=True)
    grads = grad(ys, inputs, used_seeds, True, create_graph, allow_unused=True)
    return [zeros_like(x) if g is None else g for x, g in zip(inputs, grads, strict=True)]


def _noise_like(y: Tensor, generator: Generator) -> Tensor:
    return randn(y.shape, generator=generator, dtype=y.dtype, device=y.device)


def _is_tracked(value: object) -> bool:
    return isinstance(value, Tensor) and value.requires_grad


def _as_tuple(values: Any) -> tuple[Any, ...]:
    return tuple(values) if isinstance(values, (tuple, list)) else (values,)

"""Activation checkpointing: keep only the inputs of a part, and run it again for its gradient."""

from collections.abc import Callable
from typing import Any

from autograd_lib.autograd.function import Function
from autograd_lib.autograd.grad_mode import enable_grad, is_grad_enabled
from autograd_lib.autograd.node import current
from autograd_lib.autograd.saving import Context
from autograd_lib.creation import zeros
from autograd_lib.random import get_rng_state, set_rng_state
from autograd_lib.tensors import Tensor

__all__ = ["checkpoint"]


class Checkpoint(Function):
    @staticmethod
    def forward(ctx: Context, function: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
        """Return `function(*inputs)`, and keep what `backward` needs to compute it again."""
        ### BEGIN SOLUTION
        ctx.function, ctx.rng_state = function, get_rng_state()
        ctx.save_for_backward(*inputs)
        return function(*inputs)
        ### END SOLUTION

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor | None, ...]:
        """Return None for `function`, and then a gradient or None for each input."""
        ### BEGIN SOLUTION
        leaves = [x.detach().requires_grad_(x.requires_grad) for x in ctx.saved_tensors]
        state_now = get_rng_state()
        set_rng_state(ctx.rng_state)
        with enable_grad():
            output = ctx.function(*leaves)
        set_rng_state(state_now)
        if output.requires_grad:
            output.backward(grad)
        return None, *(x.grad for x in leaves)
        ### END SOLUTION

    def _run_backward(self, grad: Any) -> Any:
        # The inner pass adds to the parameters' `.grad`, and leaves no graph behind.
        if current.request.wanted is not None or is_grad_enabled():
            raise RuntimeError(
                "checkpoint works with a plain backward(), and not with autograd.grad, "
                "inputs= or create_graph=True"
            )
        return super()._run_backward(grad)


def checkpoint(
    function: Callable[..., Tensor], *args: Any, use_reentrant: bool = False, **kwargs: Any
) -> Tensor:
    """Return `function(*args, **kwargs)`, a tensor, but keep none of those made on the way.

    The backward pass calls `function` again, with the same random numbers. It may use parameters.
    Any other tracked tensor must be an argument. With `use_reentrant`, as in PyTorch, the result
    is tracked only if an argument is.
    """
    count = len(args)
    given: dict[Any, Any] = {**dict(enumerate(args)), **kwargs}
    places = [place for place, arg in given.items() if isinstance(arg, Tensor)]
    inputs = [given.pop(place) for place in places]

    def on_tensors(_anchor: Tensor, *tensors: Tensor) -> Tensor:
        named = given | dict(zip(places, tensors, strict=True))
        by_position = [named.pop(place) for place in range(count)]
        result = function(*by_position, **named)
        if not isinstance(result, Tensor):
            raise TypeError(
                f"checkpoint needs one tensor as the result, not {type(result).__name__}"
            )
        return result

    # With plain data as its only input, the node would not be recorded, and parameters get nothing.
    anchor = zeros((), requires_grad=not use_reentrant)
    return Checkpoint.apply(on_tensors, anchor, *inputs)

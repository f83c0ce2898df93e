"""`Fused`: one op that stands for a whole formula, to save nodes and temporary arrays."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from autograd_lib import autograd
from autograd_lib.autograd.grad_mode import mode
from autograd_lib.devices import Array, quietly
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Tensor, wrap

Formula: TypeAlias = Callable[..., Tensor]


class Fused(Op):
    """Its `forward` and `raw_backward` both work on raw arrays.

    A raw gradient cannot be differentiated again. So `forward` saves all its inputs, and keeps as
    `ctx.formula` the same function written in tensor ops. A recorded backward pass goes through
    that instead.
    """

    formula: Formula
    work: Any = None  # Arrays that `forward` leaves for `raw_backward`.

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> Sequence[Array | None]:
        """Return a raw gradient, or None, for each input."""
        raise NotImplementedError

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor | None, ...]:
        saved = ctx.saved_tensors
        if not mode.recording:
            arrays = quietly(ctx.raw_backward, ctx, grad.array)
            return tuple(None if array is None else wrap(array) for array in arrays)
        # Copies keep the gradients apart where one input was computed from another.
        inputs = [x.clone() for x in saved]
        tracked = [x for x in inputs if x.requires_grad]
        grads = iter(autograd.grad(ctx.formula(*inputs), tracked, grad, create_graph=True))
        return tuple(next(grads) if x.requires_grad else None for x in inputs)

    def _free(self) -> None:
        super()._free()
        self.work = None

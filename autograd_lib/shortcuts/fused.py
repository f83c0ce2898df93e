"""`Fused`: one op that stands for a whole formula, to save nodes and temporary arrays."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from autograd_lib import autograd, dtypes, shapes
from autograd_lib.autograd.grad_mode import mode
from autograd_lib.autograd.node import node_of
from autograd_lib.devices import QUIET, Array
from autograd_lib.ops import windows
from autograd_lib.ops.broadcasting import unbroadcast
from autograd_lib.ops.op import Context, Op
from autograd_lib.ops.reductions import Sum
from autograd_lib.tensors import Tensor, wrap

Formula: TypeAlias = Callable[..., Tensor]

# What nearly every formula in tensor ops runs, forward or backward.
BROADCASTING = (shapes.broadcast_shapes, dtypes.promote_types, unbroadcast, Sum)
VIEWS = (shapes.view_shape, shapes.unsqueeze_shape, shapes.contiguous_strides)
SLIDING = (windows.Patches, windows.AddPatches, windows.stops_along, windows.slice_along)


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
        """Return a new raw gradient, or None, for each input."""
        raise NotImplementedError

    def _run_backward(self, grad: Tensor) -> Any:
        if mode.recording:
            return self.backward(self, grad)
        self._unchanged_saved()
        arrays = QUIET.copy().run(self.raw_backward, self, grad.array)
        return [None if array is None else wrap(array) for array in arrays]

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor | None, ...]:
        # Copies keep the gradients apart where one input was computed from another.
        inputs = [x.clone() for x in ctx.saved_tensors]
        tracked = [x for x in inputs if x.requires_grad]
        grads = iter(autograd.grad(ctx.formula(*inputs), tracked, grad, create_graph=True))
        return tuple(next(grads) if x.requires_grad else None for x in inputs)

    def _free(self) -> None:
        self._saved = self.work = None


def dots(a: Array, b: Array) -> Array:
    """Return `(a * b).sum(-1, keepdims=True)`, with no large temporary array."""
    return (a[..., None, :] @ b[..., None])[..., 0]


def snapshot(x: Tensor) -> Tensor:
    """Return a copy with the history that `x` has now, so that `x` may be changed in place."""
    copy = wrap(x.array.copy())
    copy._grad_fn = node_of(x)
    copy._requires_grad = copy._grad_fn is not None
    return copy

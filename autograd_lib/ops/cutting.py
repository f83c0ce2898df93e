"""Cutting a tensor into views that share one node.

The gradient of a lone slice is as large as the tensor that it came from. A loop over n time steps
would add up n of those, in quadratic time. Here the parts' gradients are joined once.
"""

from collections.abc import Callable, Sequence

from autograd_lib.autograd.function import Context, Function
from autograd_lib.autograd.grad_mode import mode
from autograd_lib.autograd.views import view_origin
from autograd_lib.ops.indexing import Slice
from autograd_lib.ops.indices import RawIndex
from autograd_lib.tensors import Tensor

Join = Callable[[Sequence[Tensor]], Tensor]


class Split(Function):
    label = "SplitBackward0"

    @staticmethod
    def forward(
        ctx: Context, x: Tensor, indices: Sequence[RawIndex], join: Join
    ) -> tuple[Tensor, ...]:
        ctx.join = join
        return tuple([Slice.apply(x, index=index) for index in indices])

    @staticmethod
    def backward(ctx: Context, *grads: Tensor) -> tuple[Tensor, None, None]:
        return ctx.join(grads), None, None


class Unbind(Split):
    """A `Split` whose parts lose the dimension that was cut."""

    label = "UnbindBackward0"


def cut(x: Tensor, op: type[Split], indices: Sequence[RawIndex], join: Join) -> tuple[Tensor, ...]:
    """Return the view `x[index]` for each of `indices`. `join` must put such parts together."""
    if not (mode.recording and x.requires_grad):
        return tuple([Slice.apply(x, index=index) for index in indices])
    parts = op.apply(x, indices, join)
    for part, index in zip(parts, indices, strict=True):
        part._origin = view_origin(x, Slice, {"index": index})
    return parts

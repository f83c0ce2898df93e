"""`Op`: one of the library's own operations, and how a call of it is recorded in the graph."""

from collections.abc import Callable
from typing import Any, ClassVar

from autograd_lib.autograd.grad_mode import mode
from autograd_lib.autograd.node import link, observers, should_record
from autograd_lib.autograd.saving import Context, SavingNode
from autograd_lib.autograd.views import is_data, view_origin
from autograd_lib.devices import QUIET, Array
from autograd_lib.tensors import Tensor, wrap

__all__ = ["Context", "Op"]


class Op(SavingNode):
    """A subclass has two static methods, and each call of `apply` makes one node of that class.

    `forward(ctx, *tensors, **options)` computes on raw arrays, and returns a new raw array.
    `backward(ctx, grad)` computes with tensor ops, so that it can be differentiated in turn. It
    returns a gradient, or None, for each tensor, with exactly that tensor's shape and dtype.
    In both, `ctx` is the node.
    """

    forward: ClassVar[Callable[..., Array]]
    backward: ClassVar[Callable[..., Any]]
    is_view: ClassVar[bool] = False  # Whether forward returns its input's memory instead.
    _saves_result = False

    @classmethod
    def apply(cls, *inputs: Tensor, **options: Any) -> Tensor:
        """Compute the result. If an input is tracked, link it into the graph, and save."""
        node = cls()
        result = compute(node, inputs, options)
        # Plain data stops at the first test, so tensors work before the recording is written.
        if not all(map(is_data, inputs)) and should_record(inputs, result):
            link(node, inputs, result)
            save(node, result)
            for observe in observers:
                observe(node, inputs, result)
        return result

    def save_result(self) -> None:
        """Keep the result of `forward`. In `backward` it is `ctx.saved_result`."""
        self._saves_result = True

    @property
    def saved_result(self) -> Tensor:
        if not self._saves_result:
            raise AttributeError(f"{type(self).__name__}.forward did not save its result")
        result = self._unchanged_saved()[-1].detach()
        result._grad_fn, result._requires_grad = self, True
        return result

    @property
    def saved_tensors(self) -> tuple[Any, ...]:
        """The tensors that `forward` gave to `save_for_backward`."""
        saved = self._unchanged_saved()
        return tuple(saved[:-1] if self._saves_result else saved)

    def name(self) -> str:
        return self.label or f"{type(self).__name__}Backward0"

    def _run_backward(self, grad: Tensor) -> Any:
        return type(self).backward(self, grad)


def compute(node: Op, inputs: tuple[Tensor, ...], options: dict[str, Any]) -> Tensor:
    """Run `forward`, and return its array as a tensor with no history."""
    op, first = type(node), inputs[0]
    if not isinstance(first, Tensor):
        raise TypeError(f"expected a Tensor, but got {type(first).__name__}")
    if op.is_view:
        result = wrap(op.forward(node, *inputs, **options))
        result._writes = first._writes  # A write to either one changes both.
        if mode.recording:
            result._origin = view_origin(first, op, options)
        return result
    # This is `op.forward(node, ...)` with NumPy's warnings off: as in PyTorch, log(0) is silent.
    result = wrap(QUIET.copy().run(op.forward, node, *inputs, **options))
    if not result.array.flags.c_contiguous:  # A new tensor is stored row by row.
        result.array = result.array.copy()
    return result


def save(node: Op, result: Tensor) -> None:
    """Keep the result if `forward` asked for that, and note the version of all that is kept."""
    saved = node._saved or ()
    if node._saves_result:  # Detached, or the node and its result would keep each other alive.
        saved = node._saved = (*saved, result.detach())
    if saved:
        node._saved_writes = [x._writes[0] for x in saved]

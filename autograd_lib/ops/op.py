"""`Op`: the kind of `Function` that the library's own ops are."""

from typing import Any, ClassVar

from autograd_lib.autograd.function import Context, Function
from autograd_lib.autograd.grad_mode import mode
from autograd_lib.autograd.node import Node, node_of
from autograd_lib.autograd.views import view_origin
from autograd_lib.devices import QUIET
from autograd_lib.tensors import Tensor, wrap

__all__ = ["Context", "Op"]


class Op(Function):
    """A built-in op. It is leaner and stricter than a user's `Function`.

    `forward(ctx, *tensors, **options)` computes on raw arrays, and returns a new raw array.
    `backward(ctx, grad)` computes with tensor ops, so that it can be differentiated in turn. It
    returns a gradient, or None, for each tensor, with exactly that tensor's shape and dtype.
    """

    is_view: ClassVar[bool] = False  # Whether forward returns its input's memory instead.
    _saves_result = False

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
        saved = self._unchanged_saved()
        return tuple(saved[:-1] if self._saves_result else saved)

    @classmethod
    def apply(cls, *inputs: Tensor, **options: Any) -> Tensor:
        """Run `forward`, and record it in the graph if an input is tracked."""
        ctx, first = cls(), inputs[0]
        if not isinstance(first, Tensor):
            raise TypeError(f"expected a Tensor, but got {type(first).__name__}")
        if cls.is_view:
            result = wrap(cls.forward(ctx, *inputs, **options))
            result._writes = first._writes
        else:
            result = wrap(QUIET.copy().run(cls.forward, ctx, *inputs, **options))
            if not result.array.flags.c_contiguous:
                result.array = result.array.copy()
        if mode.recording:
            edges = []
            for x in inputs:
                edges.append(node_of(x))
            if cls.is_view:
                result._origin = view_origin(first, cls, options)
            if any(edges) and result.array.dtype.kind == "f":
                ctx._edges = edges
                ctx._attach(result)
                if ctx._saves_result:  # Detached, or the node and its result would form a cycle.
                    ctx._saved = (*(ctx._saved or ()), result.detach())
                if ctx._saved:
                    ctx._saved_writes = writes = []
                    for x in ctx._saved:
                        writes.append(x._writes[0])
        return result

    def name(self) -> str:
        return self.label or f"{type(self).__name__}Backward0"

    def _input_gradients(self, grad: Tensor) -> Any:
        return self.backward(self, grad)

    _fits = Node._fits
    _misfit = Node._misfit

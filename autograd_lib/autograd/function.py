"""`Function`: a user's own op, with PyTorch's interface. The library's ops are `Op`s instead."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np

from autograd_lib import dtypes
from autograd_lib.autograd import anomaly
from autograd_lib.autograd.grad_mode import mode, no_grad
from autograd_lib.autograd.node import Node, current, node_of, observers
from autograd_lib.autograd.saving import Context, SavingNode
from autograd_lib.autograd.views import record_write
from autograd_lib.tensors import Tensor, wrap


class Function(SavingNode):
    """Subclass this, write `forward` and `backward`, and call `apply`.

    >>> class Cube(Function):
    ...     @staticmethod
    ...     def forward(ctx, x):
    ...         ctx.save_for_backward(x)
    ...         return x**3
    ...
    ...     @staticmethod
    ...     def backward(ctx, grad):
    ...         (x,) = ctx.saved_tensors
    ...         return grad * 3 * x**2
    """

    _saved_outputs: Sequence[tuple[int, int]] = ()  # (position in _saved, position in outputs)
    _constants: Sequence[Tensor] = ()
    _dirty: Sequence[Tensor] = ()
    _outputs: list[Any] | None = None  # Set if forward returned a tuple.

    @staticmethod
    def forward(*args: Any, **kwargs: Any) -> Any:
        """Take `ctx` and the arguments of `apply`; return a tensor or a tuple. Not recorded."""
        raise NotImplementedError("a Function needs a static method forward(ctx, ...)")

    @staticmethod
    def setup_context(ctx: Context, inputs: tuple[Any, ...], output: Any) -> None:
        """Optional. If you define it, `forward` takes no `ctx`, and things are saved here."""

    @staticmethod
    def backward(*args: Any, **kwargs: Any) -> Any:
        """Take `ctx` and a gradient for each output; return one, or None, for each argument."""
        raise NotImplementedError("this Function has no static method backward(ctx, grad)")

    def mark_non_differentiable(self, *outputs: Tensor) -> None:
        """Say, in `forward`, that these outputs are not to be tracked."""
        self._constants = outputs

    def mark_dirty(self, *inputs: Tensor) -> None:
        """Say, in `forward`, that it changes these inputs in place, and returns them."""
        self._dirty = inputs
        for x in inputs:
            x._writes[0] += 1

    @property
    def saved_tensors(self) -> tuple[Any, ...]:
        """The tensors that `forward` gave to `save_for_backward`."""
        saved = self._unchanged_saved()
        if not self._saved_outputs:
            return tuple(saved)
        # An output was saved without its history, which would be a reference cycle.
        restored = list(saved)
        for position, output in self._saved_outputs:
            restored[position] = self._track(saved[position], output)
        return tuple(restored)

    @classmethod
    def apply(cls, *args: Any) -> Any:
        """Run `forward`, and record it in the graph if an argument is tracked."""
        ctx = cls()
        ctx._edges = [node_of(arg) if isinstance(arg, Tensor) else None for arg in args]
        with no_grad():
            if cls.setup_context is Function.setup_context:
                result = cls.forward(ctx, *args)
            else:
                cls.setup_context(ctx, args, result := cls.forward(*args))
        if not (mode.recording and any(ctx._edges)):
            return result
        return ctx._record(result, args)

    def name(self) -> str:
        return self.label or f"{type(self).__name__}Backward"

    def _record(self, result: Any, args: tuple[Any, ...]) -> Any:
        saved = self._saved or ()
        if not all(x is None or isinstance(x, Tensor) for x in saved):
            raise TypeError("save_for_backward takes tensors. Keep other values as ctx.name = ...")
        self._saved_writes = [0 if x is None else x._writes[0] for x in saved]
        outputs = list(result) if isinstance(result, tuple) else [result]
        if not set(map(id, self._dirty)) <= set(map(id, outputs)):
            raise RuntimeError("forward must return each tensor that it gave to mark_dirty")
        if anomaly.enabled:
            anomaly.note_call(self)
        if isinstance(result, tuple):
            self._outputs = [
                (x.shape, x.array.dtype, x.xp) if isinstance(x, Tensor) else None for x in outputs
            ]
        for number, x in enumerate(outputs):
            if not isinstance(x, Tensor) or not x.dtype.is_floating_point:
                continue
            if any(x is constant for constant in self._constants):
                outputs[number] = x.detach()
                continue
            outputs[number] = self._track(x, number)
            for observe in observers:
                observe(outputs[number]._grad_fn, args, outputs[number])
            dirty = any(x is changed for changed in self._dirty)
            if dirty:
                outputs[number] = self._give_history(x, outputs[number])
            if dirty or not any(x is arg for arg in args):
                places = [(place, number) for place, kept in enumerate(saved) if kept is x]
                self._saved_outputs = [*self._saved_outputs, *places]
        self._constants = self._dirty = ()
        return tuple(outputs) if isinstance(result, tuple) else outputs[0]

    def _give_history(self, x: Tensor, tracked: Tensor) -> Tensor:
        base = x if x._origin is None else x._origin.base
        if base.is_leaf and base.requires_grad:
            raise RuntimeError("a leaf that requires grad has been used in an in-place operation")
        self._saved = [x.detach() if kept is x else kept for kept in self._saved or ()]
        record_write(x, tracked)
        return x

    def _track(self, output: Tensor, number: int) -> Tensor:
        tracked = output.detach()
        (self if self._outputs is None else OneOutput(self, number))._attach(tracked)
        return tracked

    def _run_backward(self, grad: Any) -> Any:
        if self._outputs is None:
            grads = self.backward(self, grad)
        else:
            grad = current.request.waiting.pop(self, {})
            shares = [
                grad[number] if number in grad else like and wrap(like[2].zeros(*like[:2]))
                for number, like in enumerate(self._outputs)
            ]
            grads = self.backward(self, *shares)
        count = len(self._edges)
        if isinstance(grads, tuple) and all(extra is None for extra in grads[count:]):
            return grads[:count]
        return grads

    def _fits(self, grad: Any) -> bool:
        return Node._fits(self, grad) if self._outputs is None else True

    def _misfit(self, position: int, grad: Any, parent: Node) -> Tensor:
        """As in PyTorch, a user's rule may leave casting and unbroadcasting to the engine."""
        if isinstance(grad, Tensor):
            grad = grad.to(dtypes.BY_NUMPY[parent._dtype])
            sizes = zip(reversed(parent._shape), reversed(grad.shape), strict=False)
            stretched = all(size in (1, got) for size, got in sizes)
            if grad.shape != parent._shape and grad.ndim >= len(parent._shape) and stretched:
                grad = grad.sum_to_size(parent._shape)
        return grad if parent._fits(grad) else Node._misfit(self, position, grad, parent)


def once_differentiable(backward: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a `backward` that autograd cannot follow: a second derivative fails, and is not 0."""

    @wraps(backward)
    def unrecorded(ctx: Context, *grads: Any) -> Any:
        with no_grad():
            results = backward(ctx, *grads)
        if not mode.recording:
            return results
        return _NoSecondDerivative.apply(results, *grads)

    return unrecorded


class _NoSecondDerivative(Function):
    label = "Error"

    @staticmethod
    def forward(ctx: Context, results: Any, *grads: Any) -> Any:
        return results

    @staticmethod
    def backward(ctx: Context, *grads: Any) -> Any:
        raise RuntimeError(
            "trying to differentiate twice a function that was marked with @once_differentiable"
        )


class OneOutput(Node):
    """Stands for one of a Function's several outputs, so that every node has one result."""

    def __init__(self, function: Function, number: int) -> None:
        self._edges, self._number = (function,), number

    def name(self) -> str:
        return self.parents[0].name()

    def _run_backward(self, grad: Tensor) -> Tensor:
        # The engine may be a student's, and carries only tensors. So the gradient waits in the
        # request, and a token tells the engine that the Function has something to do.
        shares = current.request.waiting.setdefault(self.parents[0], {})
        number = self._number
        shares[number] = shares[number] + grad if number in shares else grad
        return wrap(np.zeros(()))

"""Keeping the graph right when memory that several tensors share is changed in place.

A view reads some of the elements of its base. Writing to the view changes the base's history,
and a change to the base's history changes that of all its views.
"""

from __future__ import annotations

import math
from typing import Any, TypeAlias

from autograd_lib.autograd.node import Node, node_of
from autograd_lib.tensors import Tensor, wrap

# The view ops that lead from a base to a view, as a linked list: (earlier steps, op, options).
Steps: TypeAlias = tuple[Any, Any, dict[str, Any]]


class ViewOrigin:
    """How a view was made from its base."""

    __slots__ = ("base", "base_history", "base_shape", "steps")
    base: Tensor
    base_shape: tuple[int, ...]  # When the view was made: `unsqueeze_` may change it.
    steps: Steps
    base_history: Node | None

    def refresh(self, view: Tensor) -> None:
        """Give `view` a new history if its base has got one since the view was made."""
        if self.base._grad_fn is not self.base_history and self.base._grad_fn is not None:
            self.base_history = self.base._grad_fn
            _replace_history(view, ReadView(self))


def view_origin(source: Tensor, op: Any, options: dict[str, Any]) -> ViewOrigin:
    """Note that `op` made a view of `source`. Python calls this faster than an `__init__`."""
    origin, earlier = ViewOrigin(), source._origin
    if earlier is None:
        origin.base, origin.base_shape = source, source.array.shape
    else:
        origin.base, origin.base_shape = earlier.base, earlier.base_shape
    origin.steps = (earlier and earlier.steps, op, options)
    origin.base_history = origin.base._grad_fn
    return origin


def is_data(x: Tensor) -> bool:
    """Whether neither `x` nor its base is tracked. It is cheaper to ask than `requires_grad`."""
    origin = x._origin
    return not x._requires_grad and (origin is None or origin.base._grad_fn is None)


class _ViewNode(Node):
    def __init__(self, origin: ViewOrigin, *more_edges: Node | None) -> None:
        self._edges = (node_of(origin.base), *more_edges)
        self._steps, self._base_shape = origin.steps, origin.base.array.shape
        self._first_shape = origin.base_shape

    def _positions(self) -> Tensor:
        """Number the base's elements, and return the numbers that the view shows."""
        steps, link = [], self._steps
        while link is not None:
            link, op, options = link
            steps.append((op, options))
        numbers = wrap(self._xp.arange(math.prod(self._base_shape)).reshape(self._first_shape))
        for op, options in reversed(steps):
            numbers = op.apply(numbers, **options)
        return numbers


class ReadView(_ViewNode):
    """The history of a view whose base has been changed."""

    label = "AsStridedBackward0"

    def _run_backward(self, grad: Tensor) -> Tensor:
        flat = grad.new_zeros(math.prod(self._base_shape))
        flat = flat.index_put((self._positions().reshape(-1),), grad.reshape(-1), accumulate=True)
        return flat.reshape(self._base_shape)


class CopySlices(_ViewNode):
    """The history of a base after a write to a view: its old values, and the view's new ones."""

    def _run_backward(self, grad: Tensor) -> tuple[Tensor, Tensor]:
        flat, positions = grad.reshape(-1), self._positions()
        written = positions.reshape(-1)
        old = flat.index_put((written,), grad.new_zeros(()))
        return old.reshape(self._base_shape), flat[written].reshape(positions.shape)


def record_write(target: Tensor, result: Tensor) -> None:
    """Note in the graph that `target` now holds the values of `result`, an op's fresh output."""
    if target._origin is not None:
        _replace_history(target._origin.base, CopySlices(target._origin, node_of(result)))
    elif (node := result.grad_fn) is not None:
        _replace_history(target, node)


def _replace_history(x: Tensor, node: Node) -> None:
    if x._grad_fn is not None:
        node._retained, x._grad_fn._retained = x._grad_fn._retained, None
    node._attach(x)

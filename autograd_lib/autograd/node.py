"""The graph, and how it is recorded.

Every recorded op leaves a node, which points at the nodes that made its inputs.
"""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

from autograd_lib import dtypes
from autograd_lib.autograd.errors import InvalidGradient
from autograd_lib.autograd.freeing import freed_in_turn
from autograd_lib.autograd.grad_mode import is_grad_enabled
from autograd_lib.shapes import Shape
from autograd_lib.tensors import Tensor, wrap

Hook: TypeAlias = Callable[[Tensor], Tensor | None]


@dataclass(slots=True)
class Request:
    """What the caller of `backward` or `grad` asked for."""

    retain_graph: bool = True
    wanted: dict[Node, Tensor | None] | None = None  # Collect these, and leave `.grad` alone.
    useful: set[Node] | None = None  # The nodes from which a wanted one can be reached.
    # For each Function with several outputs, the gradients that they have got so far.
    waiting: dict[Node, dict[int, Tensor]] = field(default_factory=dict)


class _Current(threading.local):
    request = Request()


current = _Current()
# Tools such as `viz` add functions here, to see each recorded node, its inputs and its result.
observers: list[Callable[[Node, Sequence[Any], Tensor], None]] = []


@freed_in_turn
class Node:
    """One step of a computation, seen from its result.

    The engine needs only `parents` and `propagate`.
    """

    label: ClassVar[str] = ""
    _edges: Sequence[Node | None] = ()  # For each input: its node, or None if it is not tracked.
    _shape: Shape  # The result's shape, NumPy dtype and array module; its gradient must match.
    _dtype: Any
    _xp: Any
    _hooks: dict[object, Hook] | None = None
    _retained: weakref.ref[Tensor] | None = None

    @property
    def parents(self) -> list[Node]:
        """The nodes of this op's tracked inputs. An input that is used twice appears twice."""
        return [*filter(None, self._edges)]

    def propagate(self, grad: Tensor) -> list[tuple[Node, Tensor]]:
        """Take the whole gradient of this node's result, and return (parent, gradient) pairs.

        A parent that gets no gradient from this node is left out. The node of a leaf has no
        parents: it adds `grad` to the leaf's `.grad`.
        """
        request = current.request
        if self._hooks:
            grad = self._run_hooks(grad, list(self._hooks.values()))
        if request.wanted is not None:  # Only for `autograd.grad`, which picks its gradients.
            if self in request.wanted:
                request.wanted[self] = grad
            if request.useful is None or request.useful.isdisjoint(self.parents):
                return []
        elif self._retained is not None and (tensor := self._retained()) is not None:
            accumulate(tensor, grad)

        grads = self._run_backward(grad)  # An op's `backward` runs here. A leaf adds to `.grad`.
        if not isinstance(grads, (tuple, list)):
            grads = (grads,)
        if len(grads) != len(self._edges):
            raise InvalidGradient(self.name(), 0, "count", len(grads), len(self._edges))
        pairs = []
        for position, parent in enumerate(self._edges):
            if parent is not None and (sent := grads[position]) is not None:
                if not parent._fits(sent):
                    sent = self._misfit(position, sent, parent)
                if request.useful is None or parent in request.useful:
                    pairs.append((parent, sent))
        if not request.retain_graph:
            self._free()
        return pairs

    def name(self) -> str:
        """The name that a tensor shows as its `grad_fn`."""
        return self.label or type(self).__name__

    @property
    def next_functions(self) -> tuple[tuple[Node | None, int], ...]:
        """PyTorch's form of `parents`: a pair for every input, with None if it is not tracked."""
        return tuple((edge, 0) for edge in self._edges)

    @cached_property
    def metadata(self) -> dict[str, Any]:
        """A place for whatever a tool wants to remember about this node."""
        return {}

    def __repr__(self) -> str:
        return f"<{self.name()} object at {id(self):#x}>"

    def _run_backward(self, grad: Any) -> Any:
        """Return one gradient, or None, for each edge."""
        raise NotImplementedError

    def _free(self) -> None:
        """Let go of the tensors that were kept for the backward pass."""

    def _attach(self, result: Tensor) -> None:
        """Become the `grad_fn` of `result`."""
        array = result.array
        self._shape, self._dtype, self._xp = array.shape, array.dtype, result.xp
        result._grad_fn, result._requires_grad = self, True

    def _fits(self, grad: Any) -> bool:
        return (
            isinstance(grad, Tensor)
            and grad.array.shape == self._shape
            and grad.array.dtype == self._dtype
            and grad.xp is self._xp
        )

    def _misfit(self, position: int, grad: Any, parent: Node) -> Tensor:
        """Say why `grad` cannot be the gradient of `parent`'s result."""
        if not isinstance(grad, Tensor):
            raise InvalidGradient(self.name(), position, "type", type(grad), Tensor)
        if grad.shape != parent._shape:
            raise InvalidGradient(self.name(), position, "shape", grad.array.shape, parent._shape)
        if grad.dtype is not (dtype := dtypes.BY_NUMPY[parent._dtype]):
            raise InvalidGradient(self.name(), position, "dtype", grad.dtype, dtype)
        raise RuntimeError(f"{self.name()} returned gradient {position} on the wrong device")

    def _run_hooks(self, grad: Tensor, hooks: list[Hook]) -> Tensor:
        for hook in hooks:
            if (changed := hook(grad)) is not None:
                if not self._fits(changed):
                    raise RuntimeError("a hook must keep the gradient's shape, dtype and device")
                grad = changed
        return grad


class AccumulateGrad(Node):
    """The node of a leaf, where a gradient's journey ends. `variable` is the leaf."""

    def __init__(self, variable: Tensor) -> None:
        self.variable = variable
        self._shape, self._dtype, self._xp = variable.array.shape, variable.array.dtype, variable.xp
        self._hooks = variable._hooks

    def _run_backward(self, grad: Tensor) -> tuple[()]:
        if self.variable._requires_grad:
            accumulate(self.variable, grad)
        return ()


def should_record(inputs: Sequence[Tensor], result: Tensor) -> bool:
    """Return whether the op that made `result` from `inputs` needs a node in the graph.

    It does if recording is on, an input requires a gradient, and the result is floating point.
    """
    ### BEGIN SOLUTION
    if is_grad_enabled() and result.dtype.is_floating_point:
        for x in inputs:
            if x.requires_grad:
                return True
    return False
    ### END SOLUTION


def leaf_node(x: Tensor) -> Node:
    """Return the one node of the leaf `x`. Make it, and remember it, if there is none yet."""
    ### BEGIN SOLUTION
    node = remembered_node(x)
    if node is None:
        node = AccumulateGrad(x)
        remember_node(x, node)
    return node
    ### END SOLUTION


def link(node: Node, inputs: Sequence[Tensor], result: Tensor) -> None:
    """Put an op's node into the graph: point it at its inputs' nodes, and the result at it.

    The node gets one parent for each input, in their order. None stands for an input that does
    not require a gradient.
    """
    ### BEGIN SOLUTION
    parents = []
    for x in inputs:
        parent = x.grad_fn
        if parent is None and x.requires_grad:
            parent = leaf_node(x)
        parents.append(parent)
    set_parents(node, parents)
    set_grad_fn(result, node)
    ### END SOLUTION


def accumulated(total: Tensor | None, grad: Tensor) -> Tensor:
    """Return what a leaf's `.grad` becomes when `grad` arrives. `total` is what it has been.

    The first gradient is copied, since other nodes may hold it too. Later ones are added in
    place, unless recording is on: then a graph may still need the old numbers.
    """
    ### BEGIN SOLUTION
    if is_grad_enabled():
        return grad.clone() if total is None else total + grad
    if total is None:
        return wrap(grad.array.copy())  # A quicker `clone`, since nothing is recorded.
    return total.add_(grad)
    ### END SOLUTION


def accumulate(x: Tensor, grad: Tensor) -> None:
    """Add `grad` to `x.grad`."""
    x._grad = accumulated(x._grad, grad)


def remembered_node(x: Tensor) -> Node | None:
    """Return the node that was remembered for the leaf `x`, if a graph still holds it."""
    return None if x._accumulator is None else x._accumulator()


def remember_node(x: Tensor, node: AccumulateGrad) -> None:
    """Note the node of the leaf `x`. The note is weak, or the two would keep each other alive."""
    x._accumulator = weakref.ref(node)


def set_parents(node: Node, parents: Iterable[Node | None]) -> None:
    """Tell `node` where to send the gradient of each input. None means nowhere."""
    node._edges = tuple(parents)


def set_grad_fn(result: Tensor, node: Node) -> None:
    """Make `node` the `grad_fn` of `result`, which then requires a gradient."""
    node._attach(result)


def node_of(x: Tensor) -> Node | None:
    """Return the node that receives the gradient of `x`, or None if `x` is not tracked."""
    if x._origin is not None:
        x._origin.refresh(x)
    return leaf_node(x) if x._requires_grad and x._grad_fn is None else x._grad_fn


class HookHandle:
    """Returned by `register_hook`, to take the hook away again."""

    def __init__(self, hooks: dict[object, Hook], hook: Hook) -> None:
        self._hooks, self._key = hooks, object()
        hooks[self._key] = hook

    def remove(self) -> None:
        self._hooks.pop(self._key, None)


def add_hook(x: Tensor, hook: Hook) -> HookHandle:
    """Have `hook` see the gradient of `x`."""
    node = node_of(x)
    if node is None:
        raise RuntimeError("cannot register a hook on a tensor that doesn't require gradient")
    if node._hooks is None:
        node._hooks = {}
    if x.is_leaf:  # A leaf outlives its node.
        x._hooks = node._hooks
    return HookHandle(node._hooks, hook)

"""The graph. Every recorded op leaves a node, which points at the nodes that made its inputs."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

from autograd_lib import dtypes
from autograd_lib.autograd.errors import InvalidGradient
from autograd_lib.autograd.grad_mode import mode
from autograd_lib.devices import quietly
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
# Tools such as `viz` add functions here, to see each node and its result as they are recorded.
observers: list[Callable[[Node, Tensor], None]] = []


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
            if parent is not None and (share := grads[position]) is not None:
                if not parent._fits(share):
                    share = self._misfit(position, share, parent)
                if request.useful is None or parent in request.useful:
                    pairs.append((parent, share))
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
        for observe in observers:
            observe(self, result)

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


def node_of(x: Tensor) -> Node | None:
    """Return the node that receives the gradient of `x`, or None if `x` is not tracked."""
    if x._origin is not None:
        x._origin.refresh(x)
    if x._grad_fn is not None or not x._requires_grad:
        return x._grad_fn
    node = None if x._accumulator is None else x._accumulator()
    if node is None:
        node = AccumulateGrad(x)
        x._accumulator = weakref.ref(node)
    return node


def accumulate(x: Tensor, grad: Tensor) -> None:
    """Add `grad` to `x.grad`. The first one is copied, since other nodes may hold it too."""
    total = x._grad
    if mode.recording:
        x._grad = grad.clone() if total is None else total + grad
    elif total is None:
        x._grad = wrap(grad.array.copy())
    else:
        quietly(total.xp.add, total.array, grad.array, out=total.array)
        total._writes[0] += 1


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

"""Reads what can be known of a graph's nodes, without running or changing anything."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from types import FrameType
from typing import Any

import numpy as np

from autograd_lib.autograd.node import AccumulateGrad, Node, node_of, observers
from autograd_lib.autograd.saving import SavingNode
from autograd_lib.devices import move
from autograd_lib.tensors import Tensor

_SHOWN_NUMBERS = 6
_NUMBERS = ("exponent", "low", "high")  # What `**` and `clamp` keep in their `ctx`.


@dataclass
class Box:
    """One tensor of the picture. `value` and `grad` are raw arrays, or None if not known."""

    name: str
    op: str | None
    shape: tuple[int, ...] | None
    value: Any = None
    grad: Any = None
    named: bool = False
    constants: list[tuple[str, str]] = field(default_factory=list)


def _names_in(frame: FrameType) -> dict[str, Tensor]:
    """The caller's variables that hold tensors, and the parameters of its modules."""
    names: dict[str, Tensor] = {}
    for name, value in list(frame.f_locals.items()):
        if name.startswith("_"):
            continue
        if isinstance(value, Tensor):
            names[name] = value
        elif hasattr(type(value), "named_parameters"):
            found = value.named_parameters()
            names |= {f"{name}.{path}": x for path, x in found if isinstance(x, Tensor)}
    return names


def survey(
    tensor: Tensor, names: Mapping[str, Tensor] | None, caller: FrameType
) -> dict[Node, Box]:
    """A box for every node, nearest to the result first."""
    if not isinstance(tensor, Tensor):
        raise TypeError(f"expected a Tensor, but got {type(tensor).__name__}")
    root = node_of(tensor)
    if root is None:
        raise ValueError("this tensor has no graph: none of its inputs has requires_grad=True")
    boxes, waiting = {root: _box(root, "out")}, deque([root])
    while waiting:
        for parent in waiting.popleft().parents:
            if parent not in boxes:
                boxes[parent] = _box(parent, f"t{len(boxes)}")
                waiting.append(parent)
    boxes[root].value = tensor.array
    for node in boxes:
        _read_saved(node, boxes)
    names = _names_in(caller) if names is None else names
    taken = {*names, *caller.f_locals, *caller.f_globals}
    spare = (name for number in count(len(boxes)) if (name := f"t{number}") not in taken)
    for box in boxes.values():
        box.name = next(spare) if box.name in taken else box.name
    for name, x in names.items():
        if (own := node_of(x)) in boxes and not boxes[own].named:
            boxes[own].name, boxes[own].value, boxes[own].named = str(name), x.array, True
    return boxes


def numbers(array: Any) -> str | None:
    """A small array written out, and None for a large one."""
    if array is None or array.size > _SHOWN_NUMBERS:
        return None
    return _nested(move(array, np).tolist())


def gradient_text(array: Any) -> str:
    """A small gradient written out, and the length of a large one."""
    return numbers(array) or f"norm {np.linalg.norm(move(array, np).astype(float)):.3g}"


def _nested(value: Any) -> str:
    return f"[{', '.join(map(_nested, value))}]" if isinstance(value, list) else f"{value + 0:.4g}"


def _keep_tiny_values(node: Node, inputs: Sequence[Any], result: Tensor) -> None:
    """A picture is drawn afterwards, when the result and the constants may be gone."""
    array = result.array
    if array.size <= _SHOWN_NUMBERS and array.base is None:  # A view would keep its base alive.
        node.metadata["result"] = array, result._writes
    for x in inputs:
        if isinstance(x, Tensor) and not x._requires_grad:
            tiny = x.array if x.array.size <= _SHOWN_NUMBERS else None
            tiny = tiny if tiny is None or tiny.base is None else tiny.copy()
            kept = tiny, x.array.shape, x._writes, x._writes[0]
            node.metadata.setdefault("constants", []).append(kept)


observers.append(_keep_tiny_values)


def _box(node: Node, name: str) -> Box:
    if isinstance(node, AccumulateGrad):
        leaf = node.variable
        return Box(name, None, leaf.array.shape, leaf.array, _grad_of(leaf))
    box = Box(name, node.name(), getattr(node, "_shape", None))
    value, writes = node.metadata.get("result", (None, [0]))
    box.value = None if writes[0] else value  # unless it has been overwritten since
    for array, shape, writes, then in node.metadata.get("constants", ()):
        text = numbers(array) if writes[0] == then else None
        box.constants.append(("constant", text or f"shape {shape}"))
    box.constants += [(each, f"{vars(node)[each]:.4g}") for each in _NUMBERS if each in vars(node)]
    box.grad = _grad_of(node._retained() if node._retained else None)
    return box


def _grad_of(x: Tensor | None) -> Any:
    return None if x is None or x.grad is None else x.grad.array


def _read_saved(node: Node, boxes: dict[Node, Box]) -> None:
    """Tensors that an op saved for its backward rule give the values of its inputs."""
    if not isinstance(node, SavingNode):
        return
    for x, writes in zip(node._saved or (), node._saved_writes, strict=False):
        if x is not None and x._writes[0] == writes and x._grad_fn in boxes:
            boxes[x._grad_fn].value = x.array

"""`backward` and `grad`: they check the request, set the modes, and start the engine."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from autograd_lib.autograd import anomaly
from autograd_lib.autograd.engine import backward_pass, topological_order
from autograd_lib.autograd.grad_mode import mode, set_grad_enabled
from autograd_lib.autograd.node import Node, Request, accumulate, current, node_of
from autograd_lib.tensors import Tensor, wrap

Tensors: TypeAlias = Tensor | Iterable[Tensor]
Seeds: TypeAlias = Tensor | Iterable[Tensor | None] | None


def backward(
    tensors: Tensors,
    grad_tensors: Seeds = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    inputs: Tensors | None = None,
) -> None:
    """Add the gradient of `tensors` to the `grad` of every leaf, or of `inputs` alone.

    `grad_tensors` are the seeds; a tensor of one element needs none. The graph's saved tensors
    are freed unless `retain_graph` is set. With `create_graph` the backward pass is itself
    recorded, so that its results can be differentiated.
    """
    if inputs is None:
        root, seed = _start(tensors, grad_tensors)
        _run(root, seed, retain_graph, create_graph)
        return
    chosen = list(dict.fromkeys(_listed(inputs)))
    grads = grad(tensors, chosen, grad_tensors, retain_graph, create_graph, allow_unused=True)
    with set_grad_enabled(bool(create_graph)):
        for x, gradient in zip(chosen, grads, strict=True):
            if gradient is not None:
                accumulate(x, gradient)


def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Seeds = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool = False,
    *,
    materialize_grads: bool = False,
) -> tuple[Any, ...]:
    """Return the gradient of `outputs` for each of `inputs`, and change no tensor's `grad`.

    An input that the outputs do not depend on is an error, or gets None with `allow_unused`, or
    zeros with `materialize_grads`.
    """
    if not only_inputs:
        raise NotImplementedError("only_inputs=False is not supported: call backward() as well")
    root, seed = _start(outputs, grad_outputs)
    chosen = _listed(inputs)
    nodes = [_tracked_node(x, "input") for x in chosen]
    wanted: dict[Node, Tensor | None] = dict.fromkeys(nodes)
    useful = set(nodes)
    for node in reversed(topological_order(root)):
        if not useful.isdisjoint(node.parents):
            useful.add(node)
    _run(root, seed, retain_graph, create_graph, wanted, useful)
    grads = tuple(wanted[node] for node in nodes)
    if materialize_grads:
        pairs = zip(chosen, grads, strict=True)
        return tuple(x.new_zeros(x.shape) if g is None else g for x, g in pairs)
    if not allow_unused and any(gradient is None for gradient in grads):
        raise RuntimeError(
            "One of the differentiated Tensors appears to not have been used in the graph. "
            "Set allow_unused=True if this is the desired behavior."
        )
    return grads


def _run(
    root: Node,
    seed: Tensor,
    retain_graph: bool | None,
    create_graph: bool,
    wanted: dict[Node, Tensor | None] | None = None,
    useful: set[Node] | None = None,
) -> None:
    before = current.request, mode.recording
    current.request = Request(
        create_graph if retain_graph is None else retain_graph, wanted, useful
    )
    mode.recording = bool(create_graph)
    try:
        start: Any = anomaly.Watched(root) if anomaly.enabled else root
        backward_pass(start, seed)
    finally:
        current.request, mode.recording = before


class GraphRoot(Node):
    """Joins several outputs into one graph, and hands each of them its seed."""

    def __init__(self, nodes: list[Node], seeds: list[Tensor]) -> None:
        self._edges, self._seeds = nodes, seeds

    def _run_backward(self, grad: Tensor) -> list[Tensor]:
        return self._seeds


def _start(tensors: Tensors, given: Seeds) -> tuple[Node, Tensor]:
    outputs = _listed(tensors)
    seeds = [None] * len(outputs) if given is None else _listed(given)
    if len(seeds) != len(outputs):
        raise RuntimeError(f"got {len(outputs)} tensors but {len(seeds)} gradients")
    if len(outputs) == 1:
        return _tracked_node(outputs[0], "output"), _seed(outputs[0], seeds[0])
    nodes = [_tracked_node(output, "output") for output in outputs]
    checked = [_seed(output, seed) for output, seed in zip(outputs, seeds, strict=True)]
    return GraphRoot(nodes, checked), checked[0]


def _listed(tensors: Any) -> list[Any]:
    listed = [tensors] if isinstance(tensors, Tensor) else list(tensors)
    if not listed:
        raise RuntimeError("expected at least one tensor")
    return listed


def _tracked_node(x: Tensor, role: str) -> Node:
    if not isinstance(x, Tensor):
        raise TypeError(f"an {role} must be a Tensor, not {type(x).__name__}")
    node = node_of(x)
    if node is None:
        raise RuntimeError(f"an {role} tensor does not require grad and does not have a grad_fn")
    return node


def _seed(output: Tensor, seed: Tensor | None) -> Tensor:
    array = output.array
    if seed is None:
        if array.size != 1:
            raise RuntimeError("grad can be implicitly created only for scalar outputs")
        ones = output.xp.empty_like(array)
        ones.fill(1)
        return wrap(ones)
    if not isinstance(seed, Tensor):
        raise TypeError(f"a gradient must be a Tensor or None, not {type(seed).__name__}")
    if seed.shape != output.shape:
        raise RuntimeError(f"Mismatch in shape: the seed has {seed.shape}, not {output.shape}")
    if seed.xp is not output.xp and seed.ndim:
        raise RuntimeError(f"the seed is on {seed.device}, but the output is on {output.device}")
    return seed.to(output)

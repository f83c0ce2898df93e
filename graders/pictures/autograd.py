"""The figures of the lesson on autograd, and the small helpers that its cells share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

import autograd_lib as torch
from autograd_lib import Tensor
from graders.datasets import digits


class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return x * x

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad * (2 * x)


def _values(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()


def _grid(axes: Axes, title: str, numbers: np.ndarray, groups: np.ndarray) -> None:
    """Draw a matrix as boxes, with one colour for each group. Group -1 is white."""
    colors = plt.get_cmap("Pastel1")
    for (row, column), number in np.ndenumerate(numbers):
        group = int(groups[row, column])
        color = colors(group) if group >= 0 else "white"
        box = {"boxstyle": "square,pad=0.7", "facecolor": color, "edgecolor": "0.3"}
        axes.text(
            column, -row, f"{number:^3g}", ha="center", va="center", family="monospace", bbox=box
        )
    rows, columns = numbers.shape
    axes.set(xlim=(columns / 2 - 2.9, columns / 2 + 1.9), ylim=(0.4 - rows, 0.6))
    axes.set_title(title, fontsize=10)
    axes.axis("off")


def _graph(
    axes: Axes, nodes: Mapping[str, tuple[float, float, str, int]], edges: Sequence[str]
) -> None:
    """Each node has its place, its text and its gradient. An edge is two names: from, and to."""
    for name, (x, y, text, grad) in nodes.items():
        color = "#cfe2f7" if any(edge[1] == name for edge in edges) else "#d5efd0"
        box = {"boxstyle": "round,pad=0.4", "facecolor": color, "edgecolor": "0.3"}
        axes.text(x, y, text, ha="center", va="center", bbox=box)
        axes.text(x, y - 0.33, f"gradient {grad}", ha="center", va="top", color="tab:red", size=9)
    for edge in edges:
        start, end = (np.array(nodes[name][:2]) for name in edge)
        room = 0.3 * (end - start) / abs(end - start)[0]
        axes.annotate("", end - room, start + room * 0.8, arrowprops={"arrowstyle": "->"})
    places = np.array([node[:2] for node in nodes.values()])
    low, high = places.min(0), places.max(0)
    axes.set(xlim=(low[0] - 0.3, high[0] + 0.3), ylim=(low[1] - 0.6, high[1] + 0.4))
    axes.axis("off")


def opening() -> None:
    """Draw the graph of (x + y) * z with its gradients, and some of the milestone's digits."""
    figure = plt.figure(figsize=(10, 3), layout="constrained")
    halves = figure.add_gridspec(1, 2, width_ratios=(3, 2))
    left, right = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
    nodes = {
        "x": (0, 2, "x = 1", -3),
        "y": (0, 1, "y = 3", -3),
        "z": (1, 0.3, "z = -3", 4),
        "q": (1, 1.5, "q = x + y = 4", -3),
        "f": (2, 0.9, "f = q * z = -12", 1),
    }
    _graph(left.subplots(), nodes, ["xq", "yq", "qf", "zf"])
    left.suptitle("You build an engine that finds every gradient")
    images, labels = digits()
    for digit, axes in enumerate(right.subplots(2, 5).flat):
        axes.imshow(images[labels == digit][0], cmap="gray_r")
        axes.set(title=str(digit), xticks=[], yticks=[])
    right.suptitle("and train a network to read digits with it")
    plt.show()


def fork() -> None:
    """Draw a graph in which one result is used twice."""
    _, axes = plt.subplots(figsize=(7.5, 2.3), layout="constrained")
    nodes = {
        "a": (0, 0, "a = 1", 10),
        "b": (1, 0, "b = 2a = 2", 5),
        "c": (2, 1, "c = b² = 4", 1),
        "d": (3, 0, "d = b + c = 6", 1),
    }
    _graph(axes, nodes, ["ab", "bc", "cd", "bd"])
    plt.show()


def two_clouds() -> list[tuple[list[float], float]]:
    """Forty points in the plane. Those of one cloud have the target 1, and the others -1."""
    rng = np.random.default_rng(0)
    return [
        (rng.normal((1 + target, 0.5 - 0.7 * target), 0.5).tolist(), target)
        for target in (1.0, -1.0) * 20
    ]


def neuron(
    examples: Sequence[tuple[Sequence[float], float]],
    weights: Sequence[float],
    bias: float,
    losses: Sequence[float],
) -> None:
    """Draw the losses of training, and the neuron's output all over the plane."""
    points, targets = (np.array(column) for column in zip(*examples, strict=True))
    figure, (curve, plane) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    curve.plot(losses)
    curve.set(title="The loss", xlabel="step", ylim=(0, None))
    x, y = np.meshgrid(*np.linspace(points.min(0) - 0.3, points.max(0) + 0.3, 60).T)
    output = np.tanh(weights[0] * x + weights[1] * y + bias)
    shades = plane.contourf(x, y, output, np.linspace(-1, 1, 11), cmap="coolwarm", alpha=0.5)
    for target, marker, color in ((1, "o", "tab:red"), (-1, "s", "tab:blue")):
        chosen = points[targets == target].T
        plane.scatter(*chosen, marker=marker, color=color, s=18, label=f"target {target}")
    plane.set(title="The neuron's output", xlabel="$x_1$", ylabel="$x_2$")
    plane.legend()
    figure.colorbar(shades, ticks=[-1, 0, 1])
    plt.show()


def both_gradients(loss: Callable[..., Tensor], device: torch.device, penalty: float) -> None:
    """Print the gradient of `penalized_loss` on a tiny batch: measured, and then by autograd."""

    def tensor(values: Any) -> Tensor:
        return torch.tensor(values, dtype=torch.float64, device=device)

    weights, batch = tensor([0.5, -1.0]), (tensor([[1, 2], [-1, 0.5]]), tensor([1, 0]))
    measured = torch.numerical_gradient(lambda at: loss(at, *batch, penalty), weights)
    print("finite differences:", _values(measured).round(4))
    try:
        loss(weights.requires_grad_(), *batch, penalty).backward()
    except RuntimeError as error:
        print("backward:           RuntimeError:", error)
    else:
        print("backward:          ", _values(weights.grad).round(4))


def copies(operand: Tensor, grad: Tensor) -> None:
    """Draw a matrix, its broadcast copies, and the gradient that arrives for each copy."""
    small, large = _values(operand), _values(grad)
    owners = np.arange(small.size).reshape(small.shape)
    spread = np.broadcast_to(owners, large.shape)
    totals = np.bincount(spread.ravel(), large.ravel()).reshape(small.shape)
    figure, panels = plt.subplots(1, 4, figsize=(10, 1.9), layout="constrained")
    _grid(panels[0], f"1. the operand {small.shape}", small, owners)
    _grid(panels[1], f"2. its copies {large.shape}", small.ravel()[spread], spread)
    _grid(panels[2], f"3. upstream gradient {large.shape}", large, spread)
    _grid(panels[3], f"4. the operand's gradient {small.shape}", totals, owners)
    figure.suptitle("Forward copies each entry. Backward adds up the boxes of one colour.")
    plt.show()


def picks(source: Tensor, index: Sequence[int], grad: Tensor) -> None:
    """Draw the entries that an index reads from a vector, and where their gradients go."""
    values, upstream = _values(source)[None], _values(grad)[None]
    chosen = np.array([index])
    places = np.arange(values.size)[None]
    owners = np.where(np.isin(places, index), places, -1)
    totals = np.bincount(index, upstream[0], values.size)[None]
    figure, panels = plt.subplots(1, 4, figsize=(10, 1.4), layout="constrained")
    _grid(panels[0], "1. x", values, owners)
    _grid(panels[1], f"2. x[{list(index)}]", values[:, index], chosen)
    _grid(panels[2], "3. upstream gradient", upstream, chosen)
    _grid(panels[3], "4. the gradient of x", totals, owners)
    figure.suptitle("Each gradient goes back to the place that its value came from")
    plt.show()


def curves(x: Tensor, functions: Mapping[str, Sequence[Tensor]]) -> None:
    """Draw one panel a function: its values, then as many derivatives as are given."""
    styles = {"value": "-", "first derivative": "--", "second derivative": ":"}
    size = (max(5.5, 3.3 * len(functions)), 3.2)
    figure, panels = plt.subplots(
        1, len(functions), figsize=size, squeeze=False, layout="constrained"
    )
    for axes, (name, lines) in zip(panels[0], functions.items(), strict=True):
        for (label, style), line in zip(styles.items(), lines, strict=False):
            axes.plot(_values(x), _values(line), style, label=label, linewidth=2)
        axes.set(title=name, xlabel="x", ylabel="y")
        axes.grid(alpha=0.3)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    plt.show()


def outputs(target: Tensor, before: Tensor, after: Tensor) -> None:
    """Draw a network's outputs against their targets, before and after training."""
    _, axes = plt.subplots(figsize=(5.5, 3.4), layout="constrained")
    for label, values, color in (("before", before, "0.7"), ("after", after, "tab:orange")):
        axes.scatter(_values(target), _values(values), s=6, color=color, label=label)
    axes.set(title="Outputs before and after training", xlabel="target", ylabel="output")
    axes.legend()
    plt.show()

"""The figures of the lesson on autograd."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from autograd_lib import Tensor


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

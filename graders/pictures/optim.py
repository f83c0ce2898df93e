"""Pictures for the lesson on optimizers: paths on a contour plot, and curves over time."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

Surface = Callable[[np.ndarray, np.ndarray], np.ndarray]
Path = Sequence[Sequence[float]]


def paths(loss: Surface, walks: Mapping[str, Path]) -> None:
    """Draw each named path of (x, y) points on a contour plot of `loss`, one panel for each."""
    columns = min(len(walks), 2)
    rows = -(-len(walks) // columns)
    _, grid = plt.subplots(
        rows, columns, figsize=(4.6 * columns, 2.9 * rows), squeeze=False, layout="constrained"
    )
    for index, (axes, (name, walk)) in enumerate(zip(grid.flat, walks.items(), strict=False)):
        _path(axes, loss, name, np.array(walk), f"C{index}")
    for axes in grid.flat[len(walks) :]:
        axes.remove()
    grid[0, 0].legend(loc="upper right", fontsize="small")
    plt.show()


def _path(axes: Axes, loss: Surface, name: str, points: np.ndarray, color: str) -> None:
    x, y = np.meshgrid(np.linspace(-5, 2, 141), np.linspace(-2, 2, 121))
    axes.contour(x, y, loss(x, y), levels=np.geomspace(0.1, 50, 9), colors="0.75", linewidths=0.8)
    axes.plot(*points.T, ".-", color=color, linewidth=1, markersize=4)
    axes.plot(*points[0], "ks", markersize=5, label="start")
    axes.plot(0, 0, "k*", markersize=10, label="minimum")
    title = f"{name}\nloss after {len(points) - 1} steps: {loss(*points[-1]):.3g}"
    axes.set_title(title, fontsize="medium")
    axes.set(xlim=(-5, 2), ylim=(-2, 2), xlabel="weight x", ylabel="weight y")


def curves(
    series: Mapping[str, Sequence[float]],
    title: str,
    ylabel: str = "loss",
    xlabel: str = "step",
    log: bool = True,
    every: int = 1,
) -> None:
    """Draw each named list of numbers as a line; its values are `every` steps apart."""
    _, axes = plt.subplots(figsize=(7.5, 3.4), layout="constrained")
    for name, values in series.items():
        axes.plot(every * np.arange(len(values)), values, label=name, linewidth=1.4)
    axes.set(title=title, xlabel=xlabel, ylabel=ylabel, yscale="log" if log else "linear")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    plt.show()

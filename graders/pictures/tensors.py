"""Pictures for the lesson on tensors: broadcasting, strides, digits and finite differences."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

_BLUE, _ORANGE, _GREEN = "#a6cee3", "#fdbf6f", "#b2df8a"


def _cell(axes: Axes, row: int, column: int, text: str, color: str, copy: bool = False) -> None:
    axes.add_patch(
        Rectangle(
            (column - 0.5, row - 0.5),
            1,
            1,
            facecolor="white" if copy else color,
            edgecolor="0.6" if copy else "0.15",
            linestyle=":" if copy else "-",
            zorder=1 if copy else 2,
            clip_on=False,
        )
    )
    axes.text(column, row, text, ha="center", va="center", color="0.45" if copy else "black")


def _frame(axes: Axes, rows: int, columns: int, title: str) -> None:
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), aspect="equal")
    axes.set(xticks=range(columns), yticks=range(rows), xlabel="dim 1", ylabel="dim 0")
    axes.set_title(title, fontsize="medium")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def broadcasting(a: ArrayLike, b: ArrayLike) -> None:
    """Draw `a + b` for operands of at most two dimensions, with the repeated entries faded."""
    a, b = np.asarray(a), np.asarray(b)
    rows, columns = np.atleast_2d(a + b).shape
    figure, panels = plt.subplots(1, 3, figsize=(8.4, 2.9), layout="constrained")
    figure.suptitle("Broadcasting: the faded entries are repeats, and are never stored")
    operands = zip(
        panels, ("a", "b", "a + b"), (a, b, a + b), (_BLUE, _ORANGE, _GREEN), strict=True
    )
    for axes, name, operand, color in operands:
        own_rows, own_columns = np.atleast_2d(operand).shape
        for (row, column), value in np.ndenumerate(np.broadcast_to(operand, (rows, columns))):
            _cell(axes, row, column, f"{value:g}", color, row >= own_rows or column >= own_columns)
        _frame(axes, rows, columns, f"{name}, shape {operand.shape}")
    plt.show()


def strides(
    storage: Sequence[str], layouts: Mapping[str, tuple[Sequence[int], Sequence[int]]]
) -> None:
    """Draw one storage, and the matrix that each named (shape, strides) pair reads from it."""
    mosaic: Any = [["storage"] * len(layouts), list(layouts)]
    figure, panels = plt.subplot_mosaic(
        mosaic,
        figsize=(8.4, 4.4),
        height_ratios=(1, 3.4),
        layout="constrained",
    )
    figure.suptitle("One storage, read with different strides")
    colors = plt.get_cmap("YlGnBu")(np.linspace(0.05, 0.55, len(storage)))
    for position, item in enumerate(storage):
        _cell(panels["storage"], 0, position, item, colors[position])
    _frame(panels["storage"], 1, len(storage), "")
    panels["storage"].set(yticks=[], xlabel="position in the storage", ylabel="")
    for name, ((rows, columns), (down, across)) in layouts.items():
        for row, column in np.ndindex(rows, columns):
            position = row * down + column * across
            _cell(panels[name], row, column, storage[position], colors[position])
        _frame(
            panels[name], rows, columns, f"{name}\nshape {rows, columns}, strides {down, across}"
        )
        panels[name].set(xlabel=f"dim 1: jump {across}", ylabel=f"dim 0: jump {down}")
    plt.show()


def digits(images: ArrayLike, captions: Sequence[object], title: str) -> None:
    """Draw a row of 8 by 8 images, each under its caption."""
    figure, panels = plt.subplots(
        1, len(captions), figsize=(8.4, 1.55), squeeze=False, layout="constrained"
    )
    figure.suptitle(title)
    for axes, image, caption in zip(panels.flat, np.asarray(images), captions, strict=True):
        axes.imshow(image, cmap="gray_r", vmin=0, vmax=16)
        axes.set_title(str(caption), fontsize="medium")
        axes.set(xticks=[], yticks=[])
    plt.show()


def central_difference(function: Callable[[np.ndarray], np.ndarray], x: float, h: float) -> None:
    """Draw a curve, its tangent at `x`, and the line through its points at `x - h` and `x + h`."""
    _, axes = plt.subplots(figsize=(6.4, 3.2), layout="constrained")
    span = np.linspace(x - 1.6 * h, x + 1.6 * h, 100)
    ends = np.array([x - h, x + h])
    below, middle, above = function(np.array([x - 1e-6, x, x + 1e-6]))
    axes.plot(span, function(span), color="0.2", label="f")
    axes.plot(span, middle + (above - below) / 2e-6 * (span - x), "--", label="the true slope at x")
    axes.plot(ends, function(ends), "o-", label="the central difference")
    axes.plot(x, middle, "o", color="C0")
    axes.set_xticks([x - h, x, x + h], ["x - h", "x", "x + h"])
    axes.set(title="Two nearby points give almost the true slope", xlabel="input", ylabel="output")
    axes.legend(fontsize="small")
    plt.show()


def step_errors(steps: Sequence[float], errors: Mapping[str, Sequence[float]]) -> None:
    """Draw each named list of errors against the step size, on logarithmic axes."""
    _, axes = plt.subplots(figsize=(7, 3.8), layout="constrained")
    for name, values in errors.items():
        axes.loglog(steps, values, ".-", label=name)
    axes.set(title="Error of the numerical gradient", xlabel="step size h", ylabel="largest error")
    axes.grid(alpha=0.3)
    axes.legend()
    plt.show()

"""Pictures for the lesson on tensors: digits, broadcasting, strides, distances and slopes."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from graders import datasets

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
    """Draw a row of 8 by 8 images, each under its caption. An image may be a row of 64."""
    _digit_row(plt.figure(figsize=(8.4, 1.55), layout="constrained"), images, captions, title)
    plt.show()


def _digit_row(
    figure: FigureBase, images: ArrayLike, captions: Sequence[object], title: str
) -> None:
    figure.suptitle(title)
    panels = figure.subplots(1, len(captions), squeeze=False)
    for axes, image, caption in zip(panels.flat, np.asarray(images), captions, strict=True):
        axes.imshow(image.reshape(8, 8), cmap="gray_r", vmin=0, vmax=16)
        axes.set_title(str(caption), fontsize="medium")
        axes.set(xticks=[], yticks=[])


def _two_rows(height: float) -> np.ndarray:
    return plt.figure(figsize=(8.4, height), layout="constrained").subfigures(2, squeeze=False)[
        :, 0
    ]


def preview(train_count: int) -> None:
    """Draw what the lesson's classifier learns from the first digits, and how it reads others."""
    images, labels = datasets.digits()
    known = images[:train_count]
    means = [known[labels[:train_count] == digit].mean(0) for digit in range(10)]
    unseen = images[train_count:][:10]
    guesses = [np.argmin([np.linalg.norm(image - mean) for mean in means]) for image in unseen]
    top, bottom = _two_rows(3)
    _digit_row(top, means, range(10), "What your program will learn: the average of each digit")
    _digit_row(bottom, unseen, guesses, "What it will say about images that it has never seen")
    plt.show()


def neighbours(images: ArrayLike, nearest: ArrayLike) -> None:
    """Draw each image above the training image that is nearest to it."""
    blank = [""] * len(np.asarray(images))
    top, bottom = _two_rows(2.4)
    _digit_row(top, images, blank, "Test images")
    _digit_row(bottom, nearest, blank, "The nearest training image to each")
    plt.show()


def pairs(a: ArrayLike, b: ArrayLike) -> None:
    """Draw two sets of points in the plane, and the distance across each pair."""
    _, axes = plt.subplots(figsize=(4.6, 3.6), layout="constrained")
    for start, end in product(np.asarray(a), np.asarray(b)):
        axes.plot(*np.transpose([start, end]), color="0.7", zorder=1)
        label = f"{np.linalg.norm(end - start):g}"
        box = {"facecolor": "white", "edgecolor": "none"}
        axes.annotate(label, start + 0.35 * (end - start), ha="center", va="center", bbox=box)
    for name, points, color in (("a", a, _BLUE), ("b", b, _ORANGE)):
        for row, point in enumerate(np.asarray(points)):
            axes.scatter(point[0], point[1], s=800, color=color, zorder=2)
            axes.annotate(f"{name}[{row}]", point, ha="center", va="center")
    axes.margins(0.15)
    axes.locator_params(integer=True)
    axes.set(title="The distance of each pair", xlabel="feature 0", ylabel="feature 1")
    axes.set_aspect("equal")
    plt.show()


def confusion(counts: ArrayLike) -> None:
    """Draw a confusion matrix, with the mistakes in orange."""
    counts = np.asarray(counts)
    _, axes = plt.subplots(figsize=(4.8, 4.4), layout="constrained")
    for (row, column), count in np.ndenumerate(counts):
        color = _GREEN if row == column else _ORANGE
        _cell(axes, row, column, str(count or ""), color, copy=not count)
    _frame(axes, len(counts), len(counts), "How often each digit is read as each other")
    axes.set(xlabel="predicted digit", ylabel="true digit")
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

"""The figures of the project on convolution."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from autograd_lib import Tensor

_CELL_COLORS = ("#9ecae9", "#ffc685", "#a9dba0")


def _draw(axes: Axes, values: np.ndarray, limit: float | None = None) -> None:
    """Red is above 0 and blue is below, so white always means 0."""
    limit = limit or float(np.abs(values).max()) or 1
    axes.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit)
    axes.set(xticks=[], yticks=[])


def grids(tables: Mapping[str, Tensor], numbers: bool = True) -> None:
    """Draw matrices side by side, each with its own scale of colours."""
    size = min(9.5, 3 * len(tables)), 2.9
    _, panels = plt.subplots(1, len(tables), figsize=size, layout="constrained", squeeze=False)
    for axes, (title, table) in zip(panels[0], tables.items(), strict=True):
        values = np.array(table.tolist())
        _draw(axes, values, 1.7 * np.abs(values).max() if numbers else None)
        axes.set_title(title)
        for (row, column), value in np.ndenumerate(values) if numbers else ():
            axes.text(column, row, f"{round(value, 2) + 0:g}", ha="center", va="center", fontsize=9)
    plt.show()


def stops_on_a_line(size: int, settings: Mapping[str, tuple[int, int]]) -> None:
    """Draw each stop of a window of three cells, for settings given as (stride, dilation)."""
    _, panels = plt.subplots(1, len(settings), figsize=(10, 2.9), layout="constrained")
    for axes, (title, (stride, dilation)) in zip(panels, settings.items(), strict=True):
        starts = [at for at in range(0, size, stride) if at + 2 * dilation < size]
        for stop, start in enumerate(starts):
            for pixel in range(size):
                axes.add_patch(Rectangle((pixel - 0.5, stop - 0.4), 1, 0.8, fc="white", ec="0.6"))
            for cell, color in enumerate(_CELL_COLORS):
                pixel = start + cell * dilation
                axes.add_patch(Rectangle((pixel - 0.5, stop - 0.4), 1, 0.8, fc=color, ec="0.3"))
                axes.text(pixel, stop, str(cell), ha="center", va="center")
        axes.set(title=title, xlabel="pixel", xlim=(-0.6, size - 0.4), ylim=(size - 2.5, -0.5))
        axes.set_xticks(range(size))
        axes.set_yticks(range(len(starts)), [f"stop {stop}" for stop in range(len(starts))])
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
    plt.show()


def filters_and_maps(before: Tensor, after: Tensor, images: Tensor, maps: Tensor) -> None:
    """Draw a first layer's filters before and after training, and their maps of each image."""
    inputs, outputs = np.array(images.tolist()), np.array(maps.tolist())
    rows, columns = len(inputs) + 2, len(after) + 1
    figure, panels = plt.subplots(rows, columns, figsize=(9.5, 9.5 * rows / columns))
    figure.subplots_adjust(0, 0, 1, 1, wspace=0.1, hspace=0.1)
    for row, name, weight in zip(panels[:2], ("before", "after"), (before, after), strict=True):
        row[0].axis("off")
        row[0].text(0.5, 0.5, name, ha="center", va="center")
        for axes, values in zip(row[1:], np.array(weight.tolist()), strict=True):
            _draw(axes, values[0])
    for row, image, channels in zip(panels[2:], inputs, outputs, strict=True):
        row[0].imshow(image[0], cmap="gray_r")
        row[0].set(xticks=[], yticks=[])
        for axes, values in zip(row[1:], channels, strict=True):
            _draw(axes, values)
    plt.show()

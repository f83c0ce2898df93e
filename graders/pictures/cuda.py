"""The figures of the project on CUDA kernels."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from autograd_lib import Tensor

_BUSY, _IDLE, _DATA = "#cfe5f7", "#eeeeee", "#ffe2b8"


def _box(axes: Axes, x: float, y: float, text: object, color: str) -> None:
    axes.add_patch(Rectangle((x - 0.5, y - 0.25), 1, 0.5, facecolor=color, edgecolor="0.4"))
    axes.text(x, y, str(text), ha="center", va="center")


def _show(axes: Axes, left: float) -> None:
    axes.autoscale_view()
    axes.set_xlim(left=left)
    axes.set_axis_off()
    plt.show()


def grid(n: int, blocks: int, threads: int) -> None:
    """Draw the threads of a launch above the `n` elements that they work on."""
    _, axes = plt.subplots(figsize=(8, 1.9), layout="constrained")
    for block in range(blocks):
        left = block * (threads + 0.4)
        axes.text(left + (threads - 1) / 2, 1.4, f"blockIdx.x = {block}", ha="center")
        for thread in range(threads):
            i, x = block * threads + thread, left + thread
            _box(axes, x, 1, thread, _BUSY if i < n else _IDLE)
            if i < n:
                axes.annotate("", (x, 0.25), (x, 0.75), arrowprops={"arrowstyle": "->"})
                _box(axes, x, 0, f"x[{i}]", _DATA)
            else:
                axes.text(x, 0.5, "spare", ha="center", va="center", color="0.4")
    for y, label in enumerate(["element", "threadIdx.x"]):
        axes.text(-0.7, y, label, ha="right", va="center")
    _show(axes, -2.4)


def rounds(numbers: Sequence[int]) -> None:
    """Draw how a block adds up its numbers, halving their count in each round."""
    _, axes = plt.subplots(figsize=(7.5, 3.2), layout="constrained")
    row, y = list(numbers), 0
    while row:
        axes.text(-0.7, y, f"round {-y}" if y else "loaded", ha="right", va="center")
        for x, number in enumerate(row):
            _box(axes, x, y, number, _BUSY if y else _DATA)
        gap = len(row) // 2
        for x in range(2 * gap):
            axes.annotate("", (x % gap, y - 0.75), (x, y - 0.25), arrowprops={"arrowstyle": "->"})
        row, y = [row[x] + row[x + gap] for x in range(gap)], y - 1
    _show(axes, -1.8)


def timings(sizes: Sequence[int], seconds: Mapping[str, Sequence[float]]) -> None:
    """Draw the measured time of one operation against its size, for each named device."""
    _, axes = plt.subplots(figsize=(6.5, 3.2), layout="constrained")
    for name, times in seconds.items():
        axes.loglog(sizes, times, "o-", label=name)
    axes.set(xlabel="elements", ylabel="seconds", title="Measured on this computer")
    axes.grid(alpha=0.3)
    axes.legend()
    plt.show()


def curves(x: Tensor, lines: Mapping[str, Tensor]) -> None:
    """Draw each named tensor against `x`."""
    _, axes = plt.subplots(figsize=(6.5, 2.9), layout="constrained")
    for name, y in lines.items():
        axes.plot(x.tolist(), y.tolist(), label=name)
    axes.set_xlabel("x")
    axes.grid(alpha=0.3)
    axes.legend()
    plt.show()

"""The figures of the project on recurrent networks. They take lists."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

_COLORS = ("#cfe5f7", "#ffe2b8", "#d5eccb", "#f3d3e6")
_FORWARD, _BACKWARD = "0.3", "#c2410c"


def _box(axes: Axes, x: float, y: float, text: str, color: str) -> None:
    style = {"boxstyle": "square,pad=0.45", "facecolor": color, "edgecolor": "0.4"}
    axes.text(x, y, text, ha="center", va="center", bbox=style, fontsize=12)


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float], color: str) -> None:
    style = {"arrowstyle": "->", "color": color, "shrinkA": 20, "shrinkB": 20}
    axes.annotate("", end, start, arrowprops=style)


def unrolled(steps: int) -> None:
    """Draw a plain RNN's graph, with the gradients that flow back along it."""
    _, axes = plt.subplots(figsize=(8, 2.9), layout="constrained")
    _box(axes, 0, 1, "$h_0$", _COLORS[0])
    for t in range(1, steps + 1):
        _box(axes, t, 0, f"$u_{t}$", _COLORS[1])
        _box(axes, t, 1, f"$h_{t}$", _COLORS[0])
        _box(axes, t, 2, "loss", "#eeeeee")
        axes.text(t - 0.5, 1.14, "$W$", ha="center")
        axes.text(t + 0.08, 1.5, f"$g_{t}$", color=_BACKWARD, va="center")
        _arrow(axes, (t - 1, 1.07), (t, 1.07), _FORWARD)
        _arrow(axes, (t, 0.93), (t - 1, 0.93), _BACKWARD)
        for low in (0, 1):
            _arrow(axes, (t - 0.04, low), (t - 0.04, low + 1), _FORWARD)
            _arrow(axes, (t + 0.04, low + 1), (t + 0.04, low), _BACKWARD)
    axes.text(-0.2, 2.05, "values", color=_FORWARD)
    axes.text(-0.2, 1.8, "gradients", color=_BACKWARD)
    axes.set(xlim=(-0.3, steps + 0.3), ylim=(-0.3, 2.3))
    axes.set_axis_off()
    plt.show()


def states(title: str, rows: Sequence[Sequence[float]]) -> None:
    """Draw a line for each unit of a state, from a row for each time step."""
    _, axes = plt.subplots(figsize=(7, 2.6), layout="constrained")
    axes.plot(range(1, len(rows) + 1), rows, ".-")
    axes.set(title=title, xlabel="time step", ylabel="value of a unit")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    plt.show()


def gradients(curves: Mapping[str, Sequence[float]]) -> None:
    """Draw the size of the gradient against the number of steps that it has gone back."""
    _, axes = plt.subplots(figsize=(7.5, 3.4), layout="constrained")
    for name, sizes in curves.items():
        axes.semilogy(sizes, label=name)
    axes.set(title="How far back does the gradient reach?", xlabel="steps before the output")
    axes.set_ylabel("size, relative to the last step")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    plt.show()


def packing(lengths: Sequence[int]) -> None:
    """Draw a padded batch, and beside it the order in which its entries are packed."""
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 2.7), layout="constrained")
    order = sorted(range(len(lengths)), key=lambda column: -lengths[column])
    for t in range(max(lengths)):
        for column, length in enumerate(lengths):
            name, color = f"{'abcd'[column]}{t}", _COLORS[column]
            if t < length:
                _box(left, column, t, name, color)
                _box(right, order.index(column), t, name, color)
            else:
                left.text(column, t, "padding", ha="center", va="center", color="0.5")
        size = sum(length > t for length in lengths)
        left.text(-0.7, t, f"step {t}", ha="right", va="center")
        right.text(len(lengths) - 0.4, t, f"batch size {size}", va="center")
    left.set(title=f"padded, with lengths {list(lengths)}", xlim=(-1.5, len(lengths) + 0.2))
    right.set(title=f"packed, with order {order}", xlim=(-0.5, len(lengths) + 1.2))
    for axes in (left, right):
        axes.set_ylim(max(lengths) - 0.5, -0.5)
        axes.set_axis_off()
    plt.show()


def listening(chances: Sequence[Sequence[float]], speaker: int) -> None:
    """Draw each speaker's probability after each frame. `speaker` is the true label."""
    _, axes = plt.subplots(figsize=(7, 2.8), layout="constrained")
    lines = axes.plot(range(1, len(chances) + 1), chances, color="0.7")
    lines[speaker].set(color="C0", marker="o", zorder=3, label=f"speaker {speaker + 1} (true)")
    lines[speaker - 1].set_label("the others")
    axes.set(title="What the model believes as it listens", xlabel="frames heard")
    axes.set(ylabel="probability", ylim=(-0.05, 1.05))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="center right")
    plt.show()

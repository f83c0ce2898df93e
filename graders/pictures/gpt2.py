"""The figures of the project on GPT-2."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Rectangle

from autograd_lib import Tensor

_PALE_BLUE, _PALE_ORANGE = "#c6dbef", "#fdd0a2"


def block() -> None:
    """Draw the straight road of `x` through a block, and the two steps that add to it."""
    _, axes = plt.subplots(figsize=(9, 2.2), layout="constrained")
    arrow = {"arrowstyle": "->", "color": "0.25", "shrinkA": 0, "shrinkB": 9}
    axes.annotate("", (12.2, 0), (-0.3, 0), arrowprops=arrow | {"linewidth": 2})
    steps = {
        0: ("norm1", "qkv", "attention\nin heads", "mix"),
        6: ("norm2", "widen", "GELU", "narrow"),
    }
    for (left, names), colour in zip(steps.items(), (_PALE_BLUE, _PALE_ORANGE), strict=True):
        axes.plot([left, left, left + 5.4], [0, 1, 1], color="0.25", linewidth=1)
        axes.annotate("", (left + 5.4, 0), (left + 5.4, 1), arrowprops=arrow)
        box = {"boxstyle": "round,pad=0.4", "facecolor": colour, "edgecolor": "0.25"}
        for at, name in enumerate(names):
            axes.text(left + 0.8 + 1.25 * at, 1, name, ha="center", va="center", bbox=box)
        circle = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": "0.25"}
        axes.text(left + 5.4, 0, "+", ha="center", va="center", bbox=circle)
    axes.text(-0.4, 0, "x", ha="right", va="center")
    axes.text(12.1, 0, "result", va="center")
    axes.set(xlim=(-0.8, 13), ylim=(-0.3, 1.4), title="One block")
    axes.set_axis_off()
    plt.show()


def next_tokens(choices: Mapping[str, Tensor], decode: Callable[[list[int]], str]) -> None:
    """Draw the chances of the ten likeliest tokens, and of all others together, for each choice."""
    best = next(iter(choices.values())).topk(10).indices.tolist()
    labels = [*(repr(decode([each])).replace("$", r"\$") for each in best), "all others"]
    size = (2.3 * len(choices) + 0.8, 3.2)
    _, panels = plt.subplots(
        1, len(choices), figsize=size, sharex=True, sharey=True, layout="constrained", squeeze=False
    )
    for axes, (name, probabilities) in zip(panels.flat, choices.items(), strict=True):
        shown = probabilities[best].tolist()
        axes.barh(labels, [*shown, max(0, 1 - sum(shown))], color=["C0"] * len(best) + ["0.6"])
        kept = int((probabilities > 0).sum())
        axes.set(title=f"{name}\n{kept:,} tokens kept", xlabel="probability")
    panels[0, 0].invert_yaxis()
    plt.show()


def cached_mask(past: int, new: int) -> None:
    """Draw which keys the queries of one call may read."""
    _, axes = plt.subplots(figsize=(6, 2.4), layout="constrained")
    for row, column in np.ndindex(new, past + new):
        hidden = column > past + row
        colour = "white" if hidden else _PALE_BLUE if column < past else _PALE_ORANGE
        axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fc=colour, ec="0.4"))
        axes.text(column, row, r"$-\infty$" if hidden else "0", ha="center", va="center")
    keys = [f"{at}\n{'stored' if at < past else 'new'}" for at in range(past + new)]
    axes.set_xticks(range(past + new), keys)
    axes.set_yticks(range(new), [f"row {row}: position {past + row}" for row in range(new)])
    axes.set(xlim=(-0.5, past + new - 0.5), ylim=(new - 0.5, -0.5), xlabel="key", ylabel="query")
    axes.set_title(f"The mask for {new} new positions after {past} stored ones")
    plt.show()


def timings(lengths: Sequence[int], seconds: Mapping[str, Sequence[float]]) -> None:
    """Draw the time for one more token against the length of the text."""
    _, axes = plt.subplots(figsize=(6.5, 3), layout="constrained")
    for name, times in seconds.items():
        axes.plot(lengths, [1000 * each for each in times], marker="o", label=name)
    axes.set(title="What one more token costs", xlabel="tokens so far", ylabel="milliseconds")
    axes.set_ylim(bottom=0)
    axes.legend()
    plt.show()

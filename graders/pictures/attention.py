"""The figures of the project on attention."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from autograd_lib import Tensor


def _letter_table(axes: Axes, table: Tensor, letters: Sequence[str]) -> AxesImage:
    """Shade a square table of numbers from 0 to 1, with a letter for each row and column."""
    labels = [letter.replace(" ", "_") for letter in letters]
    axes.set_xticks(range(len(labels)), labels, family="monospace")
    axes.set_yticks(range(len(labels)), labels, family="monospace")
    axes.tick_params(length=0)
    return axes.imshow(table.tolist(), cmap="Blues", vmin=0, vmax=1)


def bigrams(probabilities: Tensor, alphabet: Sequence[str]) -> None:
    """Draw the probability of each character after each other one."""
    figure, axes = plt.subplots(figsize=(6, 5), layout="constrained")
    figure.colorbar(_letter_table(axes, probabilities, alphabet), label="probability")
    axes.set(title="The bigram model ( _ is a space)", xlabel="next character")
    axes.set_ylabel("this character")
    plt.show()


def attention_maps(maps: Mapping[str, Tensor], text: str) -> None:
    """Draw tables of attention weights over the characters of `text`, two in a row."""
    rows = (len(maps) + 1) // 2
    figure, panels = plt.subplots(rows, 2, figsize=(7.5, 3.4 * rows), layout="constrained")
    for axes, (name, weights) in zip(panels.flat, maps.items(), strict=False):
        image = _letter_table(axes, weights, text)
        axes.set(title=name, xlabel="key: what is looked at", ylabel="query: who looks")
    for unused in panels.flat[len(maps) :]:
        unused.set_axis_off()
    figure.colorbar(image, ax=panels, label="weight", shrink=0.8 / rows)
    plt.show()


def heads(time: int, count: int, width: int) -> None:
    """Draw a numbered (time, count * width) table, and the part that each head gets."""
    numbers = np.arange(time * count * width).reshape(time, -1)
    parts = {f"head {at}": part for at, part in enumerate(np.hsplit(numbers, count))}
    ratios = [count, *[1] * count]
    _, panels = plt.subplots(
        1, 1 + count, figsize=(8, 2), width_ratios=ratios, layout="constrained"
    )
    for axes, (name, part) in zip(panels, {"x": numbers, **parts}.items(), strict=True):
        axes.imshow(part % (count * width) // width, cmap="Pastel1", vmin=0, vmax=8)
        for (row, column), number in np.ndenumerate(part):
            axes.text(column, row, str(number), ha="center", va="center")
        axes.set(title=name, xlabel="features", ylabel="time", xticks=[], yticks=[])
    plt.show()


def losses_by_position(losses: Tensor, bigram: float) -> None:
    """Draw the mean loss at each position of a window, beside the bigram model's."""
    _, axes = plt.subplots(figsize=(6.5, 3), layout="constrained")
    seen = range(1, len(losses) + 1)
    axes.plot(seen, losses.tolist(), marker="o", label="your transformer")
    axes.axhline(bigram, color="0.5", linestyle="--", label="the bigram model")
    axes.set(title="What the context is worth", ylabel="held-out loss")
    axes.set(xlabel="characters that the model can see", xticks=seen[:: len(seen) // 16 or 1])
    axes.legend(loc="center right")
    plt.show()

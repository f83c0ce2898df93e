"""The figures of the project that starts from an empty file. They take NumPy arrays."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np

_BLUE, _ORANGE, _GREEN = "#9ecae9", "#ffc685", "#a9dba0"


def stages() -> None:
    """Draw the file as it grows, with the names that each stage adds."""
    rows = [
        ("autograd", "Tensor, with +  -  *  and backward", _BLUE),
        ("", "exp, log, tanh, relu, divide", _BLUE),
        ("", "matmul, reduce_sum, reshape, index", _BLUE),
        ("networks", "Module, Linear", _ORANGE),
        ("", "cross_entropy", _ORANGE),
        ("training", "Adam", _GREEN),
        ("", "Loader", _GREEN),
        ("", "fit, train_digits", _GREEN),
    ]
    _, axes = plt.subplots(figsize=(6.5, 3.2), layout="constrained")
    for number, (part, names, color) in enumerate(rows, start=1):
        axes.barh(number, 1, height=0.86, color=color)
        axes.text(0.02, number, f"{number}  {names}", va="center", family="monospace")
        axes.text(-0.02, number, part, ha="right", va="center")
    axes.set(title="my_autograd.py", xlim=(-0.2, 1), ylim=(len(rows) + 0.5, 0.5))
    axes.axis("off")
    plt.show()


def diamond() -> None:
    """Draw the graph of `h = a * b; y = h + h * c`, with values and gradients."""
    nodes = {
        "a": ((0, 1.2), "a = 2\ngrad 15", _GREEN),
        "b": ((0, 0.4), "b = 3\ngrad 10", _GREEN),
        "c": ((1, -0.3), "c = 4\ngrad 6", _GREEN),
        "h": ((1, 0.8), "h = a * b = 6\ngrad 1 + 4 = 5", _BLUE),
        "product": ((2, 0), "h * c = 24\ngrad 1", _BLUE),
        "y": ((3, 0.8), "y = 30\ngrad 1", _BLUE),
    }
    edges = [("a", "h"), ("b", "h"), ("h", "y"), ("h", "product"), ("c", "product")]
    _, axes = plt.subplots(figsize=(8, 2.8), layout="constrained")
    boxes = {}
    for name, (at, text, color) in nodes.items():
        frame = {"boxstyle": "round,pad=0.5", "fc": color, "ec": "0.4"}
        boxes[name] = axes.text(*at, text, ha="center", va="center", bbox=frame).get_bbox_patch()
    for start, end in [*edges, ("product", "y")]:
        arrow = {"arrowstyle": "-|>", "color": "0.3", "patchA": boxes[start], "patchB": boxes[end]}
        axes.annotate("", nodes[end][0], nodes[start][0], arrowprops=arrow)
    axes.set(xlim=(-0.3, 3.3), ylim=(-0.6, 1.5))
    axes.axis("off")
    plt.show()


def curves(x: np.ndarray, functions: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """Draw each function beside its slope."""
    _, panels = plt.subplots(1, len(functions), figsize=(9.5, 2.6), layout="constrained")
    for axes, (title, (values, slopes)) in zip(panels, functions.items(), strict=True):
        axes.plot(x, values, label="value")
        axes.plot(x, slopes, "--", label="your gradient")
        axes.set(title=title, xlabel="x")
    panels[0].legend()
    plt.show()


def fitted_line(x: np.ndarray, y: np.ndarray, moments: Mapping[str, np.ndarray]) -> None:
    """Draw noisy points, and a model's outputs at some moments of its training."""
    _, axes = plt.subplots(figsize=(6, 3), layout="constrained")
    axes.plot(x, y, ".", color="0.5")
    for label, outputs in moments.items():
        axes.plot(x, outputs, label=label)
    axes.set(xlabel="x", ylabel="y")
    axes.legend()
    plt.show()


def misread(images: np.ndarray, labels: np.ndarray, guesses: np.ndarray) -> None:
    """Draw up to twelve of the digits that were guessed wrongly."""
    _, panels = plt.subplots(1, 12, figsize=(9.5, 1.4), layout="constrained")
    for axes in panels:
        axes.axis("off")
    for axes, at in zip(panels, np.flatnonzero(guesses != labels), strict=False):
        axes.imshow(images[at].reshape(8, 8), cmap="gray_r")
        axes.set_title(f"is {labels[at]}\nread {guesses[at]}", fontsize=9)
    plt.show()

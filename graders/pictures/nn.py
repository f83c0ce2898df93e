"""The figures of the lesson on layers and losses, and the short runs that they show."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

import autograd_lib as torch
from autograd_lib import Tensor, viz
from autograd_lib.nn import Module
from autograd_lib.nn import functional as F
from graders import datasets

# Images as rows of 64 pixels from 0 to 1, and their labels.
Digits = tuple[Tensor, Tensor]
_HELD_OUT, _BATCH = 450, 64


def _values(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()


def split_digits(device: torch.device) -> tuple[Digits, Digits]:
    """The digits to train on, and those that are held out."""
    pixels, digits = datasets.digits()
    order = np.random.default_rng(0).permutation(len(digits))
    images = torch.from_numpy(pixels[order].reshape(-1, 64) / 16).to(device)
    labels = torch.from_numpy(digits[order]).to(device)
    return (images[_HELD_OUT:], labels[_HELD_OUT:]), (images[:_HELD_OUT], labels[:_HELD_OUT])


def step(model: Module, loss: Tensor, lr: float) -> None:
    """Move every parameter a little way against its gradient."""
    model.zero_grad()
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter.sub_(lr * parameter.grad)


def _epoch(model: Module, digits: Digits, lr: float) -> list[float]:
    """Take one step for each full batch, and return the losses."""
    (images, labels), losses = digits, []
    order = torch.randperm(len(labels), device=labels.device)
    for chosen in order[: len(order) // _BATCH * _BATCH].view(-1, _BATCH):
        loss = F.cross_entropy(model(images[chosen]), labels[chosen])
        step(model, loss, lr)
        losses.append(loss.item())
    return losses


def accuracy(model: Module, digits: Digits) -> float:
    """The fraction that the model reads correctly. It is left in evaluation mode."""
    images, labels = digits
    with torch.no_grad():
        return float((model.eval()(images).argmax(1) == labels).float().mean())


def train_and_draw(model: Module, train: Digits, held_out: Digits, epochs: int, lr: float) -> None:
    """Train a classifier, and draw its accuracy after each epoch."""
    scores: dict[str, list[float]] = {"training images": [], "held-out images": []}
    training = viz.Training(epochs, "epochs")
    for _ in training:
        for loss in _epoch(model.train(), train, lr):
            training.record(loss)
        for history, digits in zip(scores.values(), (train, held_out), strict=True):
            history.append(accuracy(model, digits))
    accuracies(scores)


def examine(reader: Any, train: Digits, held_out: Digits) -> None:
    """Train a new digit reader, and show the three signs of its health."""
    F.cross_entropy(reader(train[0]), train[1]).backward()
    weights = {name: each for name, each in reader.named_parameters() if each.dim() == 2}
    alive = [_values(each.grad).any(1).mean() for each in weights.values()]
    losses = [loss for _ in range(30) for loss in _epoch(reader, train, lr=0.2)]

    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3), width_ratios=(2, 3), layout="constrained")
    bars = left.bar([name.removesuffix(".weight") for name in weights], alive)
    left.bar_label(bars, fmt="{:.0%}")
    left.set(title="Neurons that get a gradient at the start", xlabel="layer", ylim=(0, 1.12))
    left.yaxis.set_major_formatter(PercentFormatter(1))
    right.plot(losses)
    right.axhline(np.log(10), color="0.5", linestyle="--", label="guessing: 2.30")
    right.set(title=f"Loss: {np.mean(losses[-20:]):.2f} at the end", xlabel="step", ylim=(0, 3))
    right.legend()
    plt.show()

    images, labels = held_out
    first, second = _values(reader.predict(images)), _values(reader.predict(images))
    print(f"held-out digits read correctly: {np.mean(first == _values(labels)):.1%}")
    print(f"answers that change when we ask again: {np.sum(first != second)} of {len(first)}")


def network(digits: Digits) -> None:
    """Draw the lesson's goal: a typical 3 on its way through an MLP to its label."""
    images, labels, label = _values(digits[0]), _values(digits[1]), 3
    threes = images[labels == label]
    image = threes[np.square(threes - threes.mean(0)).sum(1).argmin()]
    _, (left, right) = plt.subplots(
        1, 2, figsize=(9, 3.2), width_ratios=(1, 4), layout="constrained"
    )
    left.imshow(image.reshape(8, 8), cmap="gray_r")
    left.set(title="an image", xticks=[], yticks=[])
    drawn = {"64 pixels": 8, "128 neurons": 13, "64 neurons": 8, "10 scores": 10}
    heights = [np.arange(count) - (count - 1) / 2 for count in drawn.values()]
    for column, (name, ys) in enumerate(zip(drawn, heights, strict=True)):
        for y, next_y in product(ys, heights[column + 1] if heights[column + 1 :] else []):
            right.plot([column, column + 1], [y, next_y], color="0.8", linewidth=0.5)
        right.plot(np.full(len(ys), column), ys, "C0o", markersize=9)
        right.text(column, -7.2, name, ha="center")
    right.plot(3, heights[-1][label], "C1o", markersize=11)
    for digit, y in enumerate(heights[-1]):
        right.text(3.1, y, f"{digit}" + ": the largest score" * (digit == label), va="center")
    right.set(xlim=(-0.3, 4), ylim=(6.8, -8.2))
    right.axis("off")
    plt.show()


def module_tree(root: Module) -> None:
    """Draw a module, its children and its parameters, with each parameter's full name."""
    _, axes = plt.subplots(figsize=(8, 2.9), layout="constrained")
    leaves: list[str] = []

    def box(text: str, x: float, depth: int, color: str) -> tuple[float, int]:
        style = {"boxstyle": "round,pad=0.4", "facecolor": color, "edgecolor": "0.4"}
        axes.text(x, -depth, text, ha="center", va="center", bbox=style)
        return x, -depth

    def draw(module: Module, path: str, depth: int) -> tuple[float, int]:
        below = []
        # The public listings are an exercise that comes after this picture.
        for name in (f"{path}.{own}".lstrip(".") for own in module._parameters):
            below.append(box(name, len(leaves), depth + 1, "#ffe2b8"))
            leaves.append(name)
        for name, child in module._modules.items():
            if child is not None:
                below.append(draw(child, f"{path}.{name}".lstrip("."), depth + 1))
        middle = float(np.mean([x for x, _ in below] or [len(leaves)]))
        for x, y in below:
            axes.plot([middle, x], [-depth, y], color="0.6")
        return box(f"{path}: {type(module).__name__}".lstrip(": "), middle, depth, "#cfe5f7")

    draw(root, "", 0)
    axes.set_title("Modules (blue) and their parameters (orange)")
    axes.margins(0.12, 0.15)
    axes.axis("off")
    plt.show()


def hidden_units(runs: Mapping[str, tuple[Sequence[Sequence[float]], float]]) -> None:
    """Draw each neuron's weight over time, for runs given as (history, final loss)."""
    _, panels = plt.subplots(1, len(runs), figsize=(9, 3.2), sharey=True, layout="constrained")
    for axes, (name, (history, loss)) in zip(panels, runs.items(), strict=True):
        for unit, path in enumerate(np.transpose(history)):
            axes.plot(path, linewidth=7 - 1.9 * unit, label=f"neuron {unit}")
        axes.set(title=f"{name}: final loss {loss:.3f}", xlabel="step")
    panels[0].set_ylabel("input weight")
    panels[0].legend(ncols=2)
    plt.show()


def signal_sizes(sizes: Mapping[str, Sequence[float]]) -> None:
    """Draw the size of the signal after each layer."""
    _, axes = plt.subplots(figsize=(8, 3.3), layout="constrained")
    for name, values in sizes.items():
        axes.semilogy(values, marker="o", label=name)
    axes.set(title="The signal explodes, holds or vanishes", xlabel="layers passed")
    axes.set_ylabel("typical size (standard deviation)")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    plt.show()


def relu_and_slope() -> None:
    """Draw ReLU beside its derivative."""
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 2.6), layout="constrained")
    left.plot([-2, 0, 2], [0, 0, 2])
    left.set(title="ReLU", xlabel="x", ylabel="relu(x)")
    right.plot([-2, 0], [0, 0], "C1-o", markevery=[1])
    right.plot([0, 2], [1, 1], "C1-o", markevery=[0], markerfacecolor="white")
    right.set(title="Its slope", xlabel="x", ylabel="slope", yticks=[0, 1], ylim=(-0.2, 1.2))
    plt.show()


def fits(inputs: Tensor, targets: Tensor, curves: Mapping[str, Tensor], title: str) -> None:
    """Draw the data as dots, and each model's predictions as a line."""
    _, axes = plt.subplots(figsize=(6.5, 3.3), layout="constrained")
    axes.plot(_values(inputs), _values(targets), ".", color="0.5", label="targets")
    for name, curve in curves.items():
        axes.plot(_values(inputs), _values(curve), label=name)
    axes.set(title=title, xlabel="x", ylabel="y")
    axes.legend()
    plt.show()


def cross_entropy_curve() -> None:
    """Draw the loss against the probability of the true class."""
    _, axes = plt.subplots(figsize=(6.5, 3), layout="constrained")
    probabilities = np.linspace(0.005, 1, 300)
    axes.plot(probabilities, -np.log(probabilities))
    notes = {0.01: "sure and wrong", 0.1: "a guess among ten classes", 0.9: "sure and right"}
    for p, note in notes.items():
        axes.plot(p, -np.log(p), "C1o")
        shift = (-30, 10) if p > 0.5 else (8, 4)
        axes.annotate(note, (p, -np.log(p)), xytext=shift, textcoords="offset points")
    axes.set(title="Cross-entropy", xlabel="probability given to the true class", ylabel="loss")
    plt.show()


def before_and_after(batch: Tensor, normalized: Tensor) -> None:
    """Draw a batch with two features as points, before and after normalisation."""
    _, axes = plt.subplots(figsize=(6.5, 3.4), layout="constrained")
    for name, points in {"before": batch, "after": normalized}.items():
        axes.plot(*_values(points).T, ".", markersize=5, label=name)
    axes.set(title="One batch through BatchNorm1d", xlabel="feature 0", ylabel="feature 1")
    axes.set_aspect("equal")
    axes.legend()
    plt.show()


def gradient_flow(sizes: Mapping[str, Sequence[float]]) -> None:
    """Draw the size of each layer's weight gradient, from the first layer to the last."""
    _, axes = plt.subplots(figsize=(6.5, 3.3), layout="constrained")
    for name, values in sizes.items():
        axes.semilogy(range(1, len(values) + 1), values, marker="o", label=name)
    axes.set(title="Gradient flow by layer", ylabel="mean size of the weight's gradient")
    axes.set_xlabel("linear layer (the gradient travels from right to left)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    plt.show()


def accuracies(scores: Mapping[str, Sequence[float]]) -> None:
    """Draw the accuracy after each epoch."""
    _, axes = plt.subplots(figsize=(6.5, 3), layout="constrained")
    for name, values in scores.items():
        axes.plot(range(1, len(values) + 1), values, marker=".", label=name)
    axes.axhline(0.95, color="0.5", linestyle="--", label="our goal")
    axes.set(title="Accuracy", xlabel="epoch", ylabel="read correctly")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend()
    plt.show()


def least_sure(images: Tensor, labels: Tensor, probabilities: Tensor) -> None:
    """Draw the eight digits whose true class got the lowest probability."""
    pixels, truth, chances = _values(images), _values(labels), _values(probabilities)
    hardest = np.argsort(chances[np.arange(len(truth)), truth])[:8]
    figure, panels = plt.subplots(1, 8, figsize=(9, 1.9), layout="constrained")
    for axes, index in zip(panels, hardest, strict=False):
        axes.imshow(pixels[index].reshape(8, 8), cmap="gray_r")
        axes.set(xticks=[], yticks=[])
        axes.set_xlabel(f"label {truth[index]}\nread as {chances[index].argmax()}")
    figure.suptitle("The held-out digits that the model found hardest")
    plt.show()

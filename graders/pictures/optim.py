"""Pictures for the lesson on optimizers, and the training runs that they show."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

import autograd_lib as torch
from autograd_lib import nn, optim
from autograd_lib.nn import functional as F
from graders.datasets import digits

Surface = Callable[[np.ndarray, np.ndarray], np.ndarray]
Path = Sequence[Sequence[float]]

# From SGD with lr=0.095, and with lr=0.04, momentum=0.7 and nesterov=True.
# fmt: off
_RECORDED = {
    "plain gradient descent": [
        (-4, 1), (-3.62, -0.9), (-3.28, 0.81), (-2.96, -0.73), (-2.68, 0.66), (-2.43, -0.59),
        (-2.2, 0.53), (-1.99, -0.48), (-1.8, 0.43), (-1.63, -0.39), (-1.47, 0.35), (-1.33, -0.31),
        (-1.21, 0.28), (-1.09, -0.25), (-0.99, 0.23), (-0.89, -0.21),
    ],
    "Nesterov momentum": [
        (-4, 1), (-3.73, -0.36), (-3.4, -0.26), (-3.04, -0.04), (-2.67, 0.02), (-2.32, 0.01),
        (-2, 0), (-1.69, 0), (-1.42, 0), (-1.19, 0), (-0.98, 0), (-0.8, 0), (-0.65, 0), (-0.52, 0),
        (-0.41, 0), (-0.32, 0),
    ],
}
# fmt: on


class DigitsTask:
    """The digits in three parts ("train", "validation", "test"), and a network that learns them."""

    def __init__(self, device: torch.device) -> None:
        images, labels = digits()
        order = np.random.default_rng(0).permutation(len(labels))
        parts = zip(("train", "validation", "test"), np.split(order, [1200, 1497]), strict=True)
        self.device = device
        self.parts = {
            name: (
                torch.from_numpy(images[rows].reshape(-1, 64) / 16).to(device),
                torch.from_numpy(labels[rows]).to(device),
            )
            for name, rows in parts
        }

    def network(self, hidden_layers: int = 1) -> nn.Module:
        """An MLP with 100 neurons in each hidden layer, and the same first weights every time."""
        torch.manual_seed(0)
        layers: list[nn.Module] = []
        for inputs in [64] + [100] * (hidden_layers - 1):
            layers += [nn.Linear(inputs, 100), nn.ReLU()]
        return nn.Sequential(*layers, nn.Linear(100, 10)).to(self.device)

    def train(
        self,
        network: nn.Module,
        optimizer: optim.Optimizer,
        steps: int,
        scheduler: Any = None,
        images: int = 1200,
    ) -> list[float]:
        """Each step's loss, on 64 of the first `images`. Every call draws the same batches."""
        x, y = self.parts["train"]
        rng, losses = np.random.default_rng(0), []
        for _ in range(steps):
            rows = torch.from_numpy(rng.permutation(images)[:64]).to(self.device)
            optimizer.zero_grad()
            loss = F.cross_entropy(network(x[rows]), y[rows])
            loss.backward()
            optimizer.step()
            if scheduler is not None:
                scheduler.step()
            losses.append(loss.item())
        return losses

    def loss(self, network: nn.Module, part: str) -> float:
        x, y = self.parts[part]
        with torch.no_grad():
            return float(F.cross_entropy(network(x), y))

    def accuracy(self, network: nn.Module, part: str) -> float:
        x, y = self.parts[part]
        with torch.no_grad():
            return float((network(x).argmax(dim=1) == y).float().mean())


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


def preview(loss: Surface) -> None:
    """Draw two recorded walks, since the optimizers that made them are not yet written."""
    paths(loss, _RECORDED)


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


def look_ahead(weight: float, velocity: float, lr: float, momentum: float) -> None:
    """Draw the two parts of one step on the loss w**2 / 2, whose gradient is w itself."""
    _, grid = plt.subplots(1, 2, figsize=(9.2, 3.2), sharey=True, layout="constrained")
    ahead, line = weight - lr * momentum * velocity, np.linspace(-1.4, 1.4, 57)
    measured = {"Momentum: gradient at the start": weight, "Nesterov: gradient ahead": ahead}
    for axes, (name, point) in zip(grid, measured.items(), strict=True):
        end, near = ahead - lr * point, np.array([-0.3, 0.3])
        axes.plot(line, line**2 / 2, color="0.6")
        axes.plot(point + near, point**2 / 2 + point * near, color="C3", linewidth=2.5)
        axes.plot(point, point**2 / 2, "o", color="C3")
        for label, tail, head, height, color in [
            ("the old velocity carries", weight, ahead, -0.25, "C0"),
            ("the gradient pushes", ahead, end, -0.55, "C3"),
        ]:
            arrow = {"arrowstyle": "->", "color": color, "linewidth": 2}
            axes.annotate("", (head, height), (tail, height), arrowprops=arrow)
            axes.text((tail + head) / 2, height + 0.07, label, color=color, ha="center")
        axes.plot(weight, weight**2 / 2, "ks", markersize=5, label="start")
        axes.plot(end, end**2 / 2, "kD", markersize=6, label=f"end: {end:g}")
        axes.set_title(name, fontsize="medium")
        axes.set(xlabel="weight w", ylim=(-0.7, 1), yticks=[0, 0.5, 1])
        axes.legend(loc="upper center", fontsize="small")
    grid[0].set_ylabel("loss")
    plt.show()


def searches(trials: Mapping[str, Mapping[float, float]]) -> None:
    """Draw each named search as its losses against their rates. A lost run is at the top edge."""
    _, axes = plt.subplots(figsize=(7.5, 3.8), layout="constrained")
    for name, losses in trials.items():
        rates = sorted(losses)
        axes.loglog(rates, np.fmin([losses[rate] for rate in rates], 10), ".-", label=name)
    axes.set(title="One dot for each trial", xlabel="peak learning rate")
    axes.set_ylabel("validation loss (cut off at 10)")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    plt.show()

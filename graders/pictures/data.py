"""Figures of the lesson on data. They take NumPy arrays and lists."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

__all__ = ["batches", "curves", "evaluation", "padding", "recordings"]


def recordings(title: str, named: Mapping[str, NDArray[np.floating]]) -> None:
    """Draw recordings of shape (frames, coefficients) side by side, on common scales."""
    figure, panels = plt.subplots(
        1, len(named), figsize=(9, 2.9), sharey=True, squeeze=False, layout="constrained"
    )
    limit = max(np.abs(frames).max() for frames in named.values())
    longest = max(len(frames) for frames in named.values())
    for axes, (name, frames) in zip(panels[0], named.items(), strict=True):
        image = axes.imshow(frames.T, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
        axes.set(title=f"{name}: {len(frames)} frames", xlabel="frame", xlim=(-0.5, longest - 0.5))
        axes.set_facecolor("0.8")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    panels[0, 0].set_ylabel("coefficient")
    figure.colorbar(image, ax=panels[0], label="value")
    figure.suptitle(title)
    plt.show()


def batches(labels: Sequence[int], epochs: Mapping[str, Sequence[Sequence[int]]]) -> None:
    """Draw each epoch's batches of indices as rows, coloured by the speaker of each sample."""
    figure, panels = plt.subplots(
        1, len(epochs), figsize=(9, 3), sharey=True, squeeze=False, layout="constrained"
    )
    count = max(labels) + 1
    colours = plt.get_cmap("viridis", count)
    for axes, (name, rows) in zip(panels[0], epochs.items(), strict=True):
        grid = np.full((len(rows), max(len(row) for row in rows)), np.nan)
        for number, row in enumerate(rows):
            grid[number, : len(row)] = [labels[index] + 1 for index in row]
        image = axes.imshow(grid, cmap=colours, vmin=0.5, vmax=count + 0.5, aspect="auto")
        axes.set(title=name, xlabel="position in the batch")
    panels[0, 0].set_ylabel("batch")
    figure.colorbar(image, ax=panels[0], label="speaker", ticks=range(1, count + 1))
    figure.suptitle("Who is in each batch?")
    plt.show()


def padding(padded: NDArray[np.floating], lengths: Sequence[int]) -> None:
    """Draw one coefficient of a padded batch, with a dot on every entry that is only padding."""
    figure, axes = plt.subplots(figsize=(8, 3), layout="constrained")
    limit = np.abs(padded[:, :, 0]).max()
    image = axes.imshow(padded[:, :, 0], cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    rows, columns = np.nonzero(np.arange(padded.shape[1]) >= np.array(lengths)[:, None])
    axes.plot(columns, rows, ".", color="0.3")
    axes.set(title="A padded batch (dots mark the padding)", xlabel="frame", ylabel="recording")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.colorbar(image, label="coefficient 0")
    plt.show()


def curves(runs: Mapping[str, tuple[Sequence[float], Sequence[float]]]) -> None:
    """Draw each run's training and validation losses, and mark its best epoch."""
    width = min(9, 2 + 3.5 * len(runs))
    _, panels = plt.subplots(
        1, len(runs), figsize=(width, 3), sharey=True, squeeze=False, layout="constrained"
    )
    for axes, (name, (training, validation)) in zip(panels[0], runs.items(), strict=True):
        epochs, best = range(1, len(training) + 1), int(np.nanargmin(validation))
        axes.plot(epochs, training, label="training")
        axes.plot(epochs, validation, "--", label="validation")
        axes.plot(best + 1, validation[best], "ko", label="lowest validation loss")
        axes.set(title=name, xlabel="epoch")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    panels[0, 0].set_ylabel("loss")
    panels[0, 0].set_ylim(bottom=0)
    panels[0, -1].legend()
    plt.show()


def evaluation(accuracies: Sequence[float], confusion: NDArray[np.integer]) -> None:
    """Draw the validation accuracy by epoch, and the test set's confusion matrix."""
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 3.3), layout="constrained")
    left.plot(range(1, len(accuracies) + 1), 100 * np.array(accuracies))
    left.set(title="Validation accuracy", xlabel="epoch", ylabel="correct (%)")
    left.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    right.imshow(confusion > 0, cmap="Blues", vmin=0, vmax=4)
    for (row, column), count in np.ndenumerate(confusion):
        if count:
            right.text(column, row, str(count), ha="center", va="center", fontsize=9)
    speakers = [str(number + 1) for number in range(len(confusion))]
    right.set_xticks(range(len(speakers)), speakers)
    right.set_yticks(range(len(speakers)), speakers)
    right.set(title="Test recordings", xlabel="predicted speaker", ylabel="true speaker")
    plt.show()

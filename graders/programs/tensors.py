"""The programs of lesson 1: distances, standardising, a model's error and a classifier."""

import autograd_lib as torch


def pairwise_distances(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """Return the distance from each row of `a`, (n, d), to each row of `b`, (m, d), as (n, m).

    Raise RuntimeError if the rows of `a` and `b` differ in length. Use no loop.
    """
    ### BEGIN SOLUTION
    if a.shape[1] != b.shape[1]:
        raise RuntimeError(f"rows of {a.shape[1]} and of {b.shape[1]} entries have no distance")
    differences = a.unsqueeze(1) - b
    return (differences**2).sum(dim=2).sqrt()
    ### END SOLUTION


class Standardizer:
    """Gives each feature a mean of 0 and a standard deviation of 1.

    `Standardizer(samples)` has `mean`, `std`, `transform(x)` and `restore(z)`.
    """

    ### BEGIN SOLUTION
    def __init__(self, samples: torch.Tensor) -> None:
        if not samples.dtype.is_floating_point:
            samples = samples.float()
        self.mean = samples.mean(dim=0)
        self.std = ((samples - self.mean) ** 2).mean(dim=0).sqrt()
        self._scale = torch.where(self.std < 1e-6, 1, self.std)

    def transform(self, x: torch.Tensor) -> torch.Tensor:
        self._require_batch(x)
        return (x - self.mean) / self._scale

    def restore(self, z: torch.Tensor) -> torch.Tensor:
        self._require_batch(z)
        return z * self._scale + self.mean

    def _require_batch(self, x: torch.Tensor) -> None:
        if x.shape[1:] != self.mean.shape:
            raise RuntimeError(f"{x.shape} is not a batch of samples of {self.mean.shape}")
        ### END SOLUTION


def mean_error(
    samples: torch.Tensor, weights: torch.Tensor, bias: float, targets: torch.Tensor
) -> torch.Tensor:
    """Return how far a linear model's predictions are from their targets, on average.

    `samples` is (n, d), `weights` is (d, 1) and `targets` is (n,). The result is a scalar.
    """
    ### BEGIN SOLUTION
    predictions = samples @ weights + bias
    errors = predictions.squeeze(1) - targets
    return errors.abs().mean()
    ### END SOLUTION


class NearestCentroid:
    """Gives a sample the class whose mean is nearest to it. It uses no loop.

    `NearestCentroid(samples, labels, classes)` has `centroids`, `predict(x)`,
    `accuracy(x, labels)` and `confusion(x, labels)`.
    """

    ### BEGIN SOLUTION
    def __init__(self, samples: torch.Tensor, labels: torch.Tensor, classes: int) -> None:
        self._classes = classes
        members = self._one_hot(labels, len(samples)).to(samples.dtype)
        counts = members.sum(dim=0)
        if (counts == 0).any():
            raise RuntimeError(f"every class needs a sample, but the counts are {counts.tolist()}")
        self.centroids = members.t() @ samples / counts.unsqueeze(1)

    def predict(self, x: torch.Tensor) -> torch.Tensor:
        return pairwise_distances(x, self.centroids).argmin(dim=1)

    def accuracy(self, x: torch.Tensor, labels: torch.Tensor) -> float:
        return self.confusion(x, labels).diagonal().sum().item() / len(x)

    def confusion(self, x: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        truth = self._one_hot(labels, len(x))
        guesses = self._one_hot(self.predict(x), len(x))
        return truth.t() @ guesses

    def _one_hot(self, labels: torch.Tensor, count: int) -> torch.Tensor:
        if labels.shape != (count,):
            raise RuntimeError(f"{count} samples need one label each, not {labels.shape}")
        return (labels.unsqueeze(1) == torch.arange(self._classes, device=labels.device)).long()
        ### END SOLUTION

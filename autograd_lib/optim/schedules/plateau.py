"""A schedule that watches a measurement, such as the validation loss."""

import math
from collections.abc import Sequence
from typing import SupportsFloat

from autograd_lib.optim.optimizer import Optimizer
from autograd_lib.optim.schedules.base import LRScheduler, for_each_group, require_optimizer


class ReduceLROnPlateau(LRScheduler):
    """Multiply the rates by `factor` after more than `patience` epochs with no improvement.

    Call `step(loss)`, or `step(accuracy)` with `mode="max"`. An improvement must beat the best
    value by `threshold`: a share of it ("rel"), or an amount ("abs"). After a cut, `cooldown`
    epochs do not count. No rate goes below `min_lr`, and a cut of `eps` or less is not made.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float | Sequence[float] = 0,
        eps: float = 1e-8,
    ) -> None:
        require_optimizer(optimizer)
        if factor >= 1:
            raise ValueError(f"Factor should be < 1.0, but got {factor}")
        if mode not in ("min", "max"):
            raise ValueError(f"mode must be 'min' or 'max', not {mode!r}")
        if threshold_mode not in ("rel", "abs"):
            raise ValueError(f"threshold_mode must be 'rel' or 'abs', not {threshold_mode!r}")
        for_each_group(optimizer, "min_lr", min_lr)
        self.optimizer = optimizer
        self.mode = mode
        self.factor = factor
        self.patience = patience
        self.threshold = threshold
        self.threshold_mode = threshold_mode
        self.cooldown = cooldown
        self.min_lr = min_lr
        self.eps = eps
        self.best = math.inf if mode == "min" else -math.inf
        self.last_epoch = self.num_bad_epochs = self.cooldown_counter = 0
        self._last_lr = self._scaled_rates()

    def step(self, metrics: SupportsFloat) -> None:  # type: ignore[override]
        """Take this epoch's measurement, and lower the rates if it is time to."""
        self.last_epoch += 1
        if self._improves(value := float(metrics)):
            self.best, self.num_bad_epochs = value, 0
        else:
            self.num_bad_epochs += 1
        if self.cooldown_counter > 0:
            self.cooldown_counter -= 1
            self.num_bad_epochs = 0
        rates = self._scaled_rates()
        if self.num_bad_epochs > self.patience:
            floors = for_each_group(self.optimizer, "min_lr", self.min_lr)
            rates = [self._cut(lr, floor) for lr, floor in zip(rates, floors, strict=True)]
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
        self._set_rates(rates)

    def _improves(self, value: float) -> bool:
        margin = -self.threshold if self.mode == "min" else self.threshold
        goal = self.best * (1 + margin) if self.threshold_mode == "rel" else self.best + margin
        return value < goal if self.mode == "min" else value > goal

    def _cut(self, lr: float, floor: float) -> float:
        lower = max(lr * self.factor, floor)
        return lower if lr - lower > self.eps else lr

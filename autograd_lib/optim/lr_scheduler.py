"""Schedules that change an optimizer's learning rates as training goes on.

Those that follow a cosine wave are here. The others are in the folder `schedules`.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from autograd_lib.optim.optimizer import Optimizer
from autograd_lib.optim.schedules.base import (
    LRScheduler,
    RelativeSchedule,
    for_each_group,
    require_optimizer,
)
from autograd_lib.optim.schedules.factors import (
    ConstantLR,
    ExponentialLR,
    LambdaLR,
    LinearLR,
    MultiStepLR,
    StepLR,
)
from autograd_lib.optim.schedules.plateau import ReduceLROnPlateau
from autograd_lib.optim.schedules.sequential import SequentialLR

__all__ = [
    "ConstantLR",
    "CosineAnnealingLR",
    "CosineAnnealingWarmRestarts",
    "ExponentialLR",
    "LRScheduler",
    "LambdaLR",
    "LinearLR",
    "MultiStepLR",
    "OneCycleLR",
    "ReduceLROnPlateau",
    "SequentialLR",
    "StepLR",
]

_LRScheduler = LRScheduler  # PyTorch's older name, which many programs still subclass.
_RATE, _MOMENTUM = 1, 2  # Places in a turn of OneCycleLR's curve.


def cosine_rate(epoch: int, T_max: int, base_lr: float, eta_min: float) -> float:
    """Return the learning rate at `epoch`, as a Python float.

    It follows a cosine wave, from `base_lr` at epoch 0 down to `eta_min` at epoch `T_max`.
    After `T_max` the same wave goes on, so the rate rises again.
    """
    ### BEGIN SOLUTION
    angle = math.pi * epoch / T_max
    height = (1 + math.cos(angle)) / 2
    return eta_min + (base_lr - eta_min) * height
    ### END SOLUTION


class CosineAnnealingLR(RelativeSchedule):
    """Lower the rates to `eta_min` in `T_max` epochs, along half a cosine wave."""

    def __init__(
        self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        if T_max <= 0:
            raise ValueError(f"T_max must be positive, but got {T_max}")
        self.T_max = T_max
        self.eta_min = eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        rates = self._scaled_rates()
        if self._step_count == 1:
            return rates
        return [self._advance(*pair) for pair in zip(rates, self.base_lrs, strict=True)]

    def _advance(self, lr: float, base_lr: float) -> float:
        # Going on from the current rate keeps what another schedule, or the user, did to it.
        floor = self.eta_min
        before = cosine_rate(self.last_epoch - 1, self.T_max, base_lr, floor)
        now = cosine_rate(self.last_epoch, self.T_max, base_lr, floor)
        if math.isclose(before, floor, rel_tol=1e-15):
            return now + (lr - before)
        return now + (lr - before) * (now - floor) / (before - floor)


class CosineAnnealingWarmRestarts(LRScheduler):
    """Lower the rates along half a cosine wave, again and again.

    The first round takes `T_0` epochs, and each later one `T_mult` times as long as the last.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        T_0: int,
        T_mult: int = 1,
        eta_min: float = 0.0,
        last_epoch: int = -1,
    ) -> None:
        _require_counts(T_0=T_0, T_mult=T_mult)
        self.T_0 = T_0
        self.T_mult = T_mult
        self.eta_min = eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return [cosine_rate(self.T_cur, self.T_i, lr, self.eta_min) for lr in self.base_lrs]

    def step(self, epoch: float | None = None) -> None:
        """Go on to the next epoch, or to `epoch`, which may be a fraction such as 2.25."""
        epoch = self.last_epoch + 1 if epoch is None else epoch
        if epoch < 0:
            raise ValueError(f"Expected non-negative epoch, but got {epoch}")
        self.last_epoch = math.floor(epoch)
        # The length of the current round, and how much of it has gone by.
        self.T_i = self.T_0
        self.T_cur: Any = epoch % self.T_0 if self.T_mult == 1 else epoch
        while self.T_cur >= self.T_i:
            self.T_cur -= self.T_i
            self.T_i *= self.T_mult
        self._set_rates(self.get_lr())


class OneCycleLR(LRScheduler):
    """Raise the rates to `max_lr`, then lower them far below their start. Step after each batch.

    With `cycle_momentum`, the momentum (or Adam's first beta) falls while the rates rise.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        max_lr: float | Sequence[float],
        total_steps: int | None = None,
        epochs: int | None = None,
        steps_per_epoch: int | None = None,
        pct_start: float = 0.3,
        anneal_strategy: str = "cos",
        cycle_momentum: bool = True,
        base_momentum: float | Sequence[float] = 0.85,
        max_momentum: float | Sequence[float] = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 1e4,
        three_phase: bool = False,
        last_epoch: int = -1,
    ) -> None:
        require_optimizer(optimizer)
        if total_steps is None:
            if epochs is None or steps_per_epoch is None:
                raise ValueError("You must define total_steps, or epochs and steps_per_epoch")
            _require_counts(epochs=epochs, steps_per_epoch=steps_per_epoch)
            total_steps = epochs * steps_per_epoch
        _require_counts(total_steps=total_steps)
        if not 0 <= pct_start <= 1:
            raise ValueError(f"pct_start must be between 0 and 1, but got {pct_start}")
        if anneal_strategy not in ("cos", "linear"):
            raise ValueError(f"anneal_strategy must be 'cos' or 'linear', not {anneal_strategy!r}")
        if cycle_momentum and not {"momentum", "betas"} & optimizer.defaults.keys():
            raise ValueError("cycle_momentum=True needs an optimizer that has momentum or betas")
        self.total_steps = total_steps
        self.anneal_strategy = anneal_strategy
        self.cycle_momentum = cycle_momentum

        # Where the curve turns: the step, and the group's keys for its rate and momentum there.
        peak = pct_start * total_steps - 1
        self._turns = [(0.0, "initial_lr", "max_momentum"), (peak, "max_lr", "base_momentum")]
        if three_phase:
            self._turns.append((2 * peak, "initial_lr", "max_momentum"))
        self._turns.append((total_steps - 1, "min_lr", "max_momentum"))

        options = {"max_lr": max_lr}
        if cycle_momentum:
            options |= {"max_momentum": max_momentum, "base_momentum": base_momentum}
        columns = {name: for_each_group(optimizer, name, value) for name, value in options.items()}
        if last_epoch == -1:
            for index, group in enumerate(optimizer.param_groups):
                group.update({name: values[index] for name, values in columns.items()})
                group["initial_lr"] = group["max_lr"] / div_factor
                group["min_lr"] = group["initial_lr"] / final_div_factor
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        if self.last_epoch > self.total_steps:
            raise ValueError(
                f"Tried to step {self.last_epoch} times, but total_steps is {self.total_steps}"
            )
        return self._on_curve(_RATE)

    def step(self) -> None:
        super().step()
        if self.cycle_momentum:
            pairs = zip(self.optimizer.param_groups, self._on_curve(_MOMENTUM), strict=True)
            for group, momentum in pairs:
                if "betas" in group:
                    group["betas"] = (momentum, *group["betas"][1:])
                else:
                    group["momentum"] = momentum

    def _on_curve(self, column: int) -> list[float]:
        phases: list[Any] = list(pairwise(self._turns))
        start, end = next((pair for pair in phases if self.last_epoch <= pair[1][0]), phases[-1])
        done, length = self.last_epoch - start[0], end[0] - start[0]
        if length == 0:
            done = length = 1
        ends = [(group[start[column]], group[end[column]]) for group in self.optimizer.param_groups]
        if self.anneal_strategy == "cos":
            return [cosine_rate(done, length, first, last) for first, last in ends]
        return [first + (last - first) * done / length for first, last in ends]


def _require_counts(**options: int) -> None:
    for name, value in options.items():
        if not isinstance(value, int) or value <= 0:
            raise ValueError(f"Expected positive integer {name}, but got {value}")

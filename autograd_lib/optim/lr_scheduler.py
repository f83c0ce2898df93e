"""Schedules that change an optimizer's learning rates as training goes on."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from types import FunctionType
from typing import Any

from autograd_lib.optim.optimizer import Optimizer

__all__ = ["CosineAnnealingLR", "ExponentialLR", "LRScheduler", "LambdaLR", "StepLR"]


class LRScheduler:
    """The base of all schedules. A subclass defines `get_lr`; call `step` after the optimizer's.

    `last_epoch` counts the calls of `step`, and `base_lrs` holds each group's first rate.
    """

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        if not isinstance(optimizer, Optimizer):
            raise TypeError(f"{type(optimizer).__name__} is not an Optimizer")
        for index, group in enumerate(optimizer.param_groups):
            if last_epoch == -1:
                group.setdefault("initial_lr", group["lr"])
            elif "initial_lr" not in group:
                raise KeyError(
                    f"param 'initial_lr' is not specified in param_groups[{index}]: to resume "
                    "from last_epoch, load the optimizer's state first"
                )
        self.optimizer = optimizer
        self.base_lrs: list[float] = [group["initial_lr"] for group in optimizer.param_groups]
        self.last_epoch = last_epoch
        self._step_count = 0
        self.step()

    def get_lr(self) -> list[float]:
        """Compute each group's rate for `last_epoch`. To read the rates, use `get_last_lr`."""
        raise NotImplementedError(f"{type(self).__name__} must define get_lr()")

    def get_last_lr(self) -> list[float]:
        """Return the rates that the latest `step` set, one for each group."""
        return self._last_lr

    def step(self) -> None:
        """Go on to the next epoch, and give the optimizer its rates."""
        self._step_count += 1
        self.last_epoch += 1
        self._last_lr = self.get_lr()
        for group, lr in zip(self.optimizer.param_groups, self._last_lr, strict=True):
            group["lr"] = lr

    def state_dict(self) -> dict[str, Any]:
        """Return all that the schedule remembers. The rates in use belong to the optimizer."""
        return {name: value for name, value in vars(self).items() if name != "optimizer"}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from a saved state."""
        vars(self).update(deepcopy(state_dict))

    def _scaled_rates(self, factor: float = 1) -> list[float]:
        return [group["lr"] * factor for group in self.optimizer.param_groups]


class StepLR(LRScheduler):
    """Multiply the rates by `gamma` once in every `step_size` epochs."""

    def __init__(
        self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        if step_size <= 0:
            raise ValueError(f"step_size must be positive, but got {step_size}")
        self.step_size = step_size
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        due = self.last_epoch > 0 and self.last_epoch % self.step_size == 0
        return self._scaled_rates(self.gamma if due else 1)


class ExponentialLR(LRScheduler):
    """Multiply the rates by `gamma` in every epoch."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return self._scaled_rates(self.gamma if self._step_count > 1 else 1)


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


class CosineAnnealingLR(LRScheduler):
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


class LambdaLR(LRScheduler):
    """Set each rate to its first value times `lr_lambda(epoch)`; or give a function a group."""

    def __init__(
        self,
        optimizer: Optimizer,
        lr_lambda: Callable[[int], float] | Sequence[Callable[[int], float]],
        last_epoch: int = -1,
    ) -> None:
        groups = len(optimizer.param_groups)
        self.lr_lambdas = [lr_lambda] * groups if callable(lr_lambda) else list(lr_lambda)
        if len(self.lr_lambdas) != groups:
            raise ValueError(f"Expected {groups} lr_lambdas, but got {len(self.lr_lambdas)}")
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        pairs = zip(self.base_lrs, self.lr_lambdas, strict=True)
        return [base_lr * factor(self.last_epoch) for base_lr, factor in pairs]

    def state_dict(self) -> dict[str, Any]:
        """Return the state, with the attributes of callable objects but no code."""
        attributes = [
            None if isinstance(factor, FunctionType) else dict(getattr(factor, "__dict__", {}))
            for factor in self.lr_lambdas
        ]
        return super().state_dict() | {"lr_lambdas": attributes}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict({k: v for k, v in state_dict.items() if k != "lr_lambdas"})
        for factor, attributes in zip(self.lr_lambdas, state_dict["lr_lambdas"], strict=True):
            if attributes:
                vars(factor).update(attributes)

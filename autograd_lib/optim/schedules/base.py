"""What all learning-rate schedules share."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from autograd_lib.optim.optimizer import Optimizer


class LRScheduler:
    """The base of all schedules. A subclass defines `get_lr`; call `step` after the optimizer's.

    `last_epoch` counts the calls of `step`, and `base_lrs` holds each group's first rate.
    """

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        require_optimizer(optimizer)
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
        self._set_rates(self.get_lr())

    def state_dict(self) -> dict[str, Any]:
        """Return all that the schedule remembers. The rates in use belong to the optimizer."""
        return {name: value for name, value in vars(self).items() if name != "optimizer"}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from a saved state."""
        vars(self).update(deepcopy(state_dict))

    def _scaled_rates(self, factor: float = 1) -> list[float]:
        return [group["lr"] * factor for group in self.optimizer.param_groups]

    def _set_rates(self, rates: Sequence[float]) -> None:
        self._last_lr = list(rates)
        for group, lr in zip(self.optimizer.param_groups, rates, strict=True):
            group["lr"] = lr

    def _restart(self) -> None:
        """Begin at epoch 0, when a `SequentialLR` hands over to this schedule."""
        self.last_epoch, self._step_count = -1, 0
        self.step()


class RelativeSchedule(LRScheduler):
    """A schedule that goes on from the current rates, so that several can act together."""

    def _restart(self) -> None:
        self._set_rates(self.base_lrs)
        super()._restart()


def require_optimizer(optimizer: Any) -> None:
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"{type(optimizer).__name__} is not an Optimizer")


def for_each_group(optimizer: Optimizer, name: str, value: float | Sequence[float]) -> list[float]:
    """Return an option that was given once, or once for each group, as a list."""
    groups = len(optimizer.param_groups)
    values = list(value) if isinstance(value, Sequence) else [value] * groups
    if len(values) != groups:
        raise ValueError(f"Expected {groups} values for {name}, but got {len(values)}")
    return values

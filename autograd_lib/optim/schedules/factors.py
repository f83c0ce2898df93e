"""Schedules that multiply the rates by a factor, which depends on the epoch."""

from collections.abc import Callable, Iterable, Sequence
from types import FunctionType
from typing import Any

from autograd_lib.optim.optimizer import Optimizer
from autograd_lib.optim.schedules.base import LRScheduler, RelativeSchedule


class StepLR(RelativeSchedule):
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


class MultiStepLR(RelativeSchedule):
    """Multiply the rates by `gamma` at each of the epochs in `milestones`."""

    def __init__(
        self,
        optimizer: Optimizer,
        milestones: Iterable[int],
        gamma: float = 0.1,
        last_epoch: int = -1,
    ) -> None:
        self.milestones = list(milestones)
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return self._scaled_rates(self.gamma ** self.milestones.count(self.last_epoch))


class ExponentialLR(RelativeSchedule):
    """Multiply the rates by `gamma` in every epoch."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return self._scaled_rates(self.gamma if self._step_count > 1 else 1)


class ConstantLR(RelativeSchedule):
    """Hold the rates at `factor` times their value for the first `total_iters` epochs."""

    def __init__(
        self,
        optimizer: Optimizer,
        factor: float = 1 / 3,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        if not 0 <= factor <= 1:
            raise ValueError(f"factor must be between 0 and 1, but got {factor}")
        self.factor = factor
        self.total_iters = total_iters
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        if self.last_epoch == 0:
            return self._scaled_rates(self.factor)
        return self._scaled_rates(1 / self.factor if self.last_epoch == self.total_iters else 1)


class LinearLR(RelativeSchedule):
    """Move the factor from `start_factor` to `end_factor`, evenly, in `total_iters` epochs."""

    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        if not 0 < start_factor <= 1:
            raise ValueError(f"start_factor must be above 0 and at most 1, but got {start_factor}")
        if not 0 <= end_factor <= 1:
            raise ValueError(f"end_factor must be between 0 and 1, but got {end_factor}")
        self.start_factor = start_factor
        self.end_factor = end_factor
        self.total_iters = total_iters
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        epoch = self.last_epoch
        if epoch == 0:
            return self._scaled_rates(self.start_factor)
        if self._step_count == 1 or epoch > self.total_iters:
            return self._scaled_rates()
        return self._scaled_rates(self._factor(epoch) / self._factor(epoch - 1))

    def _factor(self, epoch: int) -> float:
        done = epoch / self.total_iters
        return (1 - done) * self.start_factor + done * self.end_factor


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

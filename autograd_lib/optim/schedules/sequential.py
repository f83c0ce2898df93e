"""One schedule after another, such as a warm-up and then a decay."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from autograd_lib.optim.optimizer import Optimizer
from autograd_lib.optim.schedules.base import LRScheduler
from autograd_lib.optim.schedules.plateau import ReduceLROnPlateau


class SequentialLR(LRScheduler):
    """Follow the first of `schedulers`, and start the next at each epoch in `milestones`."""

    def __init__(
        self,
        optimizer: Optimizer,
        schedulers: Sequence[LRScheduler],
        milestones: Sequence[int],
        last_epoch: int = -1,
    ) -> None:
        if len(milestones) != len(schedulers) - 1:
            raise ValueError(
                "SequentialLR needs one more scheduler than milestones, but got "
                f"{len(schedulers)} and {len(milestones)}"
            )
        for scheduler in schedulers:
            if isinstance(scheduler, ReduceLROnPlateau):
                raise ValueError("SequentialLR has no measurement to give to ReduceLROnPlateau")
            if scheduler.optimizer is not optimizer:
                raise ValueError("SequentialLR expects all schedulers to have the same optimizer")
        if last_epoch != -1:
            raise NotImplementedError("to resume a SequentialLR, use load_state_dict()")
        self.optimizer = optimizer
        self._schedulers = list(schedulers)
        self._milestones = list(milestones)
        self._restart()

    def step(self) -> None:
        self.last_epoch += 1
        scheduler = self._schedulers[bisect_right(self._milestones, self.last_epoch)]
        if self.last_epoch == 0 or self.last_epoch in self._milestones:
            scheduler._restart()
        else:
            scheduler.step()
        self._last_lr = scheduler.get_last_lr()

    def state_dict(self) -> dict[str, Any]:
        states = [scheduler.state_dict() for scheduler in self._schedulers]
        return super().state_dict() | {"_schedulers": states}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for scheduler, state in zip(self._schedulers, state_dict["_schedulers"], strict=True):
            scheduler.load_state_dict(state)
        super().load_state_dict({k: v for k, v in state_dict.items() if k != "_schedulers"})

    def _restart(self) -> None:
        # Each of the schedulers changed the rates when it was made.
        self._set_rates([group["initial_lr"] for group in self.optimizer.param_groups])
        super()._restart()

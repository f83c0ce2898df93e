"""Loss scaling, which keeps small gradients from becoming 0 in float16."""

from collections.abc import Iterable
from typing import Any

from autograd_lib import devices, dtypes
from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.optim import Optimizer
from autograd_lib.tensors import Tensor

__all__ = ["GradScaler"]

_STATE = ("scale", "growth_factor", "backoff_factor", "growth_interval", "_growth_tracker")


def unscale_gradients(parameters: Iterable[Tensor], scale: float) -> bool:
    """Divide each gradient by `scale`, in place. Return whether all their entries are finite."""
    ### BEGIN SOLUTION
    finite = True
    for param in parameters:
        if param.grad is not None:
            param.grad.div_(scale)
            finite = finite and bool(param.grad.isfinite().all())
    return finite
    ### END SOLUTION


def next_scale(
    scale: float, streak: int, finite: bool, growth: float, backoff: float, interval: int
) -> tuple[float, int]:
    """Return the scale and the streak after one step. `finite` says whether that step was good."""
    ### BEGIN SOLUTION
    if not finite:
        return scale * backoff, 0
    if streak + 1 >= interval:
        return scale * growth, 0
    return scale, streak + 1
    ### END SOLUTION


class GradScaler:
    """Each step is `scaler.scale(loss).backward()`, `scaler.step(optimizer)`, `scaler.update()`.

    The scale is a Python number, so one scaler serves every device, whichever `device` names.
    """

    def __init__(
        self,
        device: str = "cuda",
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        devices.device(device)
        if not (init_scale > 0 and growth_factor > 1 > backoff_factor > 0 and growth_interval > 0):
            raise ValueError(
                "GradScaler needs init_scale > 0, growth_factor > 1, 0 < backoff_factor < 1 "
                "and growth_interval > 0"
            )
        self._scale, self._streak, self._enabled = float(init_scale), 0, enabled
        self._rule = (growth_factor, backoff_factor, growth_interval)
        self._finite: dict[Optimizer, bool] = {}  # For those unscaled since the last update.
        self._stepped: set[Optimizer] = set()

    def scale(self, outputs: Tensor) -> Tensor:
        """Return the loss times the scale."""
        if not self._enabled:
            return outputs
        # The scale itself may be too large for float16.
        return (outputs.float() if outputs.dtype is dtypes.float16 else outputs) * self._scale

    def unscale_(self, optimizer: Optimizer) -> None:
        """Divide the gradients by the scale now, as before clipping. Otherwise `step` does it."""
        if not self._enabled:
            return
        if optimizer in self._finite:
            raise RuntimeError("these gradients have been unscaled already since the last update()")
        params = [param for group in optimizer.param_groups for param in group["params"]]
        if any(param.grad is not None and param.dtype is dtypes.float16 for param in params):
            raise ValueError("cannot unscale float16 gradients: keep the parameters in float32")
        with no_grad():
            self._finite[optimizer] = unscale_gradients(params, self._scale)

    def step(self, optimizer: Optimizer) -> Any:
        """Unscale the gradients, and call `optimizer.step()` unless one holds inf or NaN."""
        if not self._enabled:
            return optimizer.step()
        if optimizer in self._stepped:
            raise RuntimeError("step() has been called already since the last update()")
        if optimizer not in self._finite:
            self.unscale_(optimizer)
        self._stepped.add(optimizer)
        return optimizer.step() if self._finite[optimizer] else None

    def update(self) -> None:
        """Choose the scale for the next step."""
        if not self._enabled:
            return
        if not self._finite:
            raise RuntimeError("call step(optimizer) before update()")
        finite = all(self._finite.values())
        self._scale, self._streak = next_scale(self._scale, self._streak, finite, *self._rule)
        self._finite.clear()
        self._stepped.clear()

    def get_scale(self) -> float:
        """Return the scale, which is 1 if the scaler is not enabled."""
        return self._scale if self._enabled else 1.0

    def state_dict(self) -> dict[str, Any]:
        """Return what a run needs to go on later, under PyTorch's keys."""
        values = (self._scale, *self._rule, self._streak)
        return dict(zip(_STATE, values, strict=True)) if self._enabled else {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from a `state_dict()`."""
        if not self._enabled:
            return
        if missing := [key for key in _STATE if key not in state_dict]:
            raise RuntimeError(
                f"this is not the state of an enabled GradScaler: it lacks {missing}"
            )
        self._scale, growth, backoff, interval, self._streak = (state_dict[key] for key in _STATE)
        self._rule = (growth, backoff, interval)

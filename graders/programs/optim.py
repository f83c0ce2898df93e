"""The programs of lesson 4: a repair, an optimizer, a schedule and a search."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import autograd_lib as torch
from autograd_lib import Tensor, nn, optim
from autograd_lib.nn import functional as F


def fit_line(line: nn.Module, x: Tensor, y: Tensor, steps: int) -> list[float]:
    """Train `line` to predict `y` from `x`. Return the loss before each step."""
    ### BEGIN SOLUTION
    optimizer = optim.SGD(line.parameters(), lr=0.03)
    losses = []
    for _ in range(steps):
        optimizer.zero_grad()
        loss = F.mse_loss(line(x), y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses
    ### END SOLUTION


class Lamb(optim.Optimizer):
    """Lamb(params, lr=0.001, betas=(0.9, 0.999), eps=1e-6, weight_decay=0.0), with `step()`."""

    ### BEGIN SOLUTION
    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-6,
        weight_decay: float = 0.0,
    ) -> None:
        defaults = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, defaults)

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            beta1, beta2 = group["betas"]
            for param in group["params"]:
                if param.grad is None:
                    continue
                state = self.state[param]
                t = state["t"] = state.get("t", 0) + 1
                m = state["m"] = beta1 * state.get("m", 0) + (1 - beta1) * param.grad
                v = state["v"] = beta2 * state.get("v", 0) + (1 - beta2) * param.grad**2
                m_hat, v_hat = m / (1 - beta1**t), v / (1 - beta2**t)
                direction = m_hat / (v_hat.sqrt() + group["eps"]) + group["weight_decay"] * param
                size, length = param.norm(), direction.norm()
                trust = size / length if size > 0 and length > 0 else 1
                param -= group["lr"] * trust * direction
        ### END SOLUTION


class WarmupCosine:
    """WarmupCosine(optimizer, warmup_steps, total_steps, floor=0.0), with `step()`."""

    ### BEGIN SOLUTION
    def __init__(
        self, optimizer: optim.Optimizer, warmup_steps: int, total_steps: int, floor: float = 0.0
    ) -> None:
        self.optimizer = optimizer
        self.warmup_steps, self.total_steps, self.floor = warmup_steps, total_steps, floor
        self.peaks = [group["lr"] for group in optimizer.param_groups]
        self.t = 0
        self._set_rates()

    def step(self) -> None:
        self.t += 1
        self._set_rates()

    def _set_rates(self) -> None:
        if self.t < self.warmup_steps:
            factor = (self.t + 1) / self.warmup_steps
        else:
            progress = (self.t - self.warmup_steps) / (self.total_steps - self.warmup_steps)
            wave = (1 + math.cos(math.pi * min(progress, 1))) / 2
            factor = self.floor + (1 - self.floor) * wave
        for index, group in enumerate(self.optimizer.param_groups):
            group["lr"] = factor * self.peaks[index]
        ### END SOLUTION


def search_rate(
    trial: Callable[[float], float], low: float, high: float, count: int, rounds: int
) -> float:
    """Return the rate with the lowest `trial(rate)`, from `rounds` grids of `count` rates each."""
    ### BEGIN SOLUTION
    winners = []
    for _ in range(rounds):
        rates = [low * (high / low) ** (index / (count - 1)) for index in range(count)]
        losses = [trial(rate) for rate in rates]
        finished = [(loss, index) for index, loss in enumerate(losses) if math.isfinite(loss)]
        if not finished:
            raise ValueError(f"every rate from {low} to {high} diverged")
        loss, index = min(finished)
        winners.append((loss, rates[index]))
        low, high = rates[max(index - 1, 0)], rates[min(index + 1, count - 1)]
    return min(winners)[1]
    ### END SOLUTION

"""The program of the project on systems: a repair."""

from autograd_lib import Tensor, nn, optim
from autograd_lib.nn import functional as F


def accumulated_step(
    model: nn.Module, optimizer: optim.Optimizer, x: Tensor, y: Tensor, size: int
) -> float:
    """Take one step on the whole batch, `size` rows at a time. Return the batch's mean loss."""
    ### BEGIN SOLUTION
    optimizer.zero_grad()
    total = 0.0
    for inputs, targets in zip(x.split(size), y.split(size), strict=True):
        loss = F.cross_entropy(model(inputs), targets) * len(inputs) / len(x)
        loss.backward()
        total += loss.item()
    optimizer.step()
    return total
    ### END SOLUTION
